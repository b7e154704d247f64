"""Adding documents: files, many at once, or pasted text. A name that is taken is asked about, never overwritten."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from kb.admin.documents import document_in, reading_state
from kb.admin.forms import PageForm, PeriodField
from kb.admin.summaries import in_language
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.documents.formats import SUFFIXES
from kb.documents.intake import MAX_FILE_BYTES, add_file, add_text
from kb.documents.versions import NameTaken, free_name
from kb.inputs import MAX_NAME, parse
from kb.ledger.drafts import DocumentDraft
from kb.models import Role

DATE_HELP = _("When it was written: 2024, 2024-07 or 2024-07-05. Left empty, it is read from the document's heading.")
VERSION, SEPARATE = "version", "separate"


class Unshown(forms.HiddenInput):
    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        return SafeString()


class DocumentForm(PageForm):
    """`taken` answers the question that a name in use brings. Its buttons are drawn with that question."""

    taken = forms.ChoiceField(choices=[(VERSION, ""), (SEPARATE, "")], required=False, widget=Unshown)


class UploadForm(DocumentForm):
    # The ledger words the refusal of an empty file.
    file = forms.FileField(allow_empty_file=True, error_messages={"required": _("Choose a file.")})
    date = PeriodField(label=_("Their date (optional)"), required=False, help_text=DATE_HELP)


class PasteForm(DocumentForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME)
    text = forms.CharField(label=_("Text"), widget=forms.Textarea({"rows": 12}))
    date = PeriodField(label=_("Its date (optional)"), required=False, help_text=DATE_HELP)


@base_page(Role.EDITOR, FORM)
def upload(visit: BaseVisit) -> HttpResponse:
    """The page sends one file at a time, and shows what is answered in that file's row."""
    form = UploadForm.of(visit.request)
    if not form.is_bound:
        return _render(visit, "upload", form, suffixes=SUFFIXES, most_bytes=MAX_FILE_BYTES)
    if form.is_valid():
        with form.showing_refusals():
            file, typed = form.cleaned_data["file"], form.cleaned_data
            name = free_name(visit.base, file.name) if typed["taken"] == SEPARATE else file.name
            try:
                data = file.read(MAX_FILE_BYTES + 1)
                posted = add_file(
                    visit.base, visit.actor, name, data, date=typed["date"] or None, replace=typed["taken"] == VERSION
                )
            except NameTaken as taken:
                return visit.fragment("uploaded", taken=taken.document)
            return visit.fragment("uploaded", posted=posted, **reading_state(document_in(visit, posted.document.id)))
    return visit.fragment("uploaded", form=form)


@base_page(Role.EDITOR, FORM)
def paste(visit: BaseVisit) -> HttpResponse:
    form = PasteForm.of(visit.request)
    if form.is_valid():
        with form.showing_refusals():
            typed = form.cleaned_data
            name = free_name(visit.base, typed["name"]) if typed["taken"] == SEPARATE else typed["name"]
            draft = parse(DocumentDraft, {"name": name, "text": typed["text"], "date": typed["date"] or None})
            try:
                posted = add_text(visit.base, visit.actor, draft, replace=typed["taken"] == VERSION)
            except NameTaken as taken:
                return _render(visit, "paste", form, taken=taken.document)
            if posted.action:
                messages.success(visit.request, in_language(posted.action.summary))
            else:
                messages.info(visit.request, _("The base already has this document, so nothing changed."))
            return redirect(visit.url("document", posted.document.id))
    return _render(visit, "paste", form)


def _render(visit: BaseVisit, template: str, form: PageForm, **context: Any) -> HttpResponse:
    crumbs = [(_("Documents"), visit.url("documents"))]
    limits = {"megabytes": MAX_FILE_BYTES >> 20, "pasted_megabytes": settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20}
    return visit.render(template, _("Add documents"), crumbs=crumbs, form=form, **limits, **context)
