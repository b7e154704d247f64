"""For work on very many rows."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Rows form no cycles, yet looking for some among them takes a third of the time."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        # Of nested or simultaneous uses, the one that began it ends it.
        if before[0] != _OBJECTS_BETWEEN_COLLECTIONS:
            gc.set_threshold(*before)
