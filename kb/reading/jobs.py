"""Runs readings. PostgreSQL records the work, so any of these may be called twice, or from any process."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from filelock import FileLock, Timeout

from kb.documents.versions import send_for_reading
from kb.errors import Changed, Refused
from kb.llm.config import is_local
from kb.llm.errors import OverBudget, Unavailable
from kb.models import Base, Document, Reading
from kb.reading import leases
from kb.reading.sharing import readers

State = Reading.State

# Seconds before each new attempt at an endpoint that is busy, silent or out of reach. Then the reading fails.
RETRY_WAITS = (5, 15, 45)
# A document that kills its worker must not do so for ever.
MOST_ATTEMPTS = 6
_POLL_SECONDS = 0.25

log = logging.getLogger(__name__)


def read(reading_id: int | None = None, *, wait: bool = True, changed: Callable[[], None] = lambda: None) -> bool:
    """Makes one attempt at that reading if it is due, or with no id at the next one due. False when none was made.

    The local model reads one document at a time: `wait` says whether to wait for its turn.
    """
    with _turn(wait) as has_turn:
        if not has_turn:
            return False
        with nullcontext(leases.take(reading_id)) if reading_id else readers.next_lease() as lease:
            if lease:
                with suppress(leases.Lost), lease.renewed():
                    _attempt(lease, changed)
    return bool(lease)


def finish(reading_id: int, show: Callable[[Reading], None] = lambda reading: None) -> Reading:
    """Reads it here, or watches whoever does, and calls `show` as it goes.

    Returns once it is done or has failed, or rests: it waits for the budget, or was deleted or superseded.
    """

    def shown() -> Reading:
        reading = Reading.objects.get(id=reading_id)
        show(reading)
        return reading

    def changed() -> None:
        shown()

    while True:
        attempted = read(reading_id, wait=False, changed=changed)
        is_wanted = leases.wanted().filter(id=reading_id).exists()
        reading = shown()
        if not is_wanted or reading.note == leases.BUDGET_NOTE:
            return reading
        if not attempted:
            time.sleep(_POLL_SECONDS)


def retry(document: Document) -> Reading:
    """Queues a failed document again. The chunks that were read are kept."""
    reading = Reading.objects.filter(version__document=document)
    if not _queue_again(reading):
        raise Changed("Only a document whose reading failed can be retried.")
    queued = reading.get(version__document__current=F("version"))
    send_for_reading()
    return queued


def retry_all(base: Base) -> int:
    """For a fault that they shared, such as a wrong key. The sweep starts them. Returns how many."""
    return _queue_again(Reading.objects.filter(base=base))


def _queue_again(readings: QuerySet[Reading]) -> int:
    failed = readings.filter(state=State.FAILED, version__counts=True, version__document__current=F("version"))
    # The state is tested again on the row itself, so that two retries at once queue it once.
    return Reading.objects.filter(id__in=failed, state=State.FAILED).update(
        state=State.QUEUED, error="", attempts=0, retries=0, due_at=Now()
    )


def is_idle(base: Base) -> bool:
    return not leases.wanted().filter(base=base).exists()


@contextmanager
def _turn(wait: bool) -> Iterator[bool]:
    """Two documents at once would keep pushing each other's prefix out of the local model's cache."""
    if not is_local():
        yield True
        return
    lock = FileLock(settings.FACTLEDGER_HOME / "locks" / "reading")
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def _attempt(lease: leases.Lease, changed: Callable[[], None]) -> None:
    # The web server imports this module and never reads.
    from kb.reading.versions import SetAside, read_version

    if lease.attempt > MOST_ATTEMPTS:
        _fail(lease, f"The process reading it stopped {MOST_ATTEMPTS} times. It may have run out of memory.")
        return
    try:
        read_version(lease, changed)
    except SetAside:
        lease.release(State.QUEUED, attempts=0)
    except OverBudget:
        lease.release(State.QUEUED, attempts=0, note=leases.BUDGET_NOTE)
    except Unavailable as error:
        _postpone(lease, error)
    except Refused as error:
        _fail(lease, str(error))
    except (leases.Lost, OperationalError, InterfaceError):
        # With the database gone nothing can be recorded. The lease runs out, and the sweep finds the reading.
        raise
    except Exception as error:
        # This raises Lost if a purge has taken the reading away, which is no fault.
        lease.update(note="")
        log.exception("Reading %d met a fault in Factledger.", lease.reading_id)
        _fail(lease, f"A fault in Factledger ({type(error).__name__}). The server's log has the details.")
    except BaseException:
        lease.release(State.QUEUED, attempts=0)
        raise


def _postpone(lease: leases.Lease, error: Unavailable) -> None:
    retries = Reading.objects.filter(id=lease.reading_id).values_list("retries", flat=True).first() or 0
    if retries >= len(RETRY_WAITS):
        _fail(lease, str(error))
    else:
        wait = max(error.wait, RETRY_WAITS[retries])
        lease.release(State.QUEUED, wait, attempts=0, retries=retries + 1, note=f"Waiting to try again. {error}")


def _fail(lease: leases.Lease, cause: str) -> None:
    lease.release(State.FAILED, error=cause)
    log.warning("Reading %d failed. %s", lease.reading_id, cause)
