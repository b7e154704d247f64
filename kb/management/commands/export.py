from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from kb.ask.export import MEDIA_TYPES, export
from kb.errors import Invalid
from kb.ledger.queries import find_facts, moment
from kb.management.ontology_files import existing_base
from kb.management.terminal import print_file
from kb.periods import optional_period


class Command(BaseCommand):
    help = "Print a base's facts as CSV, JSON Lines or Turtle."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--base", help="its name or id (default: the only base there is)")
        parser.add_argument("--format", choices=list(MEDIA_TYPES), default="jsonl", help="(default: jsonl)")
        parser.add_argument("--at", help="only what held on this day, month or year")
        parser.add_argument("--as-of", help="what the base believed at this instant")

    def handle(self, *args: Any, **options: Any) -> None:
        base = existing_base(options["base"])
        when = moment(base, options["as_of"])
        try:
            facts = find_facts(base, when, at=optional_period(options["at"]))
        except ValueError as error:
            raise Invalid(str(error), "--at") from None
        for part in export(base, facts, when, options["format"]):
            print_file(part)
