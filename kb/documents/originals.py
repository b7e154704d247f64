"""The files that documents came as."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse

from kb.errors import NotFound
from kb.models import Version


@contextmanager
def kept_last(original: "File[Any] | None") -> Iterator[Callable[[], str]]:
    """Yields a function that names the file. If it was called, the file is stored just before the block commits.

    The storage takes no part in a rollback, and no purge would find a file that no version names.
    """
    if original is None:
        yield str
        return
    names: list[str] = []

    def name() -> str:
        names.append(f"originals/{uuid.uuid4().hex}")
        return names[-1]

    with transaction.atomic():
        yield name
        for each in names:
            _store(each, original)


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
