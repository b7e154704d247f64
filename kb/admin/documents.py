"""The list of documents, and one document's page."""

from datetime import datetime
from typing import Any

from django.db.models import Exists, Min, OuterRef, QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from kb.admin.fact_rows import rows_for
from kb.admin.forms import SearchForm
from kb.admin.paging import number_in, paged
from kb.admin.passages import Passage, passage_of
from kb.admin.visits import BaseVisit, base_page
from kb.documents.originals import download
from kb.documents.versions import state_of
from kb.errors import NotFound
from kb.ledger.queries import facts_from
from kb.llm.usage import spend
from kb.models import Base, Document, Drop, ModelCall, Reading, Role, Rule, Statement, Version
from kb.ontology.store import ontology_of

BUSY = (Reading.State.QUEUED, Reading.State.READING)

DROP_REASONS = {
    "malformed": _("The model's answer was malformed"),
    "no_class": _("A thing is of no class in the ontology"),
    "quote_not_found": _("The quote is not in the document"),
    "name_not_found": _("A name is not in the document"),
    "value_not_found": _("The value is not in the document"),
    "date_not_found": _("A date is not in the document"),
    "ambiguous_date": _("A date can be read two ways"),
    "impossible_dates": _("It would end before it starts"),
    "not_asserted": _("The document does not state it as a fact"),
    "replaced": _("The document gives it only as what was replaced"),
    "over_budget": _("The passage needed too many questions"),
}


def documents_of(base: Base) -> QuerySet[Document]:
    return base.documents.select_related("current__reading").defer("current__text").order_by("-id")


def document_in(visit: BaseVisit, document_id: int) -> Document:
    found = documents_of(visit.base).filter(id=document_id).first()
    if found is None:
        raise NotFound(_("This base has no such document."))
    return found


@base_page(Role.VIEWER)
def documents(visit: BaseVisit) -> HttpResponse:
    form = SearchForm(visit.request.GET)
    found = documents_of(visit.base).filter(current__name__icontains=form.words)
    if "failed" in visit.request.GET:
        found = found.filter(current__counts=True, current__reading__state=Reading.State.FAILED)
    listed = paged(visit.request, found)
    busy = any(state_of(row) in BUSY for row in listed.rows)
    return visit.render("documents", _("Documents"), form=form, page=listed, busy=busy)


@base_page(Role.VIEWER)
def document(visit: BaseVisit, document_id: int) -> HttpResponse:
    shown, request, now = document_in(visit, document_id), visit.request, visit.base.head
    facts = paged(request, facts_from(shown, now).order_by("id"))
    rows = rows_for(visit.base, facts.rows, now)
    for row in rows:
        row.quotes.sort(key=lambda quote: not quote.version or quote.version.document_id != document_id)
    unmatched = (
        Statement.objects.filter(version=shown.version, action__active=True, rule=None)
        .exclude(property__in=list(ontology_of(visit.base).properties))
        .exclude(
            Exists(Statement.objects.filter(source=OuterRef("id"), rule__kind=Rule.Kind.BINDING, rule__stands=True))
        )
    )
    calls = ModelCall.objects.filter(version__document=shown)
    versions = shown.versions.select_related("action__user").defer("text").order_by("-id")
    return visit.render(
        "document",
        shown.version.name,
        crumbs=[(_("Documents"), visit.url("documents"))],
        **_state(shown),
        page=facts,
        rows=rows,
        unmatched=paged(request, unmatched.select_related("subject", "object").order_by("id"), "unmatched"),
        drops=paged(request, Drop.objects.filter(reading__version=shown.version).order_by("id"), "drops"),
        drop_reasons=DROP_REASONS,
        versions=paged(request, versions, "versions"),
        arrived=_arrival(shown),
        usage=spend(calls),
        models=calls.values_list("model", flat=True).distinct().order_by("model"),
        passage=_passage(visit, shown),
    )


@base_page(Role.VIEWER)
def progress(visit: BaseVisit, document_id: int) -> HttpResponse:
    """Polled by a document's page, which reloads once there is something new to show."""
    state = _state(document_in(visit, document_id))
    if not state["busy"]:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(visit.request, "pages/parts/progress.html", {"base": visit.base, **state})


@base_page(Role.VIEWER)
def original(visit: BaseVisit, document_id: int, version_id: int) -> FileResponse:
    return download(_version(document_in(visit, document_id), version_id))


def _state(shown: Document) -> dict[str, Any]:
    state = state_of(shown)
    return {"document": shown, "state": state, "busy": state in BUSY}


def _arrival(shown: Document) -> datetime:
    """When the base first learnt from it. Documents that are added together are read one after the other."""
    learnt = Statement.objects.filter(version__document=shown).aggregate(at=Min("action__at"))["at"]
    return learnt or shown.actions.earliest("id").at


def _version(shown: Document, version_id: int) -> Version:
    version = shown.versions.defer("text").filter(id=version_id).first()
    if version is None:
        raise NotFound(_("This document has no such version."))
    return version


def _passage(visit: BaseVisit, shown: Document) -> Passage:
    """A quote is shown in the version that it was taken from."""
    quoted = None
    if statement_id := number_in(visit.request, "quote"):
        quoted = Statement.objects.filter(id=statement_id, version__document=shown).first()
    version_id = (quoted and quoted.version_id) or number_in(visit.request, "version")
    version = _version(shown, version_id) if version_id else shown.version
    return passage_of(visit.request, version, quoted)
