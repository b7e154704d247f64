import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from kb.errors import Invalid
from kb.management.terminal import counted, find_base, printable
from kb.models import Base
from kb.periods import period

FIRST_BASE = "My documents"


class Command(BaseCommand):
    help = "Add files and folders to a base, and wait until they are read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder to search")
        parser.add_argument("--base", help="its name or id; a new name creates it (default: the only base there is)")
        parser.add_argument("--date", help="the documents' own date (default: the one in each heading)")
        parser.add_argument(
            "--date-order", choices=Base.DateOrder.values, help="set whether the base reads 03/04/2024 day first"
        )
        parser.add_argument("--no-wait", action="store_true", help="leave the reading to `factledger serve`")

    def handle(self, *args: Any, **options: Any) -> None:
        from kb.documents.folders import find_files
        from kb.documents.formats import SUFFIXES
        from kb.management.batch import Batch

        try:
            date = period(options["date"]).text if options["date"] else None
        except ValueError as error:
            raise Invalid(str(error), "--date") from None
        files, skipped = find_files(options["paths"])
        for path in skipped:
            self.stdout.write(printable(f"skipped    {path}: not a type that is read"))
        if not files:
            raise Invalid(f"There is no file to add. The types read are {', '.join(SUFFIXES)}.")
        # Before a base is created for them: a base cannot be deleted.
        if not any(os.path.lexists(file.path) for file in files):
            raise Invalid(printable(f"{files[0].path}: No such file or directory."))
        batch = Batch(self._base(options["base"], options["date_order"]), self.stdout, self.stderr)
        batch.add(files, date)
        if options["no_wait"]:
            batch.leave_queued()
        else:
            batch.read()
        tally = ", ".join(f"{count:,} {outcome}" for outcome, count in batch.outcomes.items())
        self.stdout.write(f"{counted(len(files), 'file')}: {tally}.")
        if failed := batch.outcomes["failed"]:
            raise CommandError(f"{counted(failed, 'file')} failed.")

    def _base(self, wanted: str | None, date_order: str | None) -> Base:
        from kb.ledger.bases import create_base

        found = find_base(wanted)
        base = found or create_base(None, wanted or FIRST_BASE)
        self.stdout.write(printable(f"{'Adding to' if found else 'Created'} base {base.id}, {base.name}."))
        if date_order:
            base.date_order = date_order
            base.save(update_fields=["date_order"])
        return base
