"""A base's open duplicate pairs, with their evidence."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet
from typing_extensions import TypedDict

from governance.duplicates.likeness import cautions
from governance.duplicates.names import parse
from governance.duplicates.sides import Side, describe_sides
from governance.duplicates.wording import REASONS
from governance.models import Pair
from kb.models import Base
from kb.names import fold

_SHORTENED = ("same_name", "other_name", "initials", "acronym", "short_form", "extension")


class PairView(TypedDict):
    id: int
    signal: str
    reason: str
    # Keys of `wording.CAUTIONS`. With any of them, the names alone never justify a merge.
    cautions: list[str]
    score: float
    entity: Side
    into: Side


def open_pairs(base: Base) -> QuerySet[Pair]:
    """The likeliest first."""
    return Pair.objects.filter(base=base, into__isnull=False).order_by("-score", "id")


def describe_pairs(base: Base, pairs: Iterable[Pair]) -> list[PairView]:
    """In a number of queries that does not grow with them. A pair that has closed meanwhile may be left out."""
    ends = {pair: (pair.entity_id, pair.into_id) for pair in pairs if pair.entity_id and pair.into_id}
    if not ends:
        return []
    shortened = open_pairs(base).filter(entity_id__in=[entity for entity, _ in ends.values()], signal__in=_SHORTENED)
    fits: dict[int, dict[int, str]] = defaultdict(dict)
    for entity, into, name in shortened.values_list("entity_id", "into_id", "into__name"):
        fits[entity][into] = name
    sides = describe_sides(base, {end for two in ends.values() for end in two})
    return [
        {
            "id": pair.id,
            "signal": pair.signal,
            "reason": str(REASONS[pair.signal]),
            "cautions": _cautions(pair, sides[entity], sides[into], fits),
            "score": pair.score,
            "entity": sides[entity],
            "into": sides[into],
        }
        for pair, (entity, into) in ends.items()
        if entity in sides and into in sides
    ]


def _cautions(pair: Pair, entity: Side, into: Side, fits: dict[int, dict[int, str]]) -> list[str]:
    """`fits` has, for an entity, the fuller ones that it may be."""
    found = cautions(parse(entity["name"]), parse(into["name"]), pair.signal)
    others = [name for other, name in fits[entity["id"]].items() if other != into["id"]]
    # Two spellings of one full name do not make its short form ambiguous. Two namesakes do.
    if pair.signal in _SHORTENED and any(
        fold(name) == fold(into["name"]) or parse(name).letters != parse(into["name"]).letters for name in others
    ):
        found.append("ambiguous")
    return found
