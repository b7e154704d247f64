from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from kb.ledger.ontology_files import export_ontology
from kb.management.ontology_files import existing_base
from kb.management.terminal import print_file
from kb.ontology.owl.options import SYNTAXES


class Command(BaseCommand):
    help = "Print a base's classes and properties as OWL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--base", help="its name or id (default: the only base there is)")
        parser.add_argument("--syntax", choices=list(SYNTAXES), default="turtle", help="(default: turtle)")

    def handle(self, *args: Any, **options: Any) -> None:
        print_file(export_ontology(existing_base(options["base"]), options["syntax"]))
