"""How one process shares its readers and its requests among bases, so that a large upload starves no other."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from django.conf import settings
from django.db import connection

from kb.reading import leases

# Beyond one reader for each request, for bases that have none.
SPARE_READERS = 4


class Requests:
    """A freed place goes to the base that holds the fewest."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._held: Counter[int] = Counter()
        self._waiting: dict[object, int] = {}

    def take(self, base_id: int) -> None:
        ticket = object()

        def is_its_turn() -> bool:
            first = min(self._waiting, key=lambda one: self._held[self._waiting[one]])
            return first is ticket and self._held.total() < settings.FACTLEDGER_REQUESTS_IN_FLIGHT

        with self._changed:
            self._waiting[ticket] = base_id
            try:
                self._changed.wait_for(is_its_turn)
                self._held[base_id] += 1
            finally:
                del self._waiting[ticket]
                self._changed.notify_all()

    def give_back(self, base_id: int) -> None:
        with self._changed:
            self._held -= Counter([base_id])
            self._changed.notify_all()


class Readers:
    """The next document comes from the base with the fewest being read, and then the one served longest ago."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: Counter[int] = Counter()
        self._served: dict[int, float] = {}

    @contextmanager
    def next_lease(self) -> Iterator[leases.Lease | None]:
        with self._lock:
            if lease := self._take():
                self._held[lease.base_id] += 1
                self._served[lease.base_id] = monotonic()
        try:
            yield lease
        finally:
            if lease:
                with self._lock:
                    self._held -= Counter([lease.base_id])

    def _take(self) -> leases.Lease | None:
        free = settings.FACTLEDGER_REQUESTS_IN_FLIGHT - self._held.total()
        if free <= -SPARE_READERS:
            return None
        bases = (base for base in leases.bases_due() if free > 0 or not self._held[base])
        in_turn = sorted(bases, key=lambda base: (self._held[base], self._served.get(base, 0), base))
        return next(filter(None, (leases.take(base_id=base) for base in in_turn)), None)


requests, readers = Requests(), Readers()
_landings: dict[int, threading.Lock] = {}


@contextmanager
def turn_to_land(base_id: int) -> Iterator[None]:
    """Readers wait here, not for the ledger's lock: there they would fill the pool, and go before a person's write."""
    turn = _landings.setdefault(base_id, threading.Lock())
    if not turn.acquire(blocking=False):
        let_go_of_the_database()
        turn.acquire()
    try:
        yield
    finally:
        turn.release()


def let_go_of_the_database() -> None:
    """Waiting readers must not hold the pool's connections."""
    if not connection.in_atomic_block:
        connection.close()
