"""What a model thinks of a document's facts, before code has checked it."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from errata.flags import Item


class Row(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True, populate_by_name=True):
    """One verdict. A revision gives only the parts that change."""

    verdict: Literal["keep", "retract", "revise", "add"]
    fact: int | None = Field(None, strict=True)
    quote: str | None = None
    reason: str | None = None
    subject: str | None = None
    property: str | None = None
    object: str | bool | None = None
    start: str | None = Field(None, alias="from")
    to: str | None = None


@dataclass(frozen=True, eq=False)
class Opinion:
    row: Row
    # None for an addition.
    item: Item | None = None
    # An addition made before every given fact was answered.
    is_early: bool = False


@dataclass
class Opinions:
    given: list[Opinion] = field(default_factory=list)
    malformed: int = 0
