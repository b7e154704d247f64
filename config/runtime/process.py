"""A background process that any command on the same home can find and stop."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from config.runtime.locks import Lock


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def python_module(name: str) -> list[str]:
    # -P: a package named `config` in the current folder must not stand in for ours.
    return [sys.executable, "-P", "-m", name]


class Process:
    """It and its forks inherit a lock, which tells that they live: a process id may be reused, or a zombie."""

    def __init__(self, home: Path, name: str, stop_signal: int = signal.SIGTERM, grace_seconds: float = 2) -> None:
        self.name = name
        self._lock = Lock(home / "locks" / name)
        self._stop_signal = stop_signal
        self._grace_seconds = grace_seconds
        self._child: subprocess.Popen[bytes] | None = None

    def is_running(self) -> bool:
        if self._child and self._child.poll() is not None:
            self._end_group(self._child.pid)
        return self._lock.is_held()

    def start(self, command: Sequence[str | Path], **options: Any) -> None:
        self.stop()
        with self._lock.share() as held:
            self._child = subprocess.Popen(
                command,
                pass_fds=[held.fileno()],
                # A terminal's Ctrl-C then misses it, and it can be ended with all that it started.
                start_new_session=True,
                # It signs for itself, in case we are killed this very moment.
                preexec_fn=self._lock.sign,
                **options,
            )

    def stop(self) -> None:
        if not self.is_running() or not self._lock.holder:
            return
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._lock.holder, self._stop_signal)
        wait_until(lambda: not self._lock.is_held(), self._grace_seconds)
        self._end_group(self._lock.holder)
        wait_until(lambda: not self._lock.is_held(), self._grace_seconds)

    def _end_group(self, leader: int) -> None:
        child, self._child = self._child, None
        # macOS answers "not permitted" for a group of zombies.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
        if child:
            child.wait()
            if child.stdin:
                child.stdin.close()
