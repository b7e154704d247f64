"""What a tool is, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from kb.inputs import Input, parse
from kb.ledger.describe import FactView, Named
from kb.ledger.queries import spell_instant
from kb.models import Base


class Entity(NamedTuple):
    id: int
    name: str
    class_key: str


class Excerpt(NamedTuple):
    """Words of a document. The offsets count characters of that version's text."""

    document: Named
    version: int
    start: int
    end: int
    text: str


class Event(NamedTuple):
    """A fact that came or went, and the action that made it."""

    at: datetime
    kind: str
    summary: str
    document: int | None
    added: bool
    fact: FactView


@dataclass
class Result:
    as_of: datetime
    lines: list[str] = field(default_factory=list)
    facts: list[FactView] = field(default_factory=list)
    # Those that were looked up or offered. The ends of `facts` are named too.
    entities: list[Entity] = field(default_factory=list)
    passages: list[Excerpt] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    # More was found than the limit allows.
    is_cut: bool = False
    # When it was asked for. It includes what was cut off.
    count: int | None = None

    @property
    def text(self) -> str:
        cut = ["Cut short: there is more. Narrow the request, or raise `limit`."] if self.is_cut else []
        return "\n".join([*self.lines, *cut, f"as_of: {spell_instant(self.as_of)}"])


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input: type[Input]
    run: Callable[[Base, Any], Result]

    def call(self, base: Base, arguments: Any) -> Result:
        """Raises Invalid or NotFound."""
        return self.run(base, parse(self.input, arguments))
