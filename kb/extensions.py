"""What the apps above `kb` add to it, since it cannot import them. They register it in `ready()`."""

from collections import defaultdict
from functools import cache
from typing import Any

from django.utils.module_loading import import_string

_paths: dict[str, list[str]] = defaultdict(list)


def register(hook: str, *paths: str) -> None:
    """By dotted path, so that a command loads only what it uses."""
    _paths[hook] += [path for path in paths if path not in _paths[hook]]
    registered.cache_clear()


@cache
def registered(hook: str) -> tuple[Any, ...]:
    return tuple(import_string(path) for path in _paths[hook])
