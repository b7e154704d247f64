"""What a caller may ask the ledger to do."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from kb.errors import Invalid
from kb.inputs import DateText, EndText, Id, Input, Key, Name, Prose, parse
from kb.ledger.drafts import MentionDraft, StatementDraft


class Request(Input):
    why: Annotated[Prose | None, Field(description="Kept in the log.")] = None


class Confirm(Request):
    kind: Literal["confirm"]
    fact: Id
    quote: Prose | None = Field(None, description="For a stale fact: words from the document's current version.")


class Reject(Request):
    kind: Literal["reject"]
    fact: Id
    document: Id | None = Field(None, description="Retract only this document's claims.")


class Correct(Request):
    kind: Literal["correct"]
    fact: Id
    valid_from: DateText | None = None
    valid_to: EndText | None = None
    ongoing: bool = Field(False, description="The fact has not ended, whatever the documents say.")

    @model_validator(mode="after")
    def _corrects_something(self) -> Self:
        if not (self.valid_from or self.valid_to or self.ongoing):
            raise ValueError("give valid_from, valid_to or ongoing")
        if self.valid_to and self.ongoing:
            raise ValueError("give valid_to or ongoing, not both")
        return self


class Assert(Request):
    kind: Literal["assert"]
    statement: StatementDraft
    document: Id | None = Field(None, description="The document whose current version has the quote.")
    replaces: Id | None = Field(None, description="A fact to reject in the same action.")
    replaces_in: Id | None = Field(None, description="Retract only this document's claims of that fact.")

    @model_validator(mode="after")
    def _replaces_something(self) -> Self:
        if self.replaces_in and not self.replaces:
            raise ValueError("give replaces with replaces_in")
        return self


class CloseOld(Request):
    kind: Literal["close_old"]
    conflict: Id
    valid_to: DateText | None = None


class RetimeNew(Request):
    kind: Literal["retime_new"]
    conflict: Id
    valid_from: DateText


class KeepBoth(Request):
    kind: Literal["keep_both"]
    conflict: Id


class RejectNew(Request):
    kind: Literal["reject_new"]
    conflict: Id


class MergeEntities(Request):
    kind: Literal["merge"]
    entity: Id
    into: Id


class KeepApart(Request):
    kind: Literal["keep_apart"]
    entity: Id
    other: Id


class SplitEntity(Request):
    kind: Literal["split"]
    entity: Id
    documents: list[Id] = Field(min_length=1, max_length=10_000)


class DeleteDocument(Request):
    kind: Literal["delete_document"]
    document: Id


class RedateDocument(Request):
    kind: Literal["redate_document"]
    document: Id
    date: DateText


class Bind(Request):
    kind: Literal["bind"]
    signature: Id
    property: Key | None = Field(description="Null: its statements fit no property.")
    reversed: bool = Field(False, description="The statement's object is the fact's subject.")


class FixedTarget(Request):
    object: MentionDraft | None = None
    value: Name | None = None


class Imply(FixedTarget):
    """The target is the statement's other end, unless it is fixed here or `reads` is set."""

    kind: Literal["imply"]
    signature: Id
    property: Key
    reversed: bool = Field(False, description="The statement's object is the fact's subject.")
    reads: bool = Field(False, description="The target is read in the other end's words, once for each wording.")

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if sum(map(bool, (self.object, self.value, self.reads))) > 1:
            raise ValueError("give at most one of object, value and reads")
        return self


class Gloss(FixedTarget):
    """With no target, the words give none."""

    kind: Literal["gloss"]
    implication: Id
    words: Annotated[Prose, Field(pattern=r"\S")]


class Revert(Request):
    kind: Literal["revert"]
    action: Id


AnyRequest = (
    Confirm
    | Reject
    | Correct
    | Assert
    | CloseOld
    | RetimeNew
    | KeepBoth
    | RejectNew
    | MergeEntities
    | KeepApart
    | SplitEntity
    | DeleteDocument
    | RedateDocument
    | Bind
    | Imply
    | Gloss
    | Revert
)
_SHAPES: dict[str, type[AnyRequest]] = {
    get_args(shape.model_fields["kind"].annotation)[0]: shape for shape in get_args(AnyRequest)
}


def parse_request(body: Any) -> AnyRequest:
    kind = body.get("kind") if isinstance(body, dict) else None
    if not isinstance(kind, str) or kind not in _SHAPES:
        raise Invalid(f"must be one of {', '.join(_SHAPES)}", "kind")
    return parse(_SHAPES[kind], body)
