"""Adding documents: files, many at once, or pasted text."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from kb.admin.forms import PageForm, PeriodField
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.documents.formats import SUFFIXES
from kb.documents.intake import MAX_FILE_BYTES, add_text
from kb.documents.uploads import add_uploads
from kb.inputs import MAX_NAME, parse
from kb.ledger.drafts import DocumentDraft
from kb.models import Role

DATE_HELP = _("When it was written: 2024, 2024-07 or 2024-07-05. Left empty, it is read from the document's heading.")


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(PageForm):
    # A FileField would refuse the whole batch for one empty file.
    uploads = forms.Field(
        label=_("Files"),
        widget=FilesInput({"accept": ",".join(SUFFIXES)}),
        help_text=" ".join(SUFFIXES),
        error_messages={"required": _("Choose at least one file.")},
    )
    date = PeriodField(label=_("Their date (optional)"), required=False, help_text=DATE_HELP)


class PasteForm(PageForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME)
    text = forms.CharField(label=_("Text"), widget=forms.Textarea({"rows": 12}))
    date = PeriodField(label=_("Its date (optional)"), required=False, help_text=DATE_HELP)


@base_page(Role.EDITOR, FORM)
def upload(visit: BaseVisit) -> HttpResponse:
    form = UploadForm.of(visit.request)
    if not form.is_valid():
        return _render(visit, form)
    outcomes = add_uploads(visit.base, visit.actor, form.cleaned_data["uploads"], form.cleaned_data["date"] or None)
    if all(outcome.posted and outcome.posted.is_new for outcome in outcomes):
        added = ngettext("%(count)d document added.", "%(count)d documents added.", len(outcomes))
        messages.success(visit.request, added % {"count": len(outcomes)})
        return redirect(visit.url("documents"))
    status = 200 if any(outcome.posted for outcome in outcomes) else 400
    return _render(visit, form, outcomes=outcomes, status=status)


@base_page(Role.EDITOR, FORM)
def paste(visit: BaseVisit) -> HttpResponse:
    form = PasteForm.of(visit.request)
    if form.is_valid():
        with form.showing_refusals():
            typed = form.cleaned_data
            posted = add_text(visit.base, visit.actor, parse(DocumentDraft, typed | {"date": typed["date"] or None}))
            if posted.action:
                messages.success(visit.request, posted.action.summary)
            else:
                messages.info(visit.request, _("The base already has this document, so nothing changed."))
            return redirect(visit.url("document", posted.document.id))
    return _render(visit, form, pasting=True)


def _render(visit: BaseVisit, form: PageForm, **context: Any) -> HttpResponse:
    crumbs = [(_("Documents"), visit.url("documents"))]
    limits = {
        "megabytes": MAX_FILE_BYTES >> 20,
        "most": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "pasted_megabytes": settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20,
    }
    return visit.render("add_documents", _("Add documents"), crumbs=crumbs, form=form, **limits, **context)
