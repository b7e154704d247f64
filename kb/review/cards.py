"""One item as a person is asked about it. Cards are data: the page words their facts and fetches their passages."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from django.utils.functional import Promise

from kb.ledger.describe import FactView
from kb.models import Role

Words = str | Promise


class Sentence(NamedTuple):
    """A claim that is no fact, or not yet. An entity alone is a subject with its class as the verb."""

    subject: str
    verb: Words = ""
    target: str = ""
    valid_from: str = ""
    valid_to: str = ""
    # Links the subject to its page.
    entity: int | None = None

    def __str__(self) -> str:
        return " · ".join(str(part) for part in (self.subject, self.verb, self.target) if part)


class Quote(NamedTuple):
    """With a version and offsets, it is shown marked in its passage."""

    words: str
    version: int | None = None
    start: int | None = None
    end: int | None = None
    statement: int | None = None


@dataclass(frozen=True)
class Exhibit:
    """One column of a card: a fact or a sentence, and the evidence for it."""

    claim: FactView | Sentence
    label: Words = ""
    # None takes a fact's own evidence.
    quotes: Sequence[Quote] | None = None
    notes: Sequence[Words] = ()
    # What else is known of it, listed without evidence.
    facts: Sequence[FactView] = ()


@dataclass(frozen=True)
class Field:
    """Something that a choice asks for. `several` gives a list of its options, and the others give text."""

    name: str
    label: Words
    kind: Literal["date", "text", "one", "several"] = "date"
    initial: str = ""
    options: Mapping[str, Words] = field(default_factory=dict)
    required: bool = True


@dataclass(frozen=True)
class Choice:
    name: str
    label: Words
    # One lower-case letter or digit, apart from RESERVED_KEYS. By custom y agrees and n disagrees.
    key: str
    meaning: Words = ""
    # The ledger action that it takes, less its fields. The picture is drawn from this action's preview.
    action: Mapping[str, Any] | None = None
    fields: Sequence[Field] = ()
    role: Role = Role.EDITOR
    # It recomputes so much that it is previewed only on request.
    costly: bool = False

    @property
    def in_bulk(self) -> bool:
        return not any(asked.required and not asked.initial for asked in self.fields)


# Skip, back, undo, reason (why), filter and list.
RESERVED_KEYS = frozenset("sbuwfl")


@dataclass(frozen=True)
class Proposal:
    """What an agent would do, or did."""

    agent: Words
    summary: Words
    reason: str = ""
    # Why it waits for a person, as a whole sentence. Empty for what was applied.
    held: Words = ""
    confidence: float | None = None
    # The name of the card's choice that does the same, and what goes in that choice's fields.
    choice: str = ""
    values: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Card:
    key: str
    question: Words
    exhibits: Sequence[Exhibit]
    choices: Sequence[Choice]
    # Why a person is asked.
    lead: Words = ""
    proposal: Proposal | None = None

    @property
    def facts(self) -> list[FactView]:
        return [exhibit.claim for exhibit in self.exhibits if not isinstance(exhibit.claim, Sentence)]

    @property
    def stamp(self) -> str:
        """Changes when the same answer would do something else, so that what was seen is what is decided."""
        offered = [(choice.name, choice.action, [each.initial for each in choice.fields]) for choice in self.choices]
        return hashlib.sha256(repr(offered).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Answer:
    choice: Choice
    # The choice's fields, checked. Those left empty are absent.
    values: Mapping[str, Any] = field(default_factory=dict)
    why: str = ""

    @property
    def action(self) -> dict[str, Any]:
        return {**(self.choice.action or {}), **self.values, "why": self.why}
