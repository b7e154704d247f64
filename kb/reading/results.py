"""What reading a chunk takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, field_validator

from kb.inputs import MAX_QUOTE
from kb.ledger.drafts import MentionDraft, ReadStatement
from kb.periods import Period
from kb.timewords import DateOrder, order_shown

OPENING_CHARS = 400

Reason = Literal[
    "malformed",
    "no_class",
    "quote_not_found",
    "name_not_found",
    "value_not_found",
    "date_not_found",
    "ambiguous_date",
    "impossible_dates",
    "not_asserted",
    "replaced",
    "over_budget",
]


@dataclass(frozen=True)
class Context:
    """What a chunk needs to know of its document. `names` are those found in earlier chunks."""

    name: str
    date: Period | None
    opening: str = ""
    names: Sequence[MentionDraft] = ()
    order: DateOrder = ""


def context_for(name: str, text: str, date: Period | None, order: DateOrder = "") -> Context:
    """The way the document itself writes numeric dates beats the given `order`."""
    opening = text.strip()
    if len(opening) > OPENING_CHARS:
        opening = opening[:OPENING_CHARS].rsplit(None, 1)[0]
    return Context(name, date, opening, order=order_shown(text) or order)


class Dropped(BaseModel):
    reason: Reason
    detail: str
    quote: str = ""

    @field_validator("detail", "quote", mode="before")
    @classmethod
    def _storable(cls, text: str) -> str:
        """A drop may repeat whatever the model wrote."""
        return text[:MAX_QUOTE].replace("\x00", "").encode(errors="replace").decode()


class ChunkReading(BaseModel):
    """Offsets count from the chunk's start, so it stays valid when the chunk moves in a new version."""

    statements: list[ReadStatement] = []
    drops: list[Dropped] = []
    names: list[MentionDraft] = []

    def placed(self, chunk_start: int) -> list[ReadStatement]:
        """The statements, with offsets into the whole text."""
        return [
            statement.model_copy(update={"quote_start": chunk_start + (statement.quote_start or 0)})
            for statement in self.statements
        ]
