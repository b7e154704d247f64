from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import connection

from config.runtime.backups import back_up
from kb.errors import Invalid
from kb.management.terminal import printable
from kb.models import Version


class Command(BaseCommand):
    help = "Write the database and the original files into one archive. `serve` may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the archive to create, such as factledger.tar")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        # A scheduled backup with the wrong variables must not succeed with an empty archive.
        if Version._meta.db_table not in connection.introspection.table_names():
            raise Invalid("There is nothing to back up: this database is new. Check FACTLEDGER_HOME and DATABASE_URL.")
        contents = back_up(file)
        for name in contents.missing:
            self.stderr.write(f"The storage has lost {printable(name)}. Its text and facts are in the archive.")
        self.stdout.write(f"Wrote {file}: the database as of {contents.taken_at}. Original files: {contents.files}.")
