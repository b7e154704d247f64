"""Reads a file in a process of its own, with little memory and time: a small file can make a parser use gigabytes."""

import pickle
import resource
import subprocess
import sys
from contextlib import suppress

from kb.documents import limits
from kb.documents.blocks import Block
from kb.documents.formats import read_here
from kb.errors import Invalid, Refused


def read_apart(suffix: str, data: bytes) -> list[Block]:
    command = [sys.executable, "-P", "-m", __name__, suffix, str(limits.MAX_MEMORY_BYTES), str(limits.MAX_SECONDS)]
    done = subprocess.run(command, input=data, capture_output=True)
    if done.returncode:
        raise Invalid(limits.TOO_HEAVY)
    outcome: list[Block] | str = pickle.loads(done.stdout)
    if isinstance(outcome, str):
        raise Invalid(outcome)
    return outcome


def _main(suffix: str, memory: str, seconds: str) -> None:
    for kind, most in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_CORE, 0)):
        # The system may have set a lower limit already.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (int(most), int(most)))
    outcome: list[Block] | str
    try:
        outcome = read_here(suffix, sys.stdin.buffer.read())
    except Refused as refusal:
        # The XML parser reports a lack of memory as bad syntax.
        is_in_doubt = refusal.__cause__ and suffix != ".pdf"
        outcome = f"{refusal} Or it needs more memory than one file may use." if is_in_doubt else str(refusal)
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
