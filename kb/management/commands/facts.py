from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from django.core.management.base import BaseCommand

from kb.admin.fact_rows import rows_for
from kb.ask.search import look_up
from kb.errors import NotFound
from kb.ledger.queries import find_entities, find_facts
from kb.management.reads import add_base_and_clocks, base_and_clocks, fact_lines
from kb.management.terminal import printable
from kb.models import Base

QUOTES_SHOWN = 3
NAMES_SUGGESTED = 8


class Command(BaseCommand):
    help = "Print what a base knows about a name, each fact with its dates and quotes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="+", metavar="NAME")
        add_base_and_clocks(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        base, at, believed = base_and_clocks(options)
        name = printable(" ".join(options["name"]))
        when = f" as of {options['as_of']}" if options["as_of"] else ""
        if not find_entities(base, believed, name=name).exists():
            raise NotFound(
                printable(f"Nothing in {base.name} is named {name}{when}.{_suggestions(base, believed, name)}")
            )
        facts = find_facts(base, believed, entity=name, at=at).order_by("property", "holds_from", "id")
        rows = rows_for(base, facts, believed)
        for row in rows:
            self.stdout.write("\n".join(map(printable, fact_lines(row, QUOTES_SHOWN))))
        if not rows:
            self.stdout.write(printable(f"No fact about {name}{f' holds at {at}' if at else ''}{when}."))


def _suggestions(base: Base, believed: datetime, name: str) -> str:
    names = [match.entity.name for match in look_up(base, believed, name, NAMES_SUGGESTED)]
    return f" Try: {'; '.join(names)}" if names else ""
