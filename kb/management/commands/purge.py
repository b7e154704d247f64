import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand
from django.db.models import Q

from kb.errors import Invalid, NotFound, Refused
from kb.ledger.write import Actor
from kb.management.terminal import base_list, counted, find_base, printable
from kb.models import Base, Document
from kb.purge import purge
from kb.purge.extent import extent_of


class Command(BaseCommand):
    help = "Erase a document for good, with the facts and names that only it supported."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("document", help="its key, name or id")
        parser.add_argument("--base", help="its name or id (default: the only base there is)")
        parser.add_argument("--yes", action="store_true", help="do not ask first")

    def handle(self, *args: Any, **options: Any) -> None:
        base = find_base(options["base"])
        if base is None:
            raise NotFound(f"There is no such base.{base_list()}")
        document = _find_document(base, options["document"])
        extent = extent_of(base, document.id)
        self.stdout.write(
            f"A purge of {printable(document.version.name)} (id {document.id}) erases "
            f"{counted(extent.versions, 'version')}, {counted(extent.files, 'file')}, {counted(extent.facts, 'fact')}, "
            f"{counted(extent.names, 'name')} and {counted(extent.decisions, 'decision')}, with all their copies.\n"
            "It cannot be undone, and does not reach into backups."
        )
        if not (options["yes"] or _is_confirmed()):
            raise Refused("Nothing was purged. Answer yes, or give --yes.")
        purge(base, Actor(), document.id)
        if base.purged_files.exists():
            raise Refused("It is purged, but the storage did not remove a file. `factledger serve` tries again.")
        self.stdout.write("Purged.")


def _find_document(base: Base, wanted: str) -> Document:
    """Never a guess: one document's name may be another's key or id."""
    fits = Q(key=wanted) | Q(current__name=wanted)
    if wanted.isdecimal() and wanted.isascii() and len(wanted) < 19:
        fits |= Q(id=wanted)
    found = list(base.documents.filter(fits).select_related("current").defer("current__text").order_by("id"))
    if not found:
        raise NotFound(f"This base has no document {printable(wanted)}.")
    if len(found) > 1:
        listed = "".join(f"\n  {each.id}  {printable(each.key)}" for each in found)
        raise Invalid(f"Several documents fit. Say which, by an id or a key that only one has.{listed}")
    return found[0]


def _is_confirmed() -> bool:
    try:
        return sys.stdin.isatty() and input("Type yes to purge it: ").strip().lower() == "yes"
    except EOFError:
        return False
