import signal
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from bench.results import check_writable, default_output, write_json

_FEWEST, _MOST = 40, 100_000
_FAULTS_SHOWN = 5


class Command(BaseCommand):
    help = "Kill each process while documents are read, and check that nothing is lost. It uses a home of its own."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--documents", type=int, metavar="N", help="how many (default: 500, or 42 with --short)")
        parser.add_argument("--short", action="store_true", help="each fault once, with short leases and timeouts")
        parser.add_argument("--json", type=Path, metavar="FILE", help="where to write the result")

    def handle(self, *args: Any, documents: int | None, short: bool, json: Path | None, **options: Any) -> None:
        from bench.faults.run import FULL, SHORT, Run

        plan = SHORT if short else FULL
        if documents is not None:
            if not _FEWEST <= documents <= _MOST:
                raise CommandError(f"--documents takes a number from {_FEWEST} to {_MOST}.")
            plan = plan._replace(documents=documents)
        output = json or default_output("faults")
        check_writable(output)
        # Its servers must stop with it.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with TemporaryDirectory(prefix="factledger-faults-") as home:
            result = Run(Path(home).resolve(), plan, self.stdout.write).result()
        write_json(output, result)
        self.stdout.write(", ".join(f"{what.replace('_', ' ')}: {count}" for what, count in result.activity.items()))
        for check, faults in result.faults_by_check.items():
            self.stdout.write(f"{check.replace('_', ' '):<18} {f'FAILED ({len(faults)})' if faults else 'ok'}")
            for fault in faults[:_FAULTS_SHOWN]:
                self.stdout.write(f"  {fault}")
        self.stdout.write(f"The model was scripted. The figures are in {output}")
        if not result.passed:
            raise CommandError("\n".join(["The fault run failed. The server's log ends:", *result.log_ending]))
