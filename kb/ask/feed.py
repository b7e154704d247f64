"""Every fact that came or went, in the order in which it did, for another system to follow."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from heapq import merge
from itertools import islice
from typing import Literal, NamedTuple

from django.db.models import F, Q
from typing_extensions import TypedDict

from kb.errors import Invalid
from kb.ledger.describe import FactView, describe_facts
from kb.ledger.queries import spell_instant
from kb.models import Base, Fact
from kb.periods import MICROSECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
STAMPS = ("recorded_to", "recorded_from")
REMOVED, ADDED = range(2)


class Position(NamedTuple):
    """Writes commit in the order of their stamps, so nothing can later appear before a position."""

    at: datetime
    # Within one action the removals come first: a follower never holds a fact beside its successor.
    side: int
    fact: int

    def __str__(self) -> str:
        return f"{(self.at - _EPOCH) // MICROSECOND}-{self.side}-{self.fact}"


class Change(TypedDict):
    change: Literal["added", "removed"]
    at: str
    fact: FactView


def spell_cursor(base: Base, position: Position) -> str:
    return f"{position}{_era(base)}"


def _era(base: Base) -> str:
    """A purge rewrites the past, so a cursor names the last one before it."""
    return f"-{(base.purged_at - _EPOCH) // MICROSECOND}" if base.purged_at else ""


def resume(base: Base, cursor: str) -> Position | None:
    """None for a cursor from before a purge."""
    position = parse_cursor(cursor)
    return position if cursor.split("-")[3:] == _era(base).split("-")[1:] else None


def parse_cursor(cursor: str) -> Position:
    if match := re.fullmatch(r"(\d{1,17})-([01])-(\d{1,18})(?:-\d{1,17})?", cursor, re.ASCII):
        microseconds, side, fact = map(int, match.groups())
        return Position(_EPOCH + microseconds * MICROSECOND, side, fact)
    raise Invalid("it is not a cursor that the feed gave", "cursor")


def just_after(moment: datetime) -> Position:
    return Position(max(moment, _EPOCH) + MICROSECOND, REMOVED, 0)


START = just_after(_EPOCH)


def changes(base: Base, after: Position, until: datetime, limit: int) -> tuple[list[Change], Position]:
    """With the position of the last one."""

    def stream(side: int) -> list[tuple[Position, Fact]]:
        stamp = STAMPS[side]
        later = Q(**{f"{stamp}__gt": after.at})
        if side >= after.side:
            later |= Q(**{stamp: after.at}, id__gt=after.fact if side == after.side else 0)
        # A row that one write both opened and closed never stood.
        stood = Fact.objects.exclude(recorded_to=F("recorded_from"))
        facts = stood.filter(later, base=base, **{f"{stamp}__range": (after.at, until)}).order_by(stamp, "id")
        return [(Position(getattr(fact, stamp), side, fact.id), fact) for fact in facts[:limit]]

    found = list(islice(merge(stream(REMOVED), stream(ADDED), key=lambda change: change[0]), limit))
    # A removed fact is shown as it last stood.
    moments: dict[datetime, list[tuple[Position, Fact]]] = defaultdict(list)
    for position, fact in found:
        moments[position.at - MICROSECOND if position.side == REMOVED else position.at].append((position, fact))
    views = {
        position: view
        for moment, group in moments.items()
        for (position, _), view in zip(group, describe_facts((fact for _, fact in group), moment), strict=True)
    }
    return [
        {"change": "added" if position.side else "removed", "at": spell_instant(position.at), "fact": views[position]}
        for position, _ in found
    ], found[-1][0] if found else after
