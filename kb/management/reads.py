"""What the commands that print facts share."""

from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from kb.admin.fact_rows import FactRow
from kb.errors import Invalid, NotFound
from kb.ledger.queries import moment
from kb.management.terminal import base_list, find_base
from kb.models import Base
from kb.periods import Period, optional_period


def add_base_and_clocks(parser: ArgumentParser) -> None:
    parser.add_argument("--at", metavar="DATE", help="only what held then: 2024, 2024-07 or 2024-07-05")
    parser.add_argument("--as-of", metavar="MOMENT", help="what the base believed then: 2024-07-05T14:30:00Z")
    parser.add_argument("--base", help="its name or id (default: the only base there is)")


def base_and_clocks(options: dict[str, Any]) -> tuple[Base, Period | None, datetime]:
    try:
        at = optional_period(options["at"])
    except ValueError as error:
        raise Invalid(str(error), "--at") from None
    base = find_base(options["base"])
    if base is None:
        raise NotFound(f"There is no such base. `factledger ingest PATH` creates one.{base_list()}")
    return base, at, moment(base, options["as_of"])


def fact_lines(row: FactRow, quotes: int) -> Iterator[str]:
    fact = row.fact
    target = fact["object"]["name"] if fact["object"] else row.value
    marks = "".join(f" [{mark.label}]" for mark in row.marks)
    yield f"{fact['subject']['name']} · {row.property} · {target}  ({row.interval.words}){marks}"
    for evidence in fact["evidence"][:quotes]:
        document = evidence["document"]
        source = ", ".join(filter(None, (document["name"], document["date"]))) if document else "asserted"
        yield f'    "{evidence["quote"]}" ({source})' if evidence["quote"] else f"    ({source})"
    if (more := fact["evidence_count"] - quotes) > 0:
        yield f"    and {more:,} more"
