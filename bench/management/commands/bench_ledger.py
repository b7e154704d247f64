from argparse import ArgumentParser
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from pydantic import BaseModel

from bench.results import check_writable, write_json
from bench.writes import Timing, time_documents, time_leaves


class Result(BaseModel):
    timings: list[Timing] = []


class Command(BaseCommand):
    help = "Times single writes to the ledger in new bases of growing size. It calls no model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--facts", type=int, nargs="+", default=[1000, 100_000], help="the sizes to time at")
        parser.add_argument("--json", type=Path, metavar="FILE", help="also write the result here")

    def handle(self, *args: Any, **options: Any) -> None:
        if min(options["facts"]) < 1:
            raise CommandError("--facts takes sizes of 1 or more.")
        if options["json"]:
            check_writable(options["json"])
        result = Result()
        for timing in chain(time_documents(options["facts"]), time_leaves()):
            result.timings.append(timing)
            figures = f"median {timing.median_ms:.1f} ms, 95% within {timing.p95_ms:.1f} ms"
            self.stdout.write(f"{timing.work}, at {timing.facts:,} facts: {figures}")
        if options["json"]:
            write_json(options["json"], result)
