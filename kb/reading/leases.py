"""Which readings are due, and the lease that lets one worker at a time change a reading."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Now

from kb.llm.usage import bases_over_budget
from kb.models import Base, Reading
from kb.models.spelled import spelled_once

LEASE_SECONDS: float = settings.FACTLEDGER_LEASE_SECONDS
BUDGET_NOTE = "Waiting for the daily token budget to be renewed or raised"


class Lost(Exception):
    """The lease ran out, and another worker has the reading."""


def wanted() -> QuerySet[Reading]:
    """The unfinished readings of current versions. A deleted or superseded one rests until it is restored."""
    return Reading.objects.filter(
        state__in=[Reading.State.QUEUED, Reading.State.READING],
        version__counts=True,
        version__document__current=F("version"),
    )


def due() -> QuerySet[Reading]:
    """Over budget, a reading is still taken once: it may need no model, and it must say why it waits."""
    return wanted().filter(due_at__lte=Now()).exclude(note=BUDGET_NOTE, base__in=bases_over_budget())


@spelled_once
def bases_due() -> QuerySet[Base, int]:
    return Base.objects.filter(Exists(due().filter(base=OuterRef("pk")))).values_list("id", flat=True)


@spelled_once
def _next_due(reading_id: int | None, base_id: int | None) -> QuerySet[Reading]:
    readings = due().filter(id=reading_id) if reading_id else due().filter(base=base_id)
    return readings.select_for_update(of=["self"], skip_locked=True, no_key=True).order_by("due_at", "id")[:1]


@transaction.atomic
def requeue_lapsed() -> None:
    """So that a reading whose worker died does not look under way while it waits for its turn."""
    lapsed = Reading.objects.filter(state=Reading.State.READING, due_at__lte=Now())
    # A long write holds its reading's row, and so keeps its lease from being renewed. No sweep may wait behind it.
    free = lapsed.select_for_update(skip_locked=True, no_key=True).values("id")
    Reading.objects.filter(id__in=free).update(state=Reading.State.QUEUED, lease=None, note="")


def _after(seconds: float) -> Any:
    return Now() + timedelta(seconds=seconds)


@dataclass(frozen=True)
class Lease:
    reading_id: int
    base_id: int
    token: uuid.UUID
    attempt: int

    def _row(self) -> QuerySet[Reading]:
        return Reading.objects.filter(id=self.reading_id, lease=self.token)

    def update(self, **fields: Any) -> None:
        """Inside a transaction, this also keeps the reading from being taken until it commits."""
        if not self._row().update(**fields):
            raise Lost

    def release(self, state: Reading.State, wait: float = 0, **fields: Any) -> None:
        self.update(**{"note": "", **fields}, state=state, lease=None, due_at=_after(wait))

    @contextmanager
    def renewed(self) -> Iterator[None]:
        """A thread renews it, so the lease is short however long one request takes."""
        over = threading.Event()

        def renew() -> None:
            while not over.wait(LEASE_SECONDS / 4):
                with suppress(Error):
                    self._row().update(due_at=_after(LEASE_SECONDS))
                connection.close()

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            over.set()
            renewer.join()


def take(reading_id: int | None = None, base_id: int | None = None) -> Lease | None:
    """Leases that reading if it is due, or the one of that base that has been due longest."""
    with transaction.atomic():
        found = next(iter(_next_due(reading_id, base_id)), None)
        if found is None:
            return None
        lease = Lease(found.id, found.base_id, uuid.uuid4(), found.attempts + 1)
        Reading.objects.filter(id=found.id).update(
            state=Reading.State.READING,
            lease=lease.token,
            attempts=lease.attempt,
            due_at=_after(LEASE_SECONDS),
            note="",
        )
    return lease
