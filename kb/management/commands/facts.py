from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.core.management.base import BaseCommand

from kb.admin.fact_rows import FactRow, rows_for
from kb.errors import Invalid, NotFound
from kb.ledger.queries import find_entities, find_facts, moment
from kb.management.terminal import base_list, find_base, printable
from kb.models import Base
from kb.periods import optional_period

QUOTES_SHOWN = 3
NAMES_SUGGESTED = 8


class Command(BaseCommand):
    help = "Print what a base knows about a name, each fact with its dates and quotes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="+", metavar="NAME")
        parser.add_argument("--at", metavar="DATE", help="only what held then: 2024, 2024-07 or 2024-07-05")
        parser.add_argument("--as-of", metavar="MOMENT", help="what the base believed then: 2024-07-05T14:30:00Z")
        parser.add_argument("--base", help="its name or id (default: the only base there is)")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            at = optional_period(options["at"])
        except ValueError as error:
            raise Invalid(str(error), "--at") from None
        base = find_base(options["base"])
        if base is None:
            raise NotFound(f"There is no such base. `factledger ingest PATH` creates one.{base_list()}")
        name, believed = printable(" ".join(options["name"])), moment(base, options["as_of"])
        when = f" as of {options['as_of']}" if options["as_of"] else ""
        if not find_entities(base, believed, name=name).exists():
            raise NotFound(
                printable(f"Nothing in {base.name} is named {name}{when}.{_suggestions(base, believed, name)}")
            )
        facts = find_facts(base, believed, entity=name, at=at).order_by("property", "holds_from", "id")
        rows = rows_for(base, facts, believed)
        for row in rows:
            self.stdout.write("\n".join(map(printable, _lines(row))))
        if not rows:
            self.stdout.write(printable(f"No fact about {name}{f' holds at {at}' if at else ''}{when}."))


def _suggestions(base: Base, believed: datetime, name: str) -> str:
    similar = find_entities(base, believed, containing=name).order_by("name").values_list("name", flat=True)
    return f" Try: {'; '.join(names)}" if (names := similar[:NAMES_SUGGESTED]) else ""


def _lines(row: FactRow) -> Iterator[str]:
    fact = row.fact
    target = fact["object"]["name"] if fact["object"] else row.value
    marks = "".join(f" [{mark.label}]" for mark in row.marks)
    yield f"{fact['subject']['name']} · {row.property} · {target}  ({row.interval.words}){marks}"
    for evidence in fact["evidence"][:QUOTES_SHOWN]:
        document = evidence["document"]
        source = ", ".join(filter(None, (document["name"], document["date"]))) if document else "asserted"
        yield f'    "{evidence["quote"]}" ({source})' if evidence["quote"] else f"    ({source})"
    if (more := fact["evidence_count"] - QUOTES_SHOWN) > 0:
        yield f"    and {more:,} more"
