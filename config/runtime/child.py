"""The program of `serve`'s children: `web HOST PORT`, `worker` or `beat`."""

import os
import signal
import sys
import threading
import warnings
from pathlib import Path

from config import environment

# Each holds a database connection while it serves a request, so there are fewer than the pool allows.
WEB_THREADS = 16


def run_web(host: str, port: str, application: str = "config.wsgi:application") -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    Granian(
        application,
        address=host,
        port=int(port),
        interface=Interfaces.WSGI,
        workers=environment.number("FACTLEDGER_WEB_PROCESSES", 1, most=256),
        blocking_threads=WEB_THREADS,
        log_level=LogLevels.error,
        # Granian imports from this folder first. Its default is the current one.
        working_dir=Path(__file__).parents[2],
    ).serve()


def run_celery(role: str) -> None:
    from celery.exceptions import SecurityWarning

    from config.celery import app

    # It warns of root, whom the whole product supports. Messages are JSON, never pickles.
    warnings.simplefilter("ignore", SecurityWarning)
    # Checks would load every page's code, which the web server has just done.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Only its notes on shutting down go to standard output. Logs and progress go to standard error.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # Workers have nothing to tell one another.
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"] if role == "worker" else []
    app.start(["--quiet", role, *alone])


def _end_with_serve() -> None:
    """Standard input is a pipe from `serve`. It closes however `serve` ends, even by SIGKILL."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_serve, daemon=True).start()
    if sys.argv[1] == "web":
        run_web(*sys.argv[2:])
    else:
        run_celery(sys.argv[1])
