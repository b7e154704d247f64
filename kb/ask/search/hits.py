"""What a search returns."""

from dataclasses import dataclass
from typing import Literal

from typing_extensions import TypedDict

from kb.ledger.describe import FactView, Source

# Against today or, for a moment in the past, against that moment's day. "never" holds on no day.
Tense = Literal["present", "ended", "upcoming", "never"]


class PassageView(TypedDict):
    """The offsets count characters of that version's text."""

    document: Source
    version: int
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class FactHit:
    fact: FactView
    tense: Tense
    score: float


@dataclass(frozen=True)
class PassageHit:
    passage: PassageView
    score: float


Hit = FactHit | PassageHit


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    # Sentences on what limited or changed this search, such as a missing embedding model.
    notes: list[str]
    # The stems that were looked for, to show where they matched.
    stems: set[str]
