"""Erases a purged document from the governor's decisions and from the duplicate finder's tables."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q

from governance.duplicates.candidates import Named, candidates_for
from governance.duplicates.finding import COLUMNS
from governance.models import Decision, NameKey, Pair, Seen, Topic
from kb.models import Conflict, Fact, Identity
from kb.purge import Erasure
from kb.purge.erasure import update
from kb.purge.words import BLANK

_WORDS = ("summary", "reason", "obstacle")


def purge_duplicates(erasure: Erasure) -> None:
    aliases = erasure.unnamed
    erasure.delete(Pair.objects.filter(Q(one__in=aliases) | Q(other__in=aliases)))
    NameKey.objects.filter(alias__in=aliases | erasure.renamed).delete()
    if names := Identity.objects.current().filter(alias__in=erasure.renamed).values_list(*COLUMNS):
        candidates_for(erasure.base.id, [Named(*row) for row in names])


def purge_decisions(erasure: Erasure) -> None:
    plan, decisions = erasure.plan, Decision.objects.filter(base=erasure.base)
    about = decisions.filter(
        Q(documents__contains=[plan.document.id])
        | Q(claims__overlap=list(plan.claims))
        | Q(aliases__overlap=list(erasure.unnamed))
        | Q(action__in=plan.actions)
        | Q(own_action__in=plan.actions)
        | Q(id__in=list(_quoting_assertions(erasure)))
    )
    gone, seen = [], Q(pk__in=[])
    blanked: list[dict[str, Any]] = []
    for decision in about:
        decision.claims = [claim for claim in decision.claims if claim not in plan.claims]
        actions = {decision.action_id, decision.own_action_id} - {None}
        erasure.tainted.update(filter(None, actions))
        is_moot = (
            erasure.unnamed.intersection(decision.aliases)
            if decision.queue == Topic.DUPLICATES
            else not decision.claims
        )
        # One that was acted on or answered stays, so that it can be reverted and is not taken again.
        if is_moot or not plan.actions.isdisjoint(actions) or not (actions or decision.agreed is not None):
            gone.append(decision.id)
            seen |= Q(queue=decision.queue, row=decision.row or 0)
        else:
            blank = {"summary": BLANK, "reason": BLANK, "sides": [], "quote": "", "obstacle": "", "fingerprint": ""}
            blanked.append({"id": decision.id, "claims": decision.claims, "documents": []} | blank)
    erasure.delete(decisions.filter(id__in=gone))
    update(Decision, blanked)
    erasure.gone[Decision].update(row["id"] for row in blanked)
    for topic, model in ((Topic.DUPLICATES, Pair), (Topic.FACTS, Fact), (Topic.CONFLICTS, Conflict)):
        on_deleted_rows = Q(queue=topic, row__in=erasure.gone[model])
        # A proposal finds its item's new row by its fingerprint.
        decisions.filter(on_deleted_rows).update(row=None)
        seen |= on_deleted_rows
    erasure.delete(Seen.objects.filter(seen, base=erasure.base))
    _scrub(erasure)
    _scrub_sides(erasure)


def _quoting_assertions(erasure: Erasure) -> Iterator[int]:
    """A pair's decision names no claims, and what was asserted in place of an erased fact has no document."""
    pairs = Decision.objects.filter(base=erasure.base, queue=Topic.DUPLICATES)
    for decision, sides in pairs.filter(sides__contains=[{"evidence": [{"document": None}]}]).values_list(
        "id", "sides"
    ):
        if any(quote["statement"] in erasure.plan.statements for side in sides for quote in side["evidence"]):
            yield decision


def _scrub(erasure: Erasure) -> None:
    """The model's reason may repeat a precedent, or another item of the same batch."""
    plan, changed = erasure.plan, []
    shown = plan.base.actions.filter(claims__overlap=list(plan.claims)).values_list("id", flat=True)
    erased = plan.actions | erasure.tainted | set(shown)
    decisions = Decision.objects.filter(base=erasure.base)
    for row in decisions.values("id", "own_action", "precedents", *_WORDS).iterator():
        own_action = row.pop("own_action")
        scrubbed = row | {column: erasure.words.redact(row[column]) for column in _WORDS}
        if not erased.isdisjoint(row["precedents"]):
            scrubbed |= {"reason": BLANK, "precedents": [one for one in row["precedents"] if one not in erased]}
            erasure.tainted.update(filter(None, [own_action]))
        if scrubbed != row:
            changed.append(scrubbed)
    update(Decision, changed)


def _scrub_sides(erasure: Erasure) -> None:
    """What was split off from an entity was shown under that entity's name, whichever document gave it."""
    decisions = Decision.objects.filter(base=erasure.base, aliases__overlap=list(erasure.renamed))
    changed = list(decisions.values("id", "sides"))
    for claim in (side["claim"] for row in changed for side in row["sides"]):
        claim.update({end: erasure.words.redact(claim[end]) for end in claim.keys() & {"subject", "target"}})
    update(Decision, [dict(row) for row in changed])
