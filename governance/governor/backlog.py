"""Which items the governor has yet to ask about."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import CharField, Exists, Func, OuterRef, Q, QuerySet, Value

from governance.answers import locked
from governance.governor.items import Item
from governance.governor.loading import load, open_rows
from governance.models import Decision, Seen, Topic
from kb.models import Action, Base, Evidence
from kb.models.spelled import spelled_once

BATCH = 8


def unseen(base: Base, topic: str) -> QuerySet[Any]:
    seen = Seen.objects.filter(base=base, queue=topic, row=OuterRef("id"))
    if topic == Topic.DUPLICATES:
        # A pair keeps its row when a merge gives it another entity.
        ends = Func(OuterRef("entity_id"), Value(" "), OuterRef("into_id"), function="concat", output_field=CharField())
        seen = seen.filter(mark=ends)
    return open_rows(base, topic).exclude(Exists(seen))


def batches(base: Base, topic: str) -> Iterator[list[Item]]:
    """Each is read only once the one before has been dealt with. One that stays unanswered is passed over."""
    batch: list[Item] = []
    after = 0
    while ids := list(unseen(base, topic).filter(id__gt=after).order_by("id").values_list("id", flat=True)[:BATCH]):
        ids = ids[: BATCH - len(batch)]
        after = ids[-1]
        batch += _worth_asking(base, load(base, topic, open_rows(base, topic).filter(id__in=ids).order_by("id")), batch)
        if len(batch) == BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def mark_seen(base: Base, items: Sequence[Item]) -> None:
    Seen.objects.bulk_create(
        [Seen(base=base, queue=item.topic, row=item.row, mark=_mark(item)) for item in items],
        update_conflicts=True,
        update_fields=["mark"],
        unique_fields=["base", "queue", "row"],
    )


def supersede(base: Base, item: Item) -> None:
    """What was proposed for that row, as it used to be, no longer waits."""
    unanswered = Decision.objects.filter(base=base, queue=item.topic, row=item.row, action=None, agreed=None)
    unanswered.exclude(fingerprint=item.fingerprint).update(row=None)


def look_again(action: Action) -> None:
    """Runs inside every write. More evidence, or a new version, changes a fact's item and leaves its row."""
    if action.document_id and (seen := _seen_citing(action.base_id, action.document_id)):
        Seen.objects.filter(pk__in=seen).delete()


@spelled_once
def _seen_citing(base_id: int, document_id: int) -> QuerySet[Seen, int]:
    cited = Evidence.objects.current().filter(statement__version__document=document_id)
    seen = Seen.objects.filter(base=base_id, queue=Topic.FACTS, row__in=cited.values("fact_id"))
    return seen.values_list("pk", flat=True)


def _mark(item: Item) -> str:
    return f"{item.pair['entity']['id']} {item.pair['into']['id']}" if item.pair else ""


def _worth_asking(base: Base, items: list[Item], waiting: Sequence[Item]) -> list[Item]:
    """The others are marked as seen, and what was proposed for one of them follows it to its new row."""
    if not items:
        return []
    decisions = Decision.objects.filter(base=base).exclude(outcome=Decision.Outcome.DISCARDED)
    asked = decisions.filter(fingerprint__in=[item.fingerprint for item in items])
    known = set(asked.values_list("fingerprint", flat=True))
    disowned = list(_about(decisions, items).filter(Q(agreed=False) | Q(action__active=False)).select_related("action"))
    passed = [item for item in items if item.fingerprint in known or any(_covers(each, item) for each in disowned)]
    if passed:
        with locked(base):
            for item in passed:
                supersede(base, item)
                asked.filter(fingerprint=item.fingerprint, action=None, agreed=None).update(row=item.row)
            mark_seen(base, passed)
    # A suspended fact is two rows. The next round passes over the second.
    taken = {item.fingerprint for item in (*passed, *waiting)}
    return list({item.fingerprint: item for item in reversed(items) if item.fingerprint not in taken}.values())[::-1]


def _about(decisions: QuerySet[Decision], items: Sequence[Item]) -> QuerySet[Decision]:
    if items[0].pair:
        return decisions.filter(
            queue=Topic.DUPLICATES, aliases__overlap=[end for item in items for end in item.aliases]
        )
    return decisions.filter(claims__overlap=[claim for item in items for claim in item.claims])


def _covers(disowned: Decision, item: Item) -> bool:
    """Whether a person who reverted or overrode that decision has thereby taken this item in hand."""
    if item.pair:
        return item.aliases == set(disowned.aliases)
    shared = [not fact.claims.isdisjoint(disowned.claims) for fact in item.facts]
    if disowned.queue == item.topic:
        return all(shared)
    # A reverted confirmation brings its conflict back, and settling that would confirm the fact after all.
    return disowned.is_reverted and any(shared)
