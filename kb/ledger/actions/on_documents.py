from kb.ledger.actions import requests
from kb.ledger.actions.targets import live_document
from kb.ledger.write import Write
from kb.models import Document


def delete(write: Write, request: requests.DeleteDocument) -> None:
    document = live_document(write, request.document)
    write.log("delete_document", f"Deleted {document.version.name}", document=document)


def redate(write: Write, request: requests.RedateDocument) -> None:
    append_redating(write, live_document(write, request.document), request.date)


def append_redating(write: Write, document: Document, date: str) -> None:
    """Earlier versions that share the wrong date are corrected too: claims carried over from them bear it."""
    versions = document.versions.filter(counts=True, date=document.version.date).values_list("id", flat=True)
    arguments = {"date": date, "versions": list(versions)}
    write.log("redate_document", f"Dated {document.version.name} {date}", document=document, arguments=arguments)
