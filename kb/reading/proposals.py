"""What a proposer believes a chunk says, before code has checked it."""

from dataclasses import dataclass, field

from kb.ledger.drafts import MentionDraft
from kb.reading.results import Dropped


@dataclass
class Proposal:
    """Its value and dates are still the document's words.

    A proposer that knows them gives two offsets into the chunk: `near`, where the quote starts, and `pivot`, a place
    in the clause that makes the claim.
    """

    subject: MentionDraft
    property: str | None
    phrase: str
    object: MentionDraft | None
    value_words: str
    quote: str
    confidence: float
    from_words: str = ""
    to_words: str = ""
    is_over: bool = False
    temporary: bool = False
    near: int = 0
    pivot: int | None = None

    def __str__(self) -> str:
        target = self.object.name if self.object else self.value_words
        return f"{self.subject.name}, {self.property or self.phrase}, {target}"


@dataclass
class Proposed:
    proposals: list[Proposal] = field(default_factory=list)
    drops: list[Dropped] = field(default_factory=list)
    names: list[MentionDraft] = field(default_factory=list)
