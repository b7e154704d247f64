"""Importing an OWL file is one declaration. rdflib loads on first use, since it is slow to import."""

from collections.abc import Mapping
from io import BytesIO

from django.http import FileResponse
from django.utils.translation import gettext as _
from typing_extensions import TypedDict

from kb.errors import Invalid
from kb.ledger.actions import Preview, preview_declaration
from kb.ledger.declarations import MAX_TERMS, declare
from kb.ledger.write import Actor, writing
from kb.models import Base
from kb.ontology.owl.options import SYNTAXES, ImportOptions, Syntax
from kb.ontology.owl.report import Finding, Findings, Remarks, Tally
from kb.ontology.schema import Term
from kb.ontology.store import ontology_of


class ImportReport(TypedDict):
    """`action` is null for a dry run and when nothing changes. `facts` is null but for a dry run."""

    action: int | None
    classes: Tally
    properties: Tally
    left_out: list[Finding]
    adapted: list[Finding]
    facts: Preview | None


def import_ontology(base: Base, actor: Actor, name: str, data: bytes, options: ImportOptions) -> ImportReport:
    from kb.ontology.owl.fitting import fit
    from kb.ontology.owl.reading import read_drafts

    remarks = Remarks()
    drafts = read_drafts(data, options.language, remarks)
    if max(map(len, drafts.values())) > MAX_TERMS:
        raise Invalid(f"The file has more than the limit of {MAX_TERMS:,} classes, or of as many properties. Split it.")
    action, facts = None, None
    # Under the lock, so that no edit comes between matching the base's terms and replacing them.
    with writing(base, actor) as write:
        standing = write.ontology
        imported = fit(drafts, standing, remarks, replace=options.replace)
        terms = {
            "classes": [term for key, term in imported.classes.items() if term != standing.classes.get(key)],
            "properties": [term for key, term in imported.properties.items() if term != standing.properties.get(key)],
        }
        body = {**terms, "why": f"Imported from {name}"}
        if options.preview:
            facts = preview_declaration(write.base, actor, body)
        elif any(terms.values()):
            action = declare(write.base, actor, body).id
    return ImportReport(
        action=action,
        classes=_tally(imported.classes, standing.classes),
        properties=_tally(imported.properties, standing.properties),
        left_out=remarks.left_out.listed(),
        adapted=remarks.adapted.listed(),
        facts=facts,
    )


def _tally(imported: Mapping[str, Term], standing: Mapping[str, Term]) -> Tally:
    tally = Tally(added=[], changed={}, unchanged=[])
    for key, term in sorted(imported.items()):
        if key not in standing:
            tally["added"].append(key)
        elif fields := [field for field, value in term if value != getattr(standing[key], field)]:
            tally["changed"][key] = fields
        else:
            tally["unchanged"].append(key)
    return tally


def sections_of(report: ImportReport) -> list[tuple[str, list[Finding]]]:
    """The findings under their headings, for people to read."""
    changes = Findings()
    for title, tally in ((_("Classes"), report["classes"]), (_("Properties"), report["properties"])):
        for key, fields in tally["changed"].items():
            changes.add(title, f"{key}: {', '.join(fields)}")
    sections = {
        _("Not taken over"): report["left_out"],
        _("Adapted"): report["adapted"],
        _("Changes to what the base had"): changes.listed(),
    }
    return [(title, findings) for title, findings in sections.items() if findings]


def export_ontology(base: Base, syntax: Syntax) -> bytes:
    from kb.ontology.owl.writing import write

    return write(ontology_of(base), syntax)


def download_ontology(base: Base, syntax: Syntax) -> FileResponse:
    file_type = SYNTAXES[syntax]
    return FileResponse(
        BytesIO(export_ontology(base, syntax)),
        as_attachment=True,
        filename=f"ontology-{base.id}{file_type.suffix}",
        content_type=f"{file_type.media_type}; charset=utf-8",
    )
