"""What changed: the difference between what a base believed at two moments, and the action behind each part."""

from datetime import date, datetime
from heapq import merge
from itertools import islice
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce

from kb.ask.feed import ADDED, REMOVED, STAMPS, Position
from kb.errors import Invalid
from kb.ledger.describe import EVIDENCE_SHOWN, FactView, describe_facts
from kb.ledger.queries import find_entities, find_facts, moment, parse_instant
from kb.models import Action, Base, Fact

_SAME = (
    "subject",
    "property",
    "value",
    "unit",
    "valid_from",
    "valid_to",
    "confidence",
    "temporary",
    "disputed",
    "stale",
    "derived",
)


class Change(NamedTuple):
    """A fact that stands at just one of the two moments, as it stood then."""

    added: bool
    fact: FactView
    action: Action
    position: Position


def moments_between(base: Base, since: str, until: str | None) -> tuple[datetime, datetime]:
    """Two moments as a caller spelled them."""
    instants = {}
    for name, text in (("since", since), ("until", until)):
        try:
            instants[name] = parse_instant(text) if text else None
        except Invalid as refusal:
            raise Invalid(refusal.message, name) from None
    later = moment(base, instants["until"])
    return moment(base, instants["since"]) if until else min(instants["since"] or later, later), later


def changes_between(
    base: Base,
    since: datetime,
    until: datetime,
    *,
    entity_id: int | None = None,
    limit: int = 50,
    before: Position | None = None,
    quotes: int = EVIDENCE_SHOWN,
) -> list[Change]:
    """Newest first, from `before` on. What came and went in between is no difference, and is left out."""
    if since > until:
        raise Invalid("it is later than the moment it is compared with", "since")
    ends = None if entity_id is None else _known_as(base, entity_id, since, until)

    moments = {REMOVED: since, ADDED: until}

    def newest(side: int) -> list[tuple[Position, Fact]]:
        stamp, other = STAMPS[side], until if side == REMOVED else since
        standing = _without_twins(find_facts(base, moments[side]), other)
        facts = standing.filter(**{f"{stamp}__gt": since, f"{stamp}__lte": min(until, before.at) if before else until})
        if ends is not None:
            facts = facts.filter(Q(subject_id__in=ends) | Q(object_id__in=ends))
        if before:
            facts = facts.filter(_earlier(side, before))
        found = facts.order_by(f"-{stamp}", "-id")[:limit]
        return [(Position(getattr(fact, stamp), side, fact.id), fact) for fact in found]

    found = list(islice(merge(newest(REMOVED), newest(ADDED), key=lambda change: change[0], reverse=True), limit))
    views = {
        view["id"]: view
        for side, when in moments.items()
        for view in describe_facts((fact for position, fact in found if position.side == side), when, quotes)
    }
    causes = base.actions.filter(at__in={position.at for position, _ in found}).select_related("user")
    actions = {action.at: action for action in causes.defer("arguments", "claims", "aliases")}
    return [Change(position.side == ADDED, views[fact.id], actions[position.at], position) for position, fact in found]


def _without_twins(facts: QuerySet[Fact], other: datetime) -> QuerySet[Fact]:
    """A revert brings a fact back in a new row. That is no difference from the moment when the old row stood."""
    days = {f"{day}_or_none": Coalesce(day, Value(date.min)) for day in ("holds_from", "holds_to")}
    twins = Fact.objects.as_of(other).alias(**days).filter(**{name: OuterRef(name) for name in (*_SAME, *days)})
    # Asked apart, each can use the whole of its index.
    linked, valued = twins.filter(object=OuterRef("object")), twins.filter(object=None)
    return facts.annotate(**days).filter(~Exists(linked), ~Exists(valued))


def _known_as(base: Base, entity_id: int, *moments: datetime) -> set[int]:
    """A merge in between gives the entity another id."""
    found = (find_entities(base, when, entity_id=entity_id).values_list("entity_id", flat=True) for when in moments)
    return {entity_id}.union(*found)


def _earlier(side: int, position: Position) -> Q:
    stamp = STAMPS[side]
    earlier = Q(**{f"{stamp}__lt": position.at})
    if side > position.side:
        return earlier
    return earlier | Q(**{stamp: position.at}) & (Q(id__lt=position.fact) if side == position.side else Q())
