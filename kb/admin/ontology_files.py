"""Importing an OWL file, with its dry run beside the form, and exporting one."""

from typing import Any

from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from kb.admin.forms import PageForm
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.inputs import parse
from kb.ledger.ontology_files import download_ontology, import_ontology, sections_of
from kb.models import Role
from kb.ontology.owl.options import MAX_BYTES, ExportOptions, ImportOptions


class ImportForm(PageForm):
    file = forms.FileField(
        label=_("File"),
        help_text=_("OWL or RDFS, in Turtle, RDF/XML or JSON-LD. Nothing that it links to is fetched."),
    )
    language = forms.CharField(
        label=_("Language of labels"),
        initial="en",
        help_text=_("A tag such as en, de or pt-BR. It matters where the file has several."),
        widget=forms.TextInput({"class": "short"}),
    )
    replace = forms.BooleanField(
        label=_("Replace terms whole"),
        help_text=_("A class or property that the base already has loses whatever the file does not say of it."),
        required=False,
    )


@base_page(Role.ADMIN, FORM)
def import_file(visit: BaseVisit) -> HttpResponse:
    form, report, dry_run = ImportForm.of(visit.request), None, "preview" in visit.request.GET
    if form.is_valid():
        with form.showing_refusals():
            chosen = dict(form.cleaned_data)
            file = chosen.pop("file")
            options = parse(ImportOptions, chosen | {"preview": dry_run})
            report = import_ontology(visit.base, visit.actor, file.name, file.read(MAX_BYTES + 1), options)
    context: dict[str, Any] = {"form": form, "report": report, "sections": report and sections_of(report)}
    if dry_run:
        # 200 even when the file would be refused: that is the dry run's finding.
        return render(visit.request, "pages/parts/import_report.html", context)
    back = visit.url("ontology")
    context |= {"submit": _("Import"), "back": back}
    return visit.render("import_ontology", _("Import an ontology"), crumbs=[(_("Ontology"), back)], **context)


@base_page(Role.VIEWER)
def export_file(visit: BaseVisit) -> FileResponse:
    return download_ontology(visit.base, parse(ExportOptions, visit.request.GET.dict()).syntax)
