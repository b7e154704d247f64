"""Removes purged originals. They are listed in the purge's transaction, so that a crash after it leaves none behind."""

from collections.abc import Iterator
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from kb.errors import Refused
from kb.jobs import Job, Step
from kb.llm.client import Model
from kb.models import Base, PurgedFile, Version
from kb.purge.erasure import Erasure


def set_aside(erasure: Erasure) -> None:
    names = Version.objects.filter(id__in=erasure.plan.versions).exclude(original="").values_list("original", flat=True)
    PurgedFile.objects.bulk_create(PurgedFile(base=erasure.base, name=name) for name in names)

    def at_once() -> None:
        # The job tries again, and shows the fault.
        with suppress(Refused):
            remove_files(erasure.base)

    transaction.on_commit(at_once, robust=True)


def remove_files(base: Base) -> None:
    for purged in base.purged_files.all():
        # A crash may have come after the removal, and a new upload taken the name since.
        if not Version.objects.filter(original=purged.name).exists():
            try:
                default_storage.delete(purged.name)
            except Exception as error:
                # Its own message would name the file.
                raise Refused(f"The storage did not remove a purged file ({type(error).__name__}).") from None
        purged.delete()


class RemovingFiles(Job):
    kind = "purging"
    title = _("Removing purged files")
    waits_for_reading = False
    spends_tokens = False

    def has_work(self, base: Base) -> bool:
        return base.purged_files.exists()

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        if self.has_work(base):
            yield lambda model: remove_files(base)


removing_files = RemovingFiles()
