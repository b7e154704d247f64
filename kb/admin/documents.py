"""The list of documents, and one document's page."""

from datetime import datetime
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.admin.fact_rows import rows_for
from kb.admin.forms import SearchForm
from kb.admin.margins import annotated
from kb.admin.paging import FACTS_A_PAGE, number_in, paged
from kb.admin.parts import document_parts
from kb.admin.passages import Span, find_words, passage_around, passage_from
from kb.admin.visits import BaseVisit, base_page
from kb.documents.originals import download
from kb.documents.versions import state_of
from kb.errors import NotFound
from kb.inputs import MAX_NAME
from kb.llm.usage import spend
from kb.models import Base, Document, Drop, Evidence, Fact, ModelCall, Reading, Role, Statement, Version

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


class FindForm(SearchForm):
    q = forms.CharField(label=_("Find in the text"), required=False, max_length=MAX_NAME)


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
    stale = paged(request, _stale_facts(shown, now).order_by("id"), size=FACTS_A_PAGE)
    calls = ModelCall.objects.filter(version__document=shown)
    versions = shown.versions.select_related("action__user").defer("text").order_by("-id")
    drops = Drop.objects.filter(reading__version=shown.version).order_by("id")
    return visit.render(
        "document",
        shown.version.name,
        crumbs=[(_("Documents"), visit.url("documents"))],
        **reading_state(shown),
        **_text(visit, shown),
        page=stale,
        rows=rows_for(visit.base, stale.rows, now),
        drops=paged(request, drops, "drops", size=FACTS_A_PAGE),
        drop_reasons=DROP_REASONS,
        versions=paged(request, versions, "versions", size=FACTS_A_PAGE),
        arrived=_arrival(shown),
        usage=spend(calls),
        models=calls.values_list("model", flat=True).distinct().order_by("model"),
        parts=document_parts(visit, shown),
    )


@base_page(Role.VIEWER)
def progress(visit: BaseVisit, document_id: int) -> HttpResponse:
    """Polled by a document's page, which reloads once there is something new to show."""
    state = reading_state(document_in(visit, document_id))
    in_place = "in_place" in visit.request.GET
    if not (state["busy"] or in_place):
        return HttpResponse(headers={"HX-Refresh": "true"})
    return visit.fragment("progress", in_place=in_place, **state)


@base_page(Role.VIEWER)
def original(visit: BaseVisit, document_id: int, version_id: int) -> FileResponse:
    return download(_version(document_in(visit, document_id), version_id))


def reading_state(shown: Document) -> dict[str, Any]:
    state = state_of(shown)
    return {"document": shown, "state": state, "busy": state in BUSY}


def _arrival(shown: Document) -> datetime:
    """When the base first learnt from it. Documents that are added together are read one after the other."""
    telling = shown.actions.filter(Exists(Statement.objects.filter(action=OuterRef("id")))).order_by("id")
    return telling.values_list("at", flat=True).first() or shown.actions.earliest("id").at


def _version(shown: Document, version_id: int) -> Version:
    version = shown.versions.defer("text").filter(id=version_id).first()
    if version is None:
        raise NotFound(_("This document has no such version."))
    return version


def _stale_facts(shown: Document, now: datetime) -> QuerySet[Fact]:
    earlier = list(shown.versions.filter(id__lt=shown.version.id).values_list("id", flat=True))
    evidence = Evidence.objects.as_of(now).filter(statement__version__in=earlier)
    return Fact.objects.as_of(now).filter(id__in=evidence.values("fact_id"), stale=True)


def _text(visit: BaseVisit, shown: Document) -> dict[str, Any]:
    request, form = visit.request, FindForm(visit.request.GET)
    version, sought = _sought(request, shown)
    if form.words:
        sought = find_words(version, form.words, number_in(request, "after") or 0)
    start = number_in(request, "from")
    passage = passage_around(version, sought[0]) if sought and start is None else passage_from(version, start or 0)

    def link(offset: int) -> str:
        return visit.url("document", shown.id, version=version.id, **{"from": offset})

    return {
        "form": form,
        "sought": sought,
        "passage": passage,
        "margin": annotated(visit.base, passage, sought),
        "windows": {
            "previous_link": passage.start and link(passage.previous_start),
            "next_link": not passage.is_last and link(passage.end),
        },
    }


def _sought(request: HttpRequest, shown: Document) -> tuple[Version, Span | None]:
    """A quote is shown in the version that it was taken from."""
    version_id, start, end = (number_in(request, name) for name in ("version", "start", "end"))
    if statement_id := number_in(request, "quote"):
        quoted = Statement.objects.filter(id=statement_id, version__document=shown).first()
        version_id, start, end = (quoted.version_id, quoted.quote_start, quoted.quote_end) if quoted else (None,) * 3
    version = _version(shown, version_id) if version_id else shown.version
    return version, (start or 0, end) if end else None
