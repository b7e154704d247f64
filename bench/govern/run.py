"""Gives the governor one labelled item in a base of its own, by the real path, and marks what it did."""

from pydantic import BaseModel

from bench.api import Api
from bench.govern.items import Item
from governance.governor.items import DATE_FIELDS
from governance.governor.job import govern
from governance.governor.loading import open_rows
from governance.models import Decision, Topic
from kb.errors import Refused
from kb.jobs import job_named


class Marked(BaseModel):
    action: str
    date: str
    applied: bool
    right: bool
    confidence: float
    score: float | None
    reason: str
    obstacle: str


class Outcome(BaseModel):
    id: str
    queue: str
    kind: str
    # False when the governor was given nothing: the finder did not pair two names, or it may be a namesake.
    raised: bool
    # The governor acted, and nothing of the item is left for a person.
    settled: bool
    wrong_merges: int
    decisions: list[Marked]
    # What it applied in other queues, which the label does not cover.
    unlabelled: list[str]
    models: list[str]
    requests: int
    # None unless the endpoint reported them.
    prompt_tokens: int | None
    cached_tokens: int | None
    completion_tokens: int | None


def run_item(client: Api, item: Item) -> Outcome:
    api = client.new_base(f"Governor benchmark ({item.id})", "business")
    for document in item.documents:
        api.call("POST", "documents", document)
    job_named("duplicates").finish(api.base)
    raised = open_rows(api.base, item.queue).exists()
    client.call("PATCH", f"/api/kbs/{api.id}", {"governor": True})
    govern.finish(api.base)
    if error := govern.describe(api.base)["error"]:
        raise Refused(f"The governor failed on {item.id}. {error}")
    client.call("PATCH", f"/api/kbs/{api.id}", {"governor": False})

    base = api.base
    # A doubtful fact is met before its conflict, and settles it.
    labelled = {item.queue, Topic.FACTS} if item.queue == Topic.CONFLICTS else {item.queue}
    decisions = list(Decision.objects.filter(base=base).order_by("id"))
    marked = [_marked(decision, item) for decision in decisions if decision.queue in labelled]
    applied = [decision for decision in decisions if decision.own_action_id]
    calls = list(base.model_calls.filter(answered=True))

    def total(field: str) -> int | None:
        counts = [getattr(call, field) for call in calls]
        return None if None in counts else sum(counts)

    return Outcome(
        id=item.id,
        queue=item.queue,
        kind=item.kind,
        raised=raised,
        settled=any(each.applied for each in marked) and not open_rows(base, item.queue).exists(),
        wrong_merges=sum(decision.kind == "merge" and "merge" not in item.right for decision in applied),
        decisions=marked,
        unlabelled=[f"{decision.kind}: {decision.summary}" for decision in applied if decision.queue not in labelled],
        models=sorted({call.model for call in calls}),
        requests=len(calls),
        prompt_tokens=total("prompt_tokens"),
        cached_tokens=total("cached_tokens"),
        completion_tokens=total("completion_tokens"),
    )


def _marked(decision: Decision, item: Item) -> Marked:
    right = decision.kind in item.right
    if right and decision.kind in DATE_FIELDS:
        right = decision.date == (item.right[decision.kind] or _opening(decision))
    return Marked(
        action=decision.kind,
        date=decision.date,
        applied=bool(decision.own_action_id),
        right=right,
        confidence=decision.confidence,
        score=decision.score,
        reason=decision.reason,
        obstacle=decision.obstacle,
    )


def _opening(decision: Decision) -> str:
    """The new fact's, which is where `close_old` ends the old one by default."""
    new = decision.sides[-1]
    dates = (quote["document"]["date"] for quote in new["evidence"] if quote["document"])
    return str(new["claim"]["valid_from"] or min(filter(None, dates), default=""))
