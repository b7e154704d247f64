"""The timeline's outputs."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

Reason = Literal["simultaneous", "undated", "overlap", "low_confidence", "backdated"]


class Content(NamedTuple):
    """Everything that a fact says. A stored fact keeps its id while this stays the same."""

    subject_id: int
    property: str
    object_id: int | None
    value: str
    unit: str
    valid_from: str
    valid_to: str
    opening: str
    holds_from: date | None
    holds_to: date | None
    confidence: float
    temporary: bool
    disputed: bool
    stale: bool
    implied: bool
    flags: str


@dataclass(slots=True, eq=False)
class Finding:
    """A computed fact."""

    says: Content
    # Each statement's id, with its document's date.
    evidence: frozenset[tuple[int, str]]


class Dispute(NamedTuple):
    reason: Reason
    old: Finding
    new: Finding


@dataclass(slots=True)
class Timeline:
    facts: list[Finding] = field(default_factory=list)
    conflicts: list[Dispute] = field(default_factory=list)
