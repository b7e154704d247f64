"""File locks. The kernel frees them when their holder dies, so none is ever stale."""

import fcntl
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path


class Lock:
    def __init__(self, path: Path) -> None:
        self._path = path
        # Kept open, so that servers can still be stopped after their home was deleted.
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        weakref.finalize(self, os.close, self._descriptor)

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """Waits until no other process is inside."""
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(self._descriptor, fcntl.LOCK_UN)

    def share(self) -> FileIO:
        """The lock is held until every process that has this file has closed it."""
        file = FileIO(self._path)
        fcntl.flock(file, fcntl.LOCK_SH)
        return file

    def try_to_take(self) -> bool:
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)

    def is_held(self) -> bool:
        taken = self.try_to_take()
        self.release()
        return not taken

    @property
    def holder(self) -> int:
        """The id of the process that signed last, or 0."""
        return int(os.pread(self._descriptor, 20, 0) or 0)

    def sign(self) -> None:
        os.pwrite(self._descriptor, b"%20d" % os.getpid(), 0)
