"""The corpus and its answer sheet: documents, what each says, what is done to them, and the questions."""

import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from kb.errors import Invalid
from kb.inputs import DateText, Input, parse
from kb.names import fold

PARTS = ("tune", "test")
WAVES = (1, 2, 3)
BLANK = "?"

Wave = Literal[1, 2, 3]
Triple = tuple[str, str, str]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


# Every date that the prose supports, "" being none. The first is the one that is pushed.
Dates = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class Label(Input):
    """A statement that a document makes. An optional one is a fair reading, but nobody need make it."""

    fact: Triple
    starts: Dates = Field(("",), alias="from")
    ends: Dates = Field(("",), alias="to")
    temporary: bool = False
    optional: bool = False
    quote: str = ""


class Document(Input):
    name: str
    wave: Wave
    date: DateText
    # Its text has no date, so the user gives one.
    date_given: bool = False
    text: str
    statements: tuple[Label, ...]


class Deletion(Input):
    wave: Wave
    document: str


class Correction(Input):
    wave: Wave
    fact: Triple
    start: DateText = Field(alias="from")


class Merge(Input):
    wave: Wave
    entity: str
    into: str


class Question(Input):
    """A fact with one end left blank. `as_of` is the wave after which it is asked."""

    id: str
    case: str
    ask: Triple
    at: DateText | None = None
    as_of: Wave | None = None
    expect: tuple[str, ...]
    known_gap: str = ""
    # For chat. `{at}` stands for " in June 2023" or the like; the clause for `as_of` is added by code.
    words: str = ""

    @property
    def axis(self) -> str:
        return "record" if self.as_of else "world"

    @property
    def entity(self) -> str:
        return self.ask[2] if self.ask[0] == BLANK else self.ask[0]


class Sheet(Input):
    entities: dict[str, tuple[str, ...]]
    spellings: dict[str, tuple[str, ...]] = {}
    documents: tuple[Document, ...]
    deletions: tuple[Deletion, ...] = ()
    corrections: tuple[Correction, ...] = ()
    merges: tuple[Merge, ...] = ()
    questions: tuple[Question, ...]

    def class_of(self, name: str) -> str | None:
        """None for a value."""
        return next((class_key for class_key, names in self.entities.items() if name in names), None)

    def comparable(self, name: str) -> str:
        """Equal for the accepted spellings of one name or value."""
        folded = fold(name)
        return next((fold(main) for main, others in self.spellings.items() if folded in map(fold, others)), folded)


def load_sheets(part: str) -> dict[str, Sheet]:
    """One part, or `all`. The parts share no entity, so each can run alone."""
    corpus = files("bench.temporal") / "corpus"
    return {
        name: parse(Sheet, tomllib.loads((corpus / f"{name}.toml").read_text(encoding="utf-8")))
        for name in PARTS
        if part in (name, "all")
    }


def keep_questions(sheets: dict[str, Sheet], patterns: Sequence[str]) -> dict[str, Sheet]:
    """Keeps the questions whose id or case fits a pattern; all of them when there is no pattern."""
    if not patterns:
        return sheets
    for pattern in patterns:
        if not any(_fits(question, [pattern]) for sheet in sheets.values() for question in sheet.questions):
            raise Invalid(f"no question has the id or case {pattern!r}", "--only")
    return {
        part: sheet.model_copy(update={"questions": tuple(q for q in sheet.questions if _fits(q, patterns))})
        for part, sheet in sheets.items()
    }


def _fits(question: Question, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for name in (question.id, question.case) for pattern in patterns)
