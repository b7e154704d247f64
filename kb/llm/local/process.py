"""One local model server for each home, started by whichever process needs it first."""

import atexit
import fcntl
import json
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from ctypes.util import find_library
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO

from filelock import FileLock

from kb.llm.errors import ModelError
from kb.llm.local.weights import Report, model_file

_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("server.py"))]
_children: list[subprocess.Popen[str]] = []


@dataclass(frozen=True)
class Server:
    name: str
    url: str
    key: str = field(repr=False)


def running_server(home: Path, cache: Path, name: str, report: Report) -> Server:
    """Cheap enough to ask before every request, so that no text goes to a port that the server has left."""
    folder = home / "model"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    server = _find(folder)
    if server is None:
        file = model_file(cache, name, report)
        report("Starting the local model")
        with FileLock(folder / "start.lock"):
            server = _find(folder) or _start(folder, file, name, _environment(cache))
        report("")
    if server.name != name:
        raise ModelError(
            f"This home's local model is already running as {server.name or 'the default model'}. "
            "Give every command the same FACTLEDGER_LOCAL_MODEL, or stop the one that started it."
        )
    return server


@atexit.register
def stop() -> None:
    """Ends the server if this process started it."""
    while _children:
        child = _children.pop()
        child.kill()
        child.communicate()


def _find(folder: Path) -> Server | None:
    """The server holds a lock on its record for as long as it lives, so a stale record is never believed."""
    with suppress(FileNotFoundError), (folder / "server.json").open() as record:
        try:
            fcntl.flock(record, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return Server(**json.load(record))
    return None


def _start(folder: Path, file: Path, name: str, environment: dict[str, str]) -> Server:
    stop()
    key, log, unfinished = secrets.token_urlsafe(32), folder / "server.log", folder / "server.starting"
    unfinished.unlink(missing_ok=True)
    with unfinished.open("w") as record, log.open("w") as errors:
        fcntl.flock(record, fcntl.LOCK_EX)
        address = _spawn(file, key, environment, record, errors)
        if not address:
            stop()
            raise ModelError(f"The local model {file} did not start: {_cause(log)}. More is in {log}.")
        server = Server(name, f"{address}/v1", key)
        json.dump(asdict(server), record)
    unfinished.replace(folder / "server.json")
    return server


def _spawn(file: Path, key: str, environment: dict[str, str], record: IO[str], errors: IO[str]) -> str:
    child = subprocess.Popen(
        _COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        pass_fds=[record.fileno()],
        env=environment,
        text=True,
    )
    _children.append(child)
    assert child.stdin and child.stdout
    print(json.dumps({"file": str(file), "key": key}), file=child.stdin, flush=True)
    return child.stdout.readline().strip()


def _environment(cache: Path) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
    # xllamacpp needs the system's OpenMP library, which slim images lack. The embedded servers bring one.
    if not find_library("gomp") and (library := next(cache.glob("*/lib/libgomp.so.1"), None)):
        inherited.setdefault("LD_PRELOAD", str(library))
    # By default OpenMP's threads spin so long for one another that any other busy process slows them severalfold.
    return {"GOMP_SPINCOUNT": "3000", **inherited}


def _cause(log: Path) -> str:
    """llama.cpp gives the cause first, and a Python traceback last."""
    lines = log.read_text(errors="replace").strip().splitlines()
    if not lines:
        return "it was killed, perhaps for lack of memory"
    return lines[-1] if lines[0].startswith("Traceback") else lines[0].split(" E ", 1)[-1]
