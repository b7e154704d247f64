"""`serve` in a throw-away home. Only that home's processes are killed, by the ids in its locks."""

import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

import psycopg

from bench.homes import free_port, variables_for
from bench.speed.processes import FACTLEDGER, SERVE, SERVER
from config.runtime.address import address_of
from config.runtime.connections import embedded_address
from config.runtime.locks import Lock
from config.runtime.places import create_home
from config.runtime.process import Process, wait_until
from kb.errors import Refused

PATIENCE_SECONDS = 180


class Site:
    def __init__(self, home: Path, variables: Mapping[str, str]) -> None:
        create_home(home)
        self.log = home / "logs" / "serve.log"
        self.port = free_port()
        self._home = home
        self._variables = variables_for(home) | dict(variables)
        self._serve = Process(home, SERVER, grace_seconds=60)

    def start(self) -> None:
        with self.log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self._serve.start([*SERVE, str(self.port)], env=self._variables, **streams)
        self._wait_until_serving()

    def stop(self) -> None:
        self._serve.stop()

    def kill(self, name: str) -> None:
        """Returns once another process has taken its place. Only `serve` itself is started again from here."""
        lock = Lock(self._home / "locks" / name)
        if not (wait_until(lock.is_held, PATIENCE_SECONDS) and (killed := lock.holder)):
            raise Refused(f"The {name} process was not running.")
        os.killpg(killed, signal.SIGKILL)
        if name == "serve":
            self.start()
        wait_until(lambda: lock.holder != killed or not self._serve.is_running(), PATIENCE_SECONDS)
        if lock.holder == killed:
            raise Refused(f"The {name} process was not started again.")
        self._wait_until_serving()

    def command(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*FACTLEDGER, *arguments], env=self._variables, capture_output=True, text=True)

    def failed_jobs(self) -> list[str]:
        """A job that gave up counts as idle, so the API's status would not tell."""
        with psycopg.connect(**embedded_address(self._home)) as connection:
            found = connection.execute("SELECT kind, error FROM kb_jobstate WHERE error <> ''")
            return [f"The job {kind} gave up: {error}" for kind, error in found]

    def _wait_until_serving(self) -> None:
        address = address_of("127.0.0.1", self.port)
        if not wait_until(lambda: not self._serve.is_running() or address.is_serving(), PATIENCE_SECONDS):
            raise Refused(f"`serve` did not answer within {PATIENCE_SECONDS} s.")
        if not self._serve.is_running():
            raise Refused("`serve` ended.")
