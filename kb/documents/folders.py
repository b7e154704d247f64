"""Files on the server's own disk, as documents."""

import os
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from kb.documents.formats import SUFFIXES, suffix_of
from kb.documents.limits import check_size
from kb.errors import Invalid
from kb.inputs import MAX_NAME

# Hidden files, and the locks that Office leaves beside an open document.
_IGNORED = (".", "~$")


class LocalFile(NamedTuple):
    path: Path
    name: str

    @property
    def key(self) -> str:
        """Its full path, so that namesakes stay apart. It is hashed to keep the server's folders from members."""
        return f"file:{sha256(os.fsencode(os.path.realpath(self.path))).hexdigest()[:32]}"

    def read(self) -> bytes:
        try:
            if self.path.is_dir():
                next(self.path.iterdir(), None)
            check_size(self.path.stat().st_size)
            if not self.path.is_file():
                raise Invalid("It is not an ordinary file.")
            return self.path.read_bytes()
        except OSError as error:
            raise Invalid(f"{error.strerror}.") from None


class Found(NamedTuple):
    files: list[LocalFile]
    # In a folder, and of a type that is not read.
    skipped: list[Path]


def find_files(paths: Iterable[Path]) -> Found:
    """Each file once. What cannot be opened is listed too: reading it says why."""
    files: dict[str, LocalFile] = {}
    skipped = []
    for given in paths:
        is_folder = os.path.isdir(given)  # noqa: PTH112 - Path.is_dir raises where access is denied
        for path, failed in _walk(given) if is_folder else [(given, False)]:
            if is_folder and not failed and suffix_of(path.name) not in SUFFIXES:
                skipped.append(path)
                continue
            name = path.relative_to(given).as_posix() if is_folder else path.name
            file = LocalFile(path, os.fsencode(name).decode(errors="replace")[-MAX_NAME:])
            files.setdefault(file.key, file)
    return Found(list(files.values()), skipped)


def _walk(top: Path) -> Iterator[tuple[Path, bool]]:
    """The files under it, then the folders that could not be listed."""
    failures: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=failures.append):
        folders[:] = sorted(name for name in folders if not name.startswith(_IGNORED))
        yield from ((Path(folder, name), False) for name in sorted(names) if not name.startswith(_IGNORED))
    yield from ((Path(failure.filename), True) for failure in failures)
