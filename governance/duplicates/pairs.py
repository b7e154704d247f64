"""A base's open duplicate pairs, with their evidence."""

from collections.abc import Iterable
from typing import Any, Literal

from django.db.models import QuerySet
from typing_extensions import TypedDict

from governance.duplicates.sides import Side, describe_sides
from governance.duplicates.wording import REASONS
from governance.models import Pair
from kb.models import Base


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
    """Of open pairs, in a number of queries that does not grow with them."""
    ends = {pair: (pair.entity_id, pair.into_id) for pair in pairs if pair.entity_id and pair.into_id}
    sides = describe_sides(base, {end for two in ends.values() for end in two})
    return [
        {
            "id": pair.id,
            "signal": pair.signal,
            "reason": str(REASONS[pair.signal]),
            "cautions": [],
            "score": pair.score,
            "entity": sides[entity],
            "into": sides[into],
        }
        for pair, (entity, into) in ends.items()
    ]


def body_for(pair: Pair, kind: Literal["merge", "keep_apart"]) -> dict[str, Any]:
    """The ledger action that settles it."""
    return {"kind": kind, "entity": pair.entity_id, "into" if kind == "merge" else "other": pair.into_id}
