"""Keeps the web server, the worker and beat running."""

import logging
import subprocess
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn

from config.runtime.address import Address
from config.runtime.errors import CannotStart
from config.runtime.process import Process, python_module, wait_until
from config.runtime.services import Services

logger = logging.getLogger(__name__)

WEB_START_SECONDS = 120
LONGEST_PAUSE_SECONDS = 30
SERVER_PAUSE_SECONDS = 3
ROLES = ("web", "worker", "beat")


class Child:
    def __init__(self, home: Path, role: str, *arguments: str) -> None:
        self.process = Process(home, role)
        self._command = [*python_module("config.runtime.child"), role, *arguments]
        self._started = 0.0
        self._pause = 1.0

    def start(self) -> None:
        self.process.start(self._command, stdin=subprocess.PIPE)
        self._started = time.monotonic()

    def revive(self) -> bool:
        """One that keeps dying is started less and less often, so that its error can be read."""
        age = time.monotonic() - self._started
        if self.process.is_running() or age < self._pause:
            return False
        self._pause = 1 if age > 2 * LONGEST_PAUSE_SECONDS else min(2 * self._pause, LONGEST_PAUSE_SECONDS)
        self.start()
        return True


class Supervisor:
    def __init__(self, home: Path, address: Address, roles: Collection[str] = ROLES) -> None:
        self._address = address
        self._web = Child(home, "web", str(address.ip), str(address.port))
        self._children = [self._web, Child(home, "worker"), Child(home, "beat")]
        self._wanted = [child for child in self._children if child.process.name in roles]

    def start(self) -> None:
        """Returns once pages are served. The web server goes first, so that it has the processor to itself."""
        self.check_port()
        for child in self._wanted:
            child.start()
            if child is self._web:
                wait_until(lambda: not self._web.process.is_running() or self._address.is_serving(), WEB_START_SECONDS)
                if not self._address.is_serving():
                    raise CannotStart("The web server did not start. Its error is above.")

    def check_port(self) -> None:
        if self._web in self._wanted:
            self._address.check_free()

    def watch(self, services: Services) -> NoReturn:
        while True:
            time.sleep(0.5)
            try:
                services.start_missing(_log_revival)
            except CannotStart as error:
                # It may have died at this very moment, or its disk may be full for a while.
                logger.error("%s", error)
                time.sleep(SERVER_PAUSE_SECONDS)
            for child in self._wanted:
                if child.revive():
                    _log_revival(child.process.name)

    def stop(self) -> None:
        """All at once, so that their grace periods do not add up."""
        with ThreadPoolExecutor() as threads:
            list(threads.map(Process.stop, [child.process for child in self._children]))


def _log_revival(name: str) -> None:
    logger.warning("The %s process had stopped, and was started again.", name)
