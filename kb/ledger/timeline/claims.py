"""The timeline's inputs."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from datetime import date
from functools import cached_property
from operator import attrgetter
from typing import Final, Literal, NamedTuple

from kb.ledger.slots import Slot
from kb.ontology.schema import Property
from kb.periods import UNKNOWN, End, Period, day_period

DOUBTFUL_BELOW = 0.75
# A correction that says the fact has not ended.
OPEN: Final = "open"


@dataclass(slots=True)
class Claim:
    """A statement under its property, with its mentions resolved to entities."""

    statement: int
    key: int
    subject: int
    # The object's id, or the value in the form in which values compare.
    target: int | tuple[str, str]
    recorded: date
    # Document name, then quote, then whatever else tells claims apart without depending on arrival.
    tiebreak: tuple[str, ...]
    value: str = ""
    unit: str = ""
    start: Period | None = None
    end: End | None = None
    dated: Period | None = None
    document: int | None = None
    version: int = 0
    # The document's current version, when that no longer has the quote.
    dropped_by: int | None = None
    confidence: float = 1
    temporary: bool = False
    implied: bool = False
    flags: frozenset[str] = frozenset()

    # Set by `apply_decisions`, on its own copy. The two corrections are action ids.
    is_ending: bool = False
    stale: bool = False
    confirmed: bool = False
    written_start: Period | None = None
    start_correction: int = 0
    end_correction: int = 0
    corrected_on: date | None = None

    def copy(self) -> "Claim":
        """Several times as fast as `copy.copy`."""
        return Claim(*_FIELDS(self))

    @property
    def triple(self) -> tuple[int, Hashable]:
        return self.subject, self.target

    @property
    def written(self) -> Period:
        """When it was said. With no document date, all that is known is the day it was recorded."""
        return self.dated or day_period(self.recorded)

    @property
    def opening(self) -> Period:
        return self.start or self.written

    @property
    def age(self) -> date:
        """For comparing documents. An undated one is never the newer."""
        return self.dated.first if self.dated else date.min

    @property
    def dated_end(self) -> Period | None:
        return None if self.end == UNKNOWN else self.end


_FIELDS = attrgetter(*(one.name for one in fields(Claim)))


class Correction(NamedTuple):
    action: int
    claims: frozenset[int]
    start: Period | None
    end: End | Literal["open"] | None
    recorded: date


@dataclass
class Decisions:
    """What the active actions say of claims, by their keys."""

    rejected: set[int] = field(default_factory=set)
    # For each confirmed claim, the versions that were current when it was confirmed.
    confirmed: dict[int, set[int]] = field(default_factory=dict)
    corrections: list[Correction] = field(default_factory=list)
    kept_both: list[tuple[frozenset[int], frozenset[int]]] = field(default_factory=list)

    @cached_property
    def kept_beside(self) -> dict[int, list[frozenset[int]]]:
        """For a claim, those of the facts that are no longer its rivals."""
        found: dict[int, list[frozenset[int]]] = {}
        for pair in self.kept_both:
            for mine, theirs in (pair, pair[::-1]):
                for key in mine:
                    found.setdefault(key, []).append(theirs)
        return found


def rival_slots(declared: Property, subject: int, target: Hashable) -> list[Slot]:
    """Facts that share one of these, and differ at the other end, are rivals."""
    slots = [Slot(declared.key, subject, None)] if declared.functional else []
    if declared.inverse_functional and isinstance(target, int):
        slots.append(Slot(declared.key, None, target))
    return slots
