"""Documents and statements on their way into the ledger, pushed or read."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from kb.inputs import DateText, EndText, Input, Key, Name, Prose, Text
from kb.periods import UNKNOWN, period

MAX_STATEMENTS = 100_000


def _scalar_as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool | int | float) else value


class MentionDraft(Input):
    name: Name
    class_key: Key = Field(alias="class")
    key: Annotated[Name, BeforeValidator(_scalar_as_text)] | None = Field(
        None, description="An identifier such as a staff number. It is unique in the base, across classes."
    )
    other_names: tuple[Name, ...] = Field((), max_length=20)


class StatementDraft(Input):
    """What a document says. It has an `object` or a `value`."""

    subject: MentionDraft
    property: Key | None = Field(None, description="Absent for a statement that fits no property: give `phrase`.")
    phrase: Prose = Field("", description="The document's own words for the relation.")
    object: MentionDraft | None = None
    value: Annotated[Prose, BeforeValidator(_scalar_as_text)] | None = None
    unit: Name | None = None
    valid_from: DateText | None = None
    valid_to: EndText | None = None
    temporary: bool = False
    confidence: float = Field(1, ge=0, le=1, allow_inf_nan=False)
    quote: Prose = ""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.object is None) == (not (self.value or "").strip()):
            raise ValueError("give either an object or a value")
        if not self.property and not self.phrase.strip():
            raise ValueError("give a property")
        start, end = self.valid_from, self.valid_to
        if start and end and end != UNKNOWN and period(end).last < period(start).first:
            raise ValueError(f"it ends ({end}) before it starts ({start})")
        return self


class ReadStatement(StatementDraft):
    """A statement from the reader, which also knows the words behind each computed part.

    Its value need not be of its property's datatype: "45 days after signing" is kept as written.
    """

    quote_start: int | None = None
    value_words: Prose = ""
    from_words: Prose = ""
    to_words: Prose = ""


class DocumentDraft(Input):
    name: Name
    text: Text
    key: Name | None = Field(None, description="What identifies it across versions. Defaults to its name.")
    date: DateText | None = Field(None, description="The document's own date, never the upload's.")
    statements: list[StatementDraft] | None = Field(
        None, max_length=MAX_STATEMENTS, description="Ready statements. With them, no model is called."
    )
