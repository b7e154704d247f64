"""What starts, ends or falls due soon, as the base now believes."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, Literal

from django.db.models import Case, DateField, F, Q, QuerySet, Value, When
from django.db.models.functions import Cast
from typing_extensions import TypedDict

from kb.ledger.describe import EVIDENCE_SHOWN, FactView, describe_facts
from kb.models import Base, Fact
from kb.models.facts import HAS_A_DATE_VALUE
from kb.ontology.store import ontology_of
from kb.periods import UNKNOWN, period

DAYS = 90
MOST_DAYS = 366


class Upcoming(TypedDict):
    """`date` has the precision that it was written with. An end's is the last on which the fact holds."""

    kind: Literal["starts", "ends", "happens", "due"]
    date: str
    fact: FactView


def coming_up(base: Base, first: date, days: int = DAYS, most: int | None = None) -> QuerySet[Any, Any]:
    """The soonest rows of (day, fact id, kind), from `first` through that many days after it."""
    last = first + timedelta(days=min(days, (date.max - first).days))
    properties = ontology_of(base).properties.values()
    events = [one.key for one in properties if one.temporal == "event"]
    stated = Fact.objects.current().filter(base=base, derived=False)

    def marked(facts: Any, day: Any, kind: str) -> Any:
        return facts.annotate(day=day, fact=F("id"), kind=Value(kind)).values_list("day", "fact", "kind")

    starts = stated.filter(holds_from__range=(first, last)).exclude(valid_from="")
    ends = stated.filter(holds_to__range=(first, last)).exclude(Q(valid_to=UNKNOWN) | Q(property__in=events))

    spelled = [(first + timedelta(days=offset)).isoformat() for offset in range((last - first).days + 1)]
    coarse = {day[:length] for day in spelled for length in (4, 7)}
    # A month or a year falls due by its end.
    due_day = Case(
        *(When(value=text, then=Value(min(period(text).last, last))) for text in coarse),
        When(value__in=spelled, then=Cast("value", DateField())),
    )
    dated = [one.key for one in properties if one.datatype == "date"]
    # A date that was replaced before it came is not due.
    still_stands = Q(holds_to=None) | Q(holds_to__gte=F("day")) | Q(property__in=events)
    due = stated.filter(HAS_A_DATE_VALUE, property__in=dated, value__in=[*spelled, *coarse], holds_from__isnull=False)
    kinds = (
        marked(starts.exclude(property__in=events), F("holds_from"), "starts"),
        marked(starts.filter(property__in=events), F("holds_from"), "happens"),
        marked(ends, F("holds_to"), "ends"),
        marked(due, due_day, "due").filter(still_stands),
    )
    # Each kind is cut short by itself, so that a day on which a whole payroll changes is not read through.
    one, *others = (kind.order_by("day", "fact")[:most] for kind in kinds)
    rows: QuerySet[Any, Any] = one.union(*others, all=True)
    return rows.order_by("day", "kind", "fact")[:most]


def describe_upcoming(base: Base, rows: Sequence[Any], quotes: int = EVIDENCE_SHOWN) -> list[Upcoming]:
    facts = Fact.objects.filter(id__in=[fact for _, fact, _ in rows])
    views = {view["id"]: view for view in describe_facts(facts, base.head, quotes)}
    return [{"kind": kind, "date": _written(kind, day, views[fact]), "fact": views[fact]} for day, fact, kind in rows]


def _written(kind: str, day: date, fact: FactView) -> str:
    if kind == "due":
        return fact["value"] or ""
    text = fact["valid_to"] if kind == "ends" else fact["valid_from"]
    stated = period(text) if text else None
    return stated.text if stated and day == (stated.last if kind == "ends" else stated.first) else day.isoformat()
