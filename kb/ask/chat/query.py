from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from kb.ask.tools.facts import Turn

Ask = Literal["fact", "before", "after", "changes", "why", "text", "profile", "chat"]
End = Literal["subject", "object"]


class Query(BaseModel):
    """A question as code can run it. It is stored with its answer, so it holds only ids, keys and dates."""

    ask: Ask = "fact"
    # Several, when the name fits several.
    entities: list[int] = []
    # Or when the question names several side by side.
    names_several: bool = False
    # The second name: what a yes or no is about, or whose predecessor is wanted.
    others: list[int] = []
    has_unknown_name: bool = False
    # A name was taken for one that is spelt otherwise.
    is_respelt: bool = False
    property: str | None = None
    # Some of the question's words are not the property's, so it may have asked for something else.
    is_loose: bool = False
    end: End | None = None
    # The model chose it, and a small one often chooses wrongly.
    end_is_guessed: bool = False
    # A first hop, from the entity to those whose `property` is wanted.
    via: str | None = None
    via_end: End | None = None
    at: str | None = None
    # The question gave no date, and its tense suggested this one.
    at_is_assumed: bool = False
    # The question is about what began or ended then, and not about what held.
    turn: Turn | None = None
    as_of: datetime | None = None
    since: datetime | None = None
    is_yes_or_no: bool = False
    is_count: bool = False
    is_when: bool = False
    is_first: bool = False
    is_negated: bool = False
    # What the answer gave, for "he" or "before that" to refer to.
    answered_entities: list[int] = []
    answered_day: str | None = None
