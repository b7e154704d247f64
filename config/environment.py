"""Reads the settings that an operator gives. A value that cannot be meant stops the start, and says why."""

import json
from collections.abc import Collection
from typing import Any

from config.runtime.errors import CannotStart
from kb.variables import variable

_SWITCH = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}


def choice(name: str, options: Collection[str], default: str) -> str:
    if (given := variable(name).lower() or default) not in options:
        raise CannotStart(f"{name} is {variable(name)!r}. It must be one of: {', '.join(options)}.")
    return given


def switch(name: str) -> bool:
    return _SWITCH[choice(name, _SWITCH, "0")]


def number(name: str, default: int, most: int) -> int:
    given = variable(name) or str(default)
    if not (given.isascii() and given.isdecimal() and len(given) < 10 and 1 <= int(given) <= most):
        raise CannotStart(f"{name} is {given!r}. It must be a number from 1 to {most}.")
    return int(given)


def secret_key() -> str:
    if (given := variable("FACTLEDGER_SECRET_KEY")) and len(given) < 50:
        raise CannotStart("FACTLEDGER_SECRET_KEY is too short. Give it 50 random characters or more.")
    return given


def storage() -> dict[str, Any]:
    """An entry of Django's STORAGES. It may hold a key, so it is never quoted."""
    try:
        given = json.loads(
            variable("FACTLEDGER_STORAGE") or '{"BACKEND": "django.core.files.storage.FileSystemStorage"}'
        )
    except ValueError:
        given = None
    if not isinstance(given, dict) or "BACKEND" not in given:
        raise CannotStart('FACTLEDGER_STORAGE must look like {"BACKEND": "a.storage.Class", "OPTIONS": {}}.')
    return given
