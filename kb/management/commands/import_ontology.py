from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from kb.errors import Invalid
from kb.inputs import parse
from kb.ledger.ontology_files import import_ontology
from kb.ledger.write import Actor
from kb.management.ontology_files import existing_base, report_lines
from kb.management.terminal import printable
from kb.ontology.owl.options import MAX_BYTES, ImportOptions

LISTED = 5


class Command(BaseCommand):
    help = "Import classes and properties from an OWL or RDFS file. It may be Turtle, RDF/XML or JSON-LD."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--base", help="its name or id (default: the only base there is)")
        parser.add_argument("--dry-run", dest="preview", action="store_true", help="report, and store nothing")
        parser.add_argument("--language", default="en", help="of labels and descriptions (default: en)")
        parser.add_argument("--replace", action="store_true", help=ImportOptions.model_fields["replace"].description)
        parser.add_argument("--all", action="store_true", help=f"list every term of a finding, not the first {LISTED}")

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = parse(ImportOptions, {name: options[name] for name in ImportOptions.model_fields})
        base, path = existing_base(options["base"]), options["file"]
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise Invalid(str(error.strerror), printable(str(path))) from None
        report = import_ontology(base, Actor(), printable(path.name), data, chosen)
        for line in report_lines(report, None if options["all"] else LISTED):
            self.stdout.write(printable(line))
