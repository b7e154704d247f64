"""Adding documents, and what became of them."""

from typing import Any, Literal

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from pydantic import BaseModel, Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.actions import Acted
from kb.api.docs import documented, page_of
from kb.api.endpoint import BaseEndpoint, Download, Paged
from kb.api.plumbing import JsonParser
from kb.documents.intake import add_file, add_text
from kb.documents.limits import MAX_BODY_BYTES
from kb.documents.originals import download
from kb.documents.uploads import Outcome, add_uploads
from kb.documents.versions import Posted, reading_of, state_of
from kb.errors import Invalid, NotFound
from kb.inputs import DateText, Input, Name, parse
from kb.ledger.actions import act
from kb.ledger.drafts import DocumentDraft
from kb.llm.usage import spend
from kb.models import Document, Drop, ModelCall, Role, Scope
from kb.purge import purge
from kb.reading.jobs import retry

_STATEMENT_COLUMNS = (
    *("id", "property", "phrase", "value", "value_words", "unit", "valid_from", "from_words", "valid_to", "to_words"),
    *("temporary", "confidence", "quote", "quote_start", "quote_end"),
)


class Upload(Input):
    name: Name | None = None
    key: Name | None = None
    date: DateText | None = None


class UploadForm(BaseModel):
    """An empty field counts as absent."""

    # Swagger UI would send a default of None as the word "null".
    file: list[bytes]
    name: str = Field("", description="Defaults to the file's name. Its ending says the format.")
    key: str = ""
    date: str = ""


class Added(BaseModel):
    id: int | None
    action: int | None = Field(description="Null when nothing changed.")


class FileOutcome(Added):
    name: str
    status: int
    detail: str | None


class DocumentView(BaseModel):
    id: int
    name: str
    key: str
    date: str | None
    state: Literal["queued", "reading", "done", "failed", "deleted"]
    error: str | None
    note: str | None = Field(description="What its reading is waiting for.")
    version: int
    ready: bool = Field(description="It came with its statements, and no model read it.")


class DocumentDetail(DocumentView):
    usage: list[dict[str, Any]] = Field(description="Model requests and tokens, by purpose.")


class DocumentText(BaseModel):
    text: str


class DropView(BaseModel):
    id: int
    reason: str
    detail: str
    quote: str


def _describe(document: Document) -> dict[str, Any]:
    version, reading = document.version, reading_of(document.version)
    return {
        "id": document.id,
        "name": version.name,
        "key": document.key,
        "date": version.date or None,
        "state": state_of(document),
        "error": (reading and reading.error) or None,
        "note": (reading and reading.note) or None,
        "version": version.id,
        "ready": version.ready,
    }


def _added(posted: Posted) -> tuple[dict[str, Any], int]:
    action = posted.action
    status = 200 if action is None else 202 if action.kind == "add_document" and not posted.version.ready else 201
    return {"id": posted.document.id, "action": action and action.id}, status


def _file_outcome(outcome: Outcome) -> dict[str, Any]:
    name, posted, refusal = outcome
    if refusal:
        return {"name": name, "id": None, "action": None, "status": refusal.status, "detail": str(refusal)}
    assert posted
    added, status = _added(posted)
    return {"name": name, **added, "status": status, "detail": None}


class DocumentEndpoint(BaseEndpoint):
    def documents(self) -> QuerySet[Document]:
        return self.base.documents.select_related("current__reading").defer("current__text")

    def document(self, id: int) -> Document:
        document = self.documents().filter(id=id).first()
        if document is None:
            raise NotFound(f"This base has no document {id}.")
        return document


class Documents(DocumentEndpoint):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}
    scopes = {"POST": Scope.AGENT}
    parser_classes = [JsonParser, MultiPartParser]
    max_body_bytes = MAX_BODY_BYTES

    @documented("list_documents", "documents", {200: page_of(DocumentView)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        return self.page(self.query(Paged), self.documents(), lambda found: [_describe(one) for one in found])

    @documented(
        "add_document",
        "documents",
        {200: Added, 201: Added, 202: Added, 207: page_of(FileOutcome)},
        {"application/json": DocumentDraft, "multipart/form-data": UploadForm},
    )
    def post(self, request: Request, kb: int) -> Response:
        """201: its facts are readable now. 202: it waits to be read. 200: nothing changed. 207: several files."""
        if not request.content_type.startswith("multipart/"):
            return Response(*_added(add_text(self.base, self.actor, parse(DocumentDraft, request.data))))
        files = request.FILES.getlist("file")
        if not files:
            raise Invalid("send at least one file", "file")
        upload = parse(Upload, {name: value for name, value in request.POST.items() if value})
        if len(files) == 1:
            name = upload.name or files[0].name or ""
            posted = add_file(self.base, self.actor, name, files[0].read(), key=upload.key, date=upload.date)
            return Response(*_added(posted))
        if upload.name or upload.key:
            raise Invalid("name and key fit one file only: several would become versions of one another")
        outcomes = add_uploads(self.base, self.actor, files, upload.date)
        return Response({"results": [_file_outcome(outcome) for outcome in outcomes], "next": None}, 207)


class OneDocument(DocumentEndpoint):
    roles = {"GET": Role.VIEWER, "DELETE": Role.EDITOR}

    @documented("get_document", "documents", {200: DocumentDetail})
    def get(self, request: Request, kb: int, id: int) -> Response:
        document = self.document(id)
        usage = spend(ModelCall.objects.filter(version__document=document))
        return Response(_describe(document) | {"usage": [purpose._asdict() for purpose in usage]})

    @documented("delete_document", "documents", {200: Acted})
    def delete(self, request: Request, kb: int, id: int) -> Response:
        """Its statements stop counting. Revert the action to restore it."""
        return Response({"action": act(self.base, self.actor, {"kind": "delete_document", "document": id}).id})


class Retry(DocumentEndpoint):
    roles = {"POST": Role.EDITOR}

    @documented("retry_document", "documents", {202: DocumentView})
    def post(self, request: Request, kb: int, id: int) -> Response:
        retry(self.document(id))
        return Response(_describe(self.document(id)), 202)


class Purge(DocumentEndpoint):
    roles = {"POST": Role.ADMIN}

    @documented("purge_document", "documents", {200: Acted})
    def post(self, request: Request, kb: int, id: int) -> Response:
        """Erases all its versions, and the facts and names that only it supported. This cannot be reverted."""
        return Response({"action": purge(self.base, self.actor, id).id})


class Text(DocumentEndpoint):
    @documented("get_text", "documents", {200: DocumentText})
    def get(self, request: Request, kb: int, id: int) -> Response:
        """The text of its current version, which quotes' offsets count in."""
        return Response({"text": self.document(id).version.text})


class Original(DocumentEndpoint, Download):
    @documented("get_original", "documents", {200: OpenApiTypes.BINARY})
    def get(self, request: Request, kb: int, id: int) -> FileResponse:
        return download(self.document(id).version)


class Statements(DocumentEndpoint):
    @documented("list_statements", "documents", {200: OpenApiTypes.OBJECT}, query=Paged)
    def get(self, request: Request, kb: int, id: int) -> Response:
        """What its current version says, with the document's own words. `property` is null where none fits."""
        statements = self.document(id).version.statements.filter(rule=None).select_related("subject", "object")
        return self.page(self.query(Paged), statements, lambda found: [self._describe(one) for one in found])

    @staticmethod
    def _describe(statement: Any) -> dict[str, Any]:
        ends = {"subject": statement.subject, "object": statement.object}
        cells = {column: getattr(statement, column) for column in _STATEMENT_COLUMNS}
        return {end: alias and {"name": alias.name, "class": alias.class_key} for end, alias in ends.items()} | {
            column: None if cell == "" else cell for column, cell in cells.items()
        }


class Drops(DocumentEndpoint):
    @documented("list_drops", "documents", {200: page_of(DropView)}, query=Paged)
    def get(self, request: Request, kb: int, id: int) -> Response:
        """What the model proposed in its current version and the checks refused."""
        drops = Drop.objects.filter(reading__version=self.document(id).version)
        return self.page(self.query(Paged), drops.values(*DropView.model_fields), list)
