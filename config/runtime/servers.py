"""The embedded PostgreSQL and Valkey. Both listen only on Unix sockets, in a private folder."""

import os
import pwd
import shutil
import signal
import socket
import stat
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from config.runtime.errors import CannotStart
from config.runtime.places import is_root, socket_folder
from config.runtime.process import Process, wait_until

DATABASE_USER = "factledger"
DATABASE_PORT = 5432
START_SECONDS = 600  # Recovery after a crash can take long. A server that fails is noticed at once.


def valkey_socket(home: Path) -> Path:
    return socket_folder(home) / "valkey.sock"


class Server(ABC):
    def __init__(self, home: Path, process: Process) -> None:
        self.home = home
        self.process = process
        self._log = home / "logs" / f"{process.name}.log"

    @abstractmethod
    def start(self, programs: Path) -> None: ...

    @abstractmethod
    def is_ready(self) -> bool: ...

    def wait_until_ready(self) -> None:
        wait_until(lambda: not self.process.is_running() or self.is_ready(), START_SECONDS)
        if not (self.process.is_running() and self.is_ready()):
            raise self._failure()

    def _launch(self, command: list[str | Path], folder: Path) -> None:
        with self._log.open("ab") as log:
            self.process.start(command, stdout=log, **_unprivileged(folder))

    def _failure(self) -> CannotStart:
        ending = "\n".join(self._log.read_text(errors="replace").splitlines()[-5:])
        return CannotStart(f"The embedded {self.process.name} server did not start. {self._log} ends:\n{ending}")


class Postgres(Server):
    def __init__(self, home: Path) -> None:
        # SIGINT is the "fast" shutdown: it does not wait for clients to leave.
        super().__init__(home, Process(home, "postgres", signal.SIGINT, grace_seconds=60))
        self._data = home / "postgres"

    def start(self, programs: Path) -> None:
        sockets = _private_folder(socket_folder(self.home))
        if not self._data.exists():
            self._create_cluster(programs)
        # Our own lock shows that no server lives. PostgreSQL would be misled by a reused process id.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        (sockets / f".s.PGSQL.{DATABASE_PORT}.lock").unlink(missing_ok=True)
        options = ["-D", _as_seen_from_inside(self._data), "-k", str(sockets), "-p", str(DATABASE_PORT)]
        # Room for the vectors of 100,000 facts and their index. Memory is taken only as it fills.
        options.append("--shared_buffers=512MB")
        # A restore takes many times as long once a vector index that it builds outgrows this.
        options.append("--maintenance_work_mem=256MB")
        # A failed statement holds documents' text, which no purge could take out of the log.
        options += ["--log_min_error_statement=panic", "--log_error_verbosity=terse"]
        self._launch([programs / "postgres", *options, "--listen_addresses="], self._data)

    def is_ready(self) -> bool:
        try:
            return (self._data / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
        except FileNotFoundError:
            return False

    def _create_cluster(self, programs: Path) -> None:
        for abandoned in self.home.glob("postgres.new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = _private_folder(self.home / f"postgres.new-{os.getpid()}")
        options = ["-D", _as_seen_from_inside(draft), "-U", DATABASE_USER, "--auth=trust", "--no-instructions"]
        locale = ["-E", "UTF8", "--locale-provider=builtin", "--locale=C", "--builtin-locale=C.UTF-8"]
        with self._log.open("ab") as log:
            if subprocess.call([programs / "initdb", *options, *locale], stdout=log, **_unprivileged(draft)):
                raise self._failure()
        draft.rename(self._data)


class Valkey(Server):
    def __init__(self, home: Path) -> None:
        super().__init__(home, Process(home, "valkey"))

    def start(self, programs: Path) -> None:
        sockets = _private_folder(socket_folder(self.home))
        # It saves nothing: work is recorded in PostgreSQL.
        options = ["--port", "0", "--unixsocket", str(valkey_socket(self.home)), "--save", ""]
        self._launch([programs / "valkey-server", *options], sockets)

    def is_ready(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(valkey_socket(self.home))) == 0


def _owner() -> tuple[int, int]:
    """PostgreSQL refuses to run as root."""
    if is_root():
        nobody = pwd.getpwnam("nobody")
        return nobody.pw_uid, nobody.pw_gid
    return os.geteuid(), os.getegid()


def _unprivileged(folder: Path) -> dict[str, Any]:
    """Popen's options. The servers get none of our environment, with its keys and PG* variables."""
    user, group = _owner()
    account = {"user": user, "group": group, "extra_groups": []} if is_root() else {}
    environment = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}
    return {"cwd": folder, "env": environment, "stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT, **account}


def _as_seen_from_inside(folder: Path) -> str:
    """The server enters its folder before it gives up root, and may be unable to walk there again."""
    return "/proc/self/cwd" if is_root() and sys.platform == "linux" else str(folder)


def _private_folder(folder: Path) -> Path:
    user, group = _owner()
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid not in (user, os.geteuid()):
        raise CannotStart(f"{folder} is in the way: it is not a folder of this user's. Remove it.")
    os.chown(folder, user, group, follow_symlinks=False)
    folder.chmod(0o700)
    return folder
