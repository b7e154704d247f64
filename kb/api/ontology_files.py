"""The ontology as an OWL file."""

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from pydantic import BaseModel, Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.docs import documented, one
from kb.api.endpoint import BaseEndpoint, Download
from kb.api.plumbing import JsonParser
from kb.errors import Invalid
from kb.inputs import Input, Name, Text, parse
from kb.ledger.ontology_files import ImportReport, download_ontology, import_ontology
from kb.models import Role
from kb.ontology.owl.options import MAX_BYTES, ExportOptions, ImportOptions


class OntologyText(Input):
    name: Name = Field("a text", description="For the action log.")
    text: Text


class OntologyUpload(BaseModel):
    file: bytes


class Import(BaseEndpoint):
    roles = {"POST": Role.ADMIN}
    parser_classes = [JsonParser, MultiPartParser]
    # As JSON, a text grows by its escapes.
    max_body_bytes = 2 * MAX_BYTES

    @documented(
        "import_ontology",
        "ontology",
        {200: one(ImportReport)},
        {"multipart/form-data": OntologyUpload, "application/json": OntologyText},
        ImportOptions,
    )
    def post(self, request: Request, kb: int) -> Response:
        """OWL or RDFS, in Turtle, RDF/XML or JSON-LD. It is one action, and fetches nothing."""
        options = self.query(ImportOptions)
        return Response(import_ontology(self.base, self.actor, *_sent_file(request), options))


def _sent_file(request: Request) -> tuple[str, bytes]:
    if not request.content_type.startswith("multipart/"):
        sent = parse(OntologyText, request.data)
        return sent.name, sent.text.encode()
    files = request.FILES.getlist("file")
    if len(files) != 1:
        raise Invalid("send exactly one file", "file")
    for field in request.POST:
        # A `preview` that was ignored here would import for real.
        raise Invalid("is not a known field. Options go in the query.", field)
    return files[0].name or "", files[0].read(MAX_BYTES + 1)


class Export(Download):
    @documented("export_ontology", "ontology", {200: OpenApiTypes.BINARY}, query=ExportOptions)
    def get(self, request: Request, kb: int) -> FileResponse:
        return download_ontology(self.base, self.query(ExportOptions).syntax)
