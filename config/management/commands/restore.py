from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from config.runtime import database
from config.runtime.backups import restore


class Command(BaseCommand):
    help = "Load an archive that `backup` wrote, into a new home or an empty database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        contents = restore(file)
        database.set_up(is_backed_up=True)
        self.stdout.write(f"Restored the database as of {contents.taken_at}. Original files: {contents.files}.")
