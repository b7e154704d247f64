"""Which of an entity's facts its page shows. It may have far too many for one page."""

from itertools import chain, zip_longest
from typing import NamedTuple

from django.contrib.postgres.aggregates import ArrayAgg
from django.contrib.postgres.fields import ArrayField
from django.db.models import BigIntegerField, BooleanField, Count, ExpressionWrapper, F, Func, Q, QuerySet
from django.db.models.functions import ExtractYear

from kb.models import Fact

MOST_FACTS = 25
MOST_YEARS = 40
LATEST_FIRST = (F("holds_from").desc(nulls_last=True), F("id").desc())
# The same order. Picking a few from each lane is much faster than the full sort of an ordered aggregate.
_LATEST = (
    "ARRAY(SELECT id FROM unnest(%(expressions)s) f(day, id) ORDER BY day DESC NULLS LAST, id DESC LIMIT %(most)s)"
)

# A property, and whether the entity is its object.
LaneKey = tuple[str, bool]


class Selection(NamedTuple):
    facts: list[Fact]
    # How many each lane has, shown or not.
    totals: dict[LaneKey, int]


def latest_of_each_lane(facts: QuerySet[Fact], entity_id: int) -> Selection:
    """The lanes share the room evenly, and each gets at least one fact."""
    lanes = facts.annotate(incoming=ExpressionWrapper(~Q(subject_id=entity_id), BooleanField()))
    latest = Func(
        ArrayAgg("holds_from"),
        ArrayAgg("id"),
        template=_LATEST,
        most=MOST_FACTS,
        output_field=ArrayField(BigIntegerField()),
    )
    found = list(lanes.values_list("property", "incoming").annotate(total=Count("id"), latest=latest))
    in_turn = [fact for fact in chain.from_iterable(zip_longest(*(lane[3] for lane in found))) if fact]
    chosen = Fact.objects.filter(id__in=in_turn[: max(MOST_FACTS, len(found))]).order_by("property", "holds_from", "id")
    return Selection(list(chosen), {(key, incoming): total for key, incoming, total, _ in found})


def in_lane(facts: QuerySet[Fact], entity_id: int, lane: LaneKey) -> QuerySet[Fact]:
    key, incoming = lane
    own = Q(subject_id=entity_id)
    return facts.filter(~own & Q(object_id=entity_id) if incoming else own, property=key)


def starts_by_year(facts: QuerySet[Fact]) -> list[tuple[int, int]]:
    """How many start in each of the latest years."""
    dated = facts.filter(holds_from__year__gt=1).values_list(ExtractYear("holds_from"))
    return sorted(dated.annotate(Count("id")))[-MOST_YEARS:]
