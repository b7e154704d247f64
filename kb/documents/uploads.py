"""Many uploaded files at once: a bad one does not stop the rest."""

from collections.abc import Iterable
from typing import NamedTuple

from django.core.files.uploadedfile import UploadedFile

from kb.documents.intake import MAX_FILE_BYTES, add_file
from kb.documents.versions import Posted
from kb.errors import Invalid, Refused
from kb.ledger.write import Actor
from kb.models import Base


class Outcome(NamedTuple):
    name: str
    posted: Posted | None = None
    refusal: Refused | None = None


def add_uploads(base: Base, actor: Actor, files: Iterable["UploadedFile[bytes]"], date: str | None) -> list[Outcome]:
    outcomes, taken = [], set()
    for file in files:
        name = file.name or ""
        try:
            if name in taken:
                raise Invalid("It would replace an earlier file of this upload, which has the same name. Rename it.")
            # One byte past the limit is enough for it to be refused.
            outcomes.append(Outcome(name, add_file(base, actor, name, file.read(MAX_FILE_BYTES + 1), date=date)))
            taken.add(name)
        except Refused as refusal:
            outcomes.append(Outcome(name, refusal=refusal))
    return outcomes
