"""The environment's variables. One that is blank counts as not set."""

import os


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()
