"""The product's processes: starting them, and what they have used. Usage is known on Linux alone."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

from bench.homes import free_port
from config.runtime.address import address_of
from config.runtime.errors import CannotStart
from config.runtime.locks import Lock
from config.runtime.process import Process, python_module, wait_until
from config.runtime.supervisor import WEB_START_SECONDS

FACTLEDGER = [sys.executable, "-P", "-c", "from config.cli import main; main()"]
SERVE = [*FACTLEDGER, "serve", "--port"]
WEB_ALONE = python_module("bench.speed.wsgi")
SERVER = "bench"


@contextmanager
def serving(command: list[str]) -> Iterator[int]:
    """Runs the command with a free port as its last argument, and yields the port."""
    port = free_port()
    server, address = Process(settings.FACTLEDGER_HOME, SERVER, signal.SIGTERM, 5), address_of("127.0.0.1", port)
    server.start([*command, str(port)], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    try:
        wait_until(lambda: not server.is_running() or address.is_serving(), WEB_START_SECONDS)
        if not address.is_serving():
            raise CannotStart("The server did not start. Its error is above.")
        yield port
    finally:
        server.stop()


def _family(pid: int) -> Iterator[Path]:
    folder = Path(f"/proc/{pid}")
    if folder.exists():
        yield folder
        for children in folder.glob("task/*/children"):
            with suppress(OSError):
                for child in children.read_text().split():
                    yield from _family(int(child))


def _of(role: str) -> Iterator[Path]:
    return _family(Lock(settings.FACTLEDGER_HOME / "locks" / role).holder or 0)


def _peak_megabytes(folder: Path) -> int:
    with suppress(OSError, IndexError):
        return int((folder / "status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
    return 0


def peak_megabytes(role: str) -> int | None:
    """Of the largest process in that role, since it started."""
    return max(map(_peak_megabytes, _of(role)), default=None)


def own_peak_megabytes() -> int | None:
    return _peak_megabytes(Path("/proc/self")) or None


def processor_seconds(role: str) -> float:
    """Of the processes in that role, and of those that they have outlived."""
    ticks = 0
    for folder in _of(role):
        with suppress(OSError):
            ticks += sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def run_command(*arguments: str) -> int | None:
    """Returns its peak memory. The system's own figure would include that of the process which started it."""
    peak = 0
    with subprocess.Popen([*FACTLEDGER, *arguments], stdout=subprocess.DEVNULL) as command:
        try:
            while command.poll() is None:
                peak = max(peak, _peak_megabytes(Path(f"/proc/{command.pid}")))
                with suppress(subprocess.TimeoutExpired):
                    command.wait(0.02)
        finally:
            command.kill()
    if command.returncode:
        raise CannotStart(f"`factledger {arguments[0]}` ended with status {command.returncode}.")
    return peak or None
