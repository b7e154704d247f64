"""The files that documents came as."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.functions import Now
from django.http import FileResponse

from kb.errors import NotFound
from kb.models import LooseFile, Version

# An upload that has lost its database connection, and so its lock, may still be writing the file.
LOOSE_AGE = timedelta(minutes=5)


@contextmanager
def kept_last(original: "File[Any] | None") -> Iterator[Callable[[], str]]:
    """Yields a function that names the file. If it was called, the file is stored just before the block commits.

    The storage takes no part in a rollback, and no purge would find a file that no version names.
    So the name is committed first, as a loose file's, and stays one unless the block commits.
    """
    if original is None:
        yield str
        return
    loose = LooseFile.objects.create(name=f"originals/{uuid.uuid4().hex}")
    is_wanted = False

    def name() -> str:
        nonlocal is_wanted
        is_wanted = True
        return loose.name

    with transaction.atomic():
        # First, so that the row is locked for as long as the upload lasts.
        LooseFile.objects.filter(name=loose.name).delete()
        yield name
        if is_wanted:
            _store(loose.name, original)


@transaction.atomic
def remove_loose_files() -> None:
    """What failed or killed uploads left. It never lists the storage, which a restored copy may share."""
    for loose in LooseFile.objects.select_for_update(skip_locked=True).filter(since__lt=Now() - LOOSE_AGE):
        default_storage.delete(loose.name)
        loose.delete()


def _store(name: str, original: "File[Any]") -> None:
    try:
        default_storage.save(name, original)
        # Django leaves a local file in the system's cache, where a power cut would lose it.
        with suppress(NotImplementedError), Path(default_storage.path(name)).open("rb") as stored:
            os.fsync(stored.fileno())
    except BaseException:
        default_storage.delete(name)
        raise


def download(version: Version) -> FileResponse:
    """Whatever the file holds, a browser saves it and never runs it in this site's origin."""
    if not version.original or not version.original.storage.exists(version.original.name or ""):
        raise NotFound("No original file is kept for this version.")
    return FileResponse(
        version.original.open("rb"),
        as_attachment=True,
        filename=version.name,
        content_type="application/octet-stream",
        headers={"Content-Security-Policy": "sandbox; default-src 'none'", "X-Content-Type-Options": "nosniff"},
    )
