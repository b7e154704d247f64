"""What an editor can do to a document."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from kb.admin.decisions import DecisionForm, decide
from kb.admin.documents import document_in
from kb.admin.forms import PeriodField
from kb.admin.visits import FORM, WRITE, BaseVisit, base_page
from kb.errors import Changed
from kb.models import Action, Document, Role
from kb.reading import jobs


class RedateForm(DecisionForm):
    date = PeriodField(label=_("The document's own date"))


@base_page(Role.EDITOR, WRITE)
def retry(visit: BaseVisit, document_id: int) -> HttpResponse:
    jobs.retry(document_in(visit, document_id))
    messages.success(visit.request, _("It will be read again."))
    return redirect(visit.url("document", document_id))


@base_page(Role.EDITOR, WRITE)
def retry_all(visit: BaseVisit) -> HttpResponse:
    count = jobs.retry_all(visit.base)
    queued = ngettext("%(count)d document will be read again.", "%(count)d documents will be read again.", count)
    messages.success(visit.request, queued % {"count": count})
    return redirect(visit.url("documents"))


@base_page(Role.EDITOR, FORM)
def redate(visit: BaseVisit, document_id: int) -> HttpResponse:
    document = document_in(visit, document_id)
    form = RedateForm.of(visit.request, initial={"date": document.version.date})
    lead = _("Facts with no stated start count from this date, and words like “last month” are measured from it.")
    body = {"kind": "redate_document", "document": document_id}
    return _decide(visit, document, body, _("Correct the date"), lead, form)


@base_page(Role.EDITOR, FORM)
def delete(visit: BaseVisit, document_id: int) -> HttpResponse:
    lead = _("It stops counting as evidence. Facts that another document supports stay. You can restore it later.")
    body = {"kind": "delete_document", "document": document_id}
    return _decide(visit, document_in(visit, document_id), body, _("Delete the document"), lead)


@base_page(Role.EDITOR, FORM)
def restore(visit: BaseVisit, document_id: int) -> HttpResponse:
    document = document_in(visit, document_id)
    body = {"kind": "revert", "action": _removal(document).id}
    return _decide(visit, document, body, _("Restore the document"), _("It counts as evidence again."))


def _removal(document: Document) -> Action:
    """What keeps it from counting: a deletion, or else a revert of its adding."""
    if document.version.counts:
        raise Changed(_("This document is not deleted."))
    if document.versions.filter(action__active=True).exists():
        return document.actions.filter(kind="delete_document", active=True).latest("id")
    return document.version.action.reverted_by.filter(active=True).latest("id")


def _decide(
    visit: BaseVisit,
    document: Document,
    body: dict[str, object],
    title: object,
    lead: object,
    form: DecisionForm | None = None,
) -> HttpResponse:
    back = visit.url("document", document.id)
    crumbs = [(_("Documents"), visit.url("documents")), (document.version.name, back)]
    return decide(visit, body, title, back=back, form=form, crumbs=crumbs, lead=lead)
