"""What `import_ontology` and `export_ontology` need besides their arguments."""

from collections.abc import Iterator

from kb.errors import NotFound
from kb.ledger.ontology_files import ImportReport, sections_of
from kb.management.terminal import base_list, counted, find_base
from kb.models import Base


def existing_base(wanted: str | None) -> Base:
    base = find_base(wanted)
    if base is None:
        raise NotFound(f"There is no such base. Create it on the web pages or through the API.{base_list()}")
    return base


def report_lines(report: ImportReport, listed: int | None) -> Iterator[str]:
    for title, findings in sections_of(report):
        yield f"{title}:"
        for finding in findings:
            terms = finding["terms"]
            yield f"  {finding['reason']} ({len(terms):,})"
            yield from (f"      {term}" for term in terms[:listed])
            if listed and len(terms) > listed:
                yield "      … (--all lists the rest)"
        yield ""
    for title, tally in (("Classes", report["classes"]), ("Properties", report["properties"])):
        new, changed, unchanged = len(tally["added"]), len(tally["changed"]), len(tally["unchanged"])
        yield f"{title}: {new:,} new, {changed:,} changed, {unchanged:,} unchanged."
    if facts := report["facts"]:
        totals = facts["totals"]
        yield f"It would remove {counted(totals['removed'], 'fact')} and add {totals['added']:,}."
        gone, new = totals["violations_removed"], totals["violations_added"]
        if gone or new:
            yield f"It would clear {counted(gone, 'violation')} and raise {new:,}."
        yield "This was a dry run: nothing is stored."
    else:
        yield f"Imported as action {report['action']}." if report["action"] else "Nothing changed."
