import os
import shlex
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import connection

from config.runtime.address import Address, address_of
from config.runtime.database import ADMIN, first_password
from config.runtime.errors import CannotStart
from config.runtime.locks import Lock
from config.runtime.places import create_home
from config.runtime.session import connected
from config.runtime.supervisor import ROLES, Supervisor


class Command(BaseCommand):
    help = "Run Factledger until Ctrl-C: its database, broker, web server, worker and scheduler."
    requires_system_checks = []
    suppressed_base_arguments = {"--settings", "--pythonpath", "--verbosity", "--no-color", "--force-color"}

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="The port to listen on (default: 8000).")
        parser.add_argument(
            "--host", default="127.0.0.1", help="The address to listen on (default: 127.0.0.1, this machine only)."
        )
        parser.add_argument(
            "--only", nargs="+", choices=ROLES, default=ROLES, help="The roles that this machine runs (default: all)."
        )

    def handle(self, *args: Any, host: str, port: int, only: list[str], **options: Any) -> None:
        address = address_of(host, port)
        home = settings.FACTLEDGER_HOME
        create_home(home)
        serving = Lock(home / "locks" / "serve")
        if not serving.try_to_take():
            raise CannotStart(
                f"Factledger is already serving {home} (process {serving.holder}). "
                "Stop that one, or set FACTLEDGER_HOME to another folder."
            )
        serving.sign()
        _interrupt_once_on_signals()
        with suppress(KeyboardInterrupt):
            self._serve(address, only)
        self._say("Factledger has stopped.")

    def prepare(self) -> str:
        """Runs before the web server starts. Returns the path of the first page to open."""
        return "/"

    def _serve(self, address: Address, roles: list[str]) -> None:
        supervisor = Supervisor(settings.FACTLEDGER_HOME, address, roles)
        # Whatever a killed `serve` left may still hold the port.
        supervisor.stop()
        supervisor.check_port()
        _allow_host(address)
        with connected() as services:
            path = self.prepare()
            self._say(f"State is kept in {settings.FACTLEDGER_HOME}")
            if "web" in roles:
                self._show_sign_in()
            connection.close()
            try:
                supervisor.start()
                where = f"at {address.url}{path}" if "web" in roles else f"as {' and '.join(roles)}"
                self._say(f"Factledger is ready {where} (Ctrl-C stops it)")
                supervisor.watch(services)
            finally:
                supervisor.stop()

    def _show_sign_in(self) -> None:
        if password := first_password():
            self._say(f"\n  User:     {ADMIN}\n  Password: {password}\n")
            self._say("The password is shown only this once.")
        self._say(f"To set a new password: {shlex.quote(sys.argv[0])} changepassword {ADMIN}")

    def _say(self, line: str) -> None:
        # Output may go to a file that someone is watching, or to a terminal that has just been closed.
        with suppress(OSError):
            self.stdout.write(line + "\n")
            self.stdout.flush()


def _allow_host(address: Address) -> None:
    """The web server reads this. On every address, we cannot know by which names we will be reached."""
    named = os.environ.get("FACTLEDGER_ALLOWED_HOSTS")
    others = named or ("*" if address.ip.is_unspecified else "")
    os.environ["FACTLEDGER_ALLOWED_HOSTS"] = f"{address.host},{others}"


def _interrupt_once_on_signals() -> None:
    """A second Ctrl-C must not cut the shutdown short."""
    interrupted = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        signal.signal(signal.SIGHUP, interrupt)
