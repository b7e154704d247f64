"""Commands on one home share its embedded servers: the first starts them, and the last stops them."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from config.runtime.errors import CannotStart
from config.runtime.locks import Lock
from config.runtime.places import cache_folder, create_home, is_root, socket_folder
from config.runtime.process import Process, python_module
from config.runtime.programs import installed_programs
from config.runtime.servers import Postgres, Server, Valkey


class Services:
    def __init__(self, home: Path) -> None:
        create_home(home)
        self._home = home
        self._changes = Lock(home / "locks" / "changes")
        self._users = Lock(home / "locks" / "users")
        self._janitor = Process(home, "janitor")
        self._servers: dict[str, Server] = {"DATABASE_URL": Postgres(home), "REDIS_URL": Valkey(home)}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._changes.in_turn():
            using = self._users.share()
        try:
            self.start_missing()
            yield
        finally:
            using.close()
            with self._changes.in_turn():
                if self._stop_if_unused():
                    self._janitor.stop()

    def start_missing(self, started: Callable[[str], None] = lambda name: None) -> None:
        """Returns once all of them answer. `started` is told of each that it had to start."""
        wanted = [server for variable, server in self._servers.items() if not os.environ.get(variable)]
        with self._changes.in_turn():
            if wanted and not self._janitor.is_running():
                self._start_janitor()
            missing = [server for server in wanted if not server.process.is_running()]
            for server in missing:
                self._start(server)
                started(server.process.name)
            for server in wanted:
                server.wait_until_ready()

    def outlive_users(self) -> None:
        """The janitor's work: stops the servers when their last user was killed before it could."""
        while True:
            time.sleep(0.5)
            with self._changes.in_turn():
                if self._stop_if_unused():
                    # Leaves while it is still our turn, so that a newcomer never counts on a janitor that is done.
                    os._exit(0)

    def _start(self, server: Server) -> None:
        programs = installed_programs(cache_folder())
        try:
            server.start(programs)
        except OSError as error:
            problem = f"Cannot start the embedded {server.process.name} server: {error.strerror}: {error.filename}"
            if is_root() and isinstance(error, PermissionError):
                problem += "\nUnder root it runs as `nobody`. Set FACTLEDGER_CACHE to a folder that anyone can read."
            raise CannotStart(problem) from None

    def _start_janitor(self) -> None:
        # It may outlive us, so it must not keep our output open for whoever reads that to its end.
        with (self._home / "logs" / "janitor.log").open("ab") as log:
            command = [*python_module(__name__), str(self._home)]
            self._janitor.start(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def _stop_if_unused(self) -> bool:
        if self._users.is_held():
            return False
        for server in self._servers.values():
            server.process.stop()
        shutil.rmtree(socket_folder(self._home), ignore_errors=True)
        return True


if __name__ == "__main__":
    Services(Path(sys.argv[1])).outlive_users()
