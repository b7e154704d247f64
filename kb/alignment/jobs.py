"""Runs a base's alignment. What is due follows from PostgreSQL, so any of these may be called twice, or anywhere."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Literal

from django.db import InterfaceError, OperationalError
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Now
from typing_extensions import TypedDict

from kb.alignment.glosses import gloss_steps, to_gloss
from kb.alignment.inquiries import binding_steps, implication_steps, to_bind, to_propose_for
from kb.errors import Changed, Refused
from kb.ledger.sql import rows
from kb.llm.client import Model
from kb.llm.errors import BadReply, OverBudget, Unavailable
from kb.llm.usage import require_budget
from kb.models import Alignment, Base, Signature
from kb.reading import jobs as reading
from kb.reading import leases

# After giving up, it waits this long and for a new write, unless a person retries it.
REST_SECONDS = 3600
_BUDGET_SECONDS = 60
_POLL_SECONDS = 0.25
_LOCK = "hashtext('alignment'), (%s %% 2147483647)::int"

log = logging.getLogger(__name__)


class JobView(TypedDict):
    status: Literal["idle", "working", "failed"]
    note: str
    error: str


def _unchecked() -> QuerySet[Base]:
    """Written to since the job last ran. A base whose statements have no phrase is never among them."""
    bases = Base.objects.filter(Exists(Signature.objects.filter(base=OuterRef("pk"))))
    resting = Alignment.objects.filter(due_at__gt=Now()).exclude(error="")
    return bases.exclude(alignment__checked=F("head")).exclude(alignment__in=resting)


def due() -> QuerySet[Base]:
    """It lets a base's documents be read first, so that their signatures share batches."""
    being_read = Exists(leases.wanted().filter(base=OuterRef("pk")))
    return _unchecked().exclude(alignment__due_at__gt=Now()).exclude(being_read)


def is_idle(base: Base) -> bool:
    found = _unchecked().filter(id=base.id).first()
    return not (found and _has_work(found))


def _has_work(base: Base) -> bool:
    return to_bind(base).exists() or to_propose_for(base).exists() or any(to_gloss(base))


def describe_job(base: Base) -> JobView:
    job = Alignment.objects.filter(base=base).first() or Alignment()
    if not is_idle(base):
        return {"status": "working", "note": job.note, "error": ""}
    if job.error and _has_work(base):
        return {"status": "failed", "note": "", "error": job.error}
    return {"status": "idle", "note": "", "error": ""}


def run(base_id: int) -> bool:
    """Makes one attempt at all that is due. False when nothing was, or another process is at it."""
    with _alone(base_id) as is_alone:
        if not (is_alone and due().filter(id=base_id).exists()):
            return False
        job = Alignment.objects.get_or_create(base_id=base_id)[0]
        _save(job, attempts=job.attempts + 1, error="")
        _attempt(job)
    return True


def finish(base: Base) -> None:
    """Does the work here, or watches whoever does, until it is done, has failed or waits for the budget."""
    while not is_idle(base):
        if not run(base.id):
            time.sleep(_POLL_SECONDS)
        elif Alignment.objects.filter(base=base, note=leases.BUDGET_NOTE).exists():
            return


def retry(base: Base) -> None:
    if not Alignment.objects.filter(base=base).exclude(error="").update(error="", checked=None, due_at=Now()):
        raise Changed("Only an alignment that failed can be retried.")


@contextmanager
def _alone(base_id: int) -> Iterator[bool]:
    """The lock goes with its connection, so a killed worker leaves none behind."""
    ((is_held,),) = rows(f"SELECT pg_try_advisory_lock({_LOCK})", [base_id])
    try:
        yield is_held
    finally:
        if is_held:
            rows(f"SELECT pg_advisory_unlock({_LOCK})", [base_id])


def _attempt(job: Alignment) -> None:
    try:
        if job.attempts > reading.MOST_ATTEMPTS:
            _fail(job, f"The process running it stopped {reading.MOST_ATTEMPTS} times.")
        else:
            _work(job)
    except OverBudget:
        _save(job, attempts=0, note=leases.BUDGET_NOTE, due_at=_after(_BUDGET_SECONDS))
    except (Unavailable, BadReply) as error:
        if job.attempts > len(reading.RETRY_WAITS):
            _fail(job, str(error))
        else:
            wait = max(getattr(error, "wait", 0), reading.RETRY_WAITS[max(job.attempts - 1, 0)])
            _save(job, note=f"Waiting to try again. {error}", due_at=_after(wait))
    except Refused as error:
        _fail(job, str(error))
    except (OperationalError, InterfaceError):
        # With the database gone nothing can be recorded. The sweep finds the base again.
        raise
    except Exception as error:
        log.exception("The alignment of base %d met a fault in Factledger.", job.base_id)
        _fail(job, f"A fault in Factledger ({type(error).__name__}). The server's log has the details.")


def _work(job: Alignment) -> None:
    """Its own writes, and items that the model left out, bring another round."""
    is_done = False
    while not is_done:
        base, is_done = Base.objects.get(id=job.base_id), True
        model = Model(base, report=lambda activity: _save(job, note=activity))
        fault = None
        for steps in (binding_steps, gloss_steps, implication_steps):
            for step in steps(base, model.is_local):
                require_budget(base)
                is_done = False
                try:
                    step(model)
                    _save(job, attempts=0, note="")
                except BadReply as error:
                    # One batch that confuses the model must not hold up the others.
                    fault = error
        if fault:
            raise fault
    _save(job, checked=base.head, attempts=0, note="")


def _fail(job: Alignment, cause: str) -> None:
    head = Base.objects.values_list("head", flat=True).get(id=job.base_id)
    _save(job, error=cause, note="", attempts=0, checked=head, due_at=_after(REST_SECONDS))
    log.warning("The alignment of base %d failed. %s", job.base_id, cause)


def _after(seconds: float) -> Any:
    return Now() + timedelta(seconds=seconds)


def _save(job: Alignment, **fields: Any) -> None:
    vars(job).update(fields)
    job.save(update_fields=fields)
