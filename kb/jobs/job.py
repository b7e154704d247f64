"""Runs a base's jobs. What is due follows from PostgreSQL, so any of these may be called twice, or anywhere."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, ClassVar, Literal

from django.db import InterfaceError, OperationalError
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now
from django_stubs_ext import StrOrPromise
from typing_extensions import TypedDict

from kb.errors import Changed, NotFound, Refused
from kb.extensions import registered
from kb.ledger.purges import was_purged_meanwhile
from kb.ledger.sql import rows
from kb.llm.client import Model
from kb.llm.errors import BadReply, OverBudget, Unavailable
from kb.llm.usage import require_budget
from kb.models import Base, JobState
from kb.models.spelled import spelled_once
from kb.reading import jobs as reading
from kb.reading import leases

# After giving up, a job waits this long, unless a person retries it.
REST_SECONDS = 3600
# After this long, a base lets the others have a turn.
TURN_SECONDS = 60
_BUDGET_SECONDS = 60
_POLL_SECONDS = 0.1
_LOCK = "hashtext(%s), (%s %% 2147483647)::int"

Step = Callable[[Model], None]

log = logging.getLogger(__name__)


class JobView(TypedDict):
    status: Literal["idle", "working", "failed"]
    note: str
    error: str


class Job(ABC):
    """One kind of work, done on a base by one process at a time. Register an instance under "jobs"."""

    kind: ClassVar[str]
    title: ClassVar[StrOrPromise]
    # The kinds of job that go first.
    after: ClassVar[tuple[str, ...]] = ()
    # It lets a base's documents be read first, and makes way when another arrives.
    waits_for_reading: ClassVar[bool] = True
    # Its steps rest while the base is over its daily budget.
    spends_tokens: ClassVar[bool] = True

    def is_on(self) -> bool:
        """Whether this process's settings let it run at all."""
        return True

    def bases(self) -> QuerySet[Base]:
        """Those that it serves: always the same query. It is run before each step, so a switch takes effect at once."""
        return Base.objects.all()

    @abstractmethod
    def has_work(self, base: Base) -> bool:
        """Cheap: every request for a base's status asks it."""

    @abstractmethod
    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        """One round of work. Rounds follow until one is empty, so a step must record what it has dealt with."""

    def due(self) -> QuerySet[Base]:
        return self._unhindered(self._unchecked()).exclude(self._has_state(Q(due_at__gt=Now())))

    def due_in_turn(self) -> list[int]:
        return _due_in_turn(job=self) if self.is_on() else []

    def is_idle(self, base: Base) -> bool:
        return not (self.is_on() and any(map(self.has_work, _if_unchecked(base.id, job=self))))

    def describe(self, base: Base) -> JobView:
        state = self._states().filter(base=base).first() or JobState()
        if not self.is_idle(base):
            return {"status": "working", "note": state.note, "error": ""}
        if state.error and self.is_on() and self.bases().filter(id=base.id).exists() and self.has_work(base):
            return {"status": "failed", "note": "", "error": state.error}
        return {"status": "idle", "note": "", "error": ""}

    def run(self, base_id: int) -> bool:
        """Makes one attempt at all that is due. False when nothing was, or another process is at it."""
        with self._alone(base_id) as is_alone:
            base = next(iter(_if_due(base_id, job=self)), None) if is_alone and self.is_on() else None
            if not (base and self._is_next(base)):
                return False
            state = JobState.objects.get_or_create(base=base, kind=self.kind)[0]
            _save(state, attempts=state.attempts + 1, error="")
            self._attempt(state, base)
        return True

    def finish(self, base: Base) -> None:
        """Does the work here, or watches whoever does, until it is done, has failed or waits for the budget."""
        _finish(base, self._with_those_before())

    def wake(self, base: Base) -> None:
        """For work that no write announces, such as a switch turned on. It also ends a rest."""
        self._states().filter(base=base).update(error="", checked=None, due_at=Now())

    def retry(self, base: Base) -> None:
        if not self._states().filter(base=base).exclude(error="").exists():
            raise Changed("Only work that failed can be retried.")
        self.wake(base)

    def _with_those_before(self) -> list["Job"]:
        before = (first for job in all_jobs() if job.kind in self.after for first in job._with_those_before())
        return list(dict.fromkeys([*before, self]))

    def _is_next(self, base: Base) -> bool:
        return all(job.is_idle(base) for job in all_jobs() if job.kind in self.after)

    def _states(self) -> QuerySet[JobState]:
        return JobState.objects.filter(kind=self.kind)

    def _has_state(self, condition: Q) -> Exists:
        return Exists(self._states().filter(condition, base=OuterRef("pk")))

    def _unchecked(self) -> QuerySet[Base]:
        """Written to since the job last ran, and not resting after a failure."""
        resting = Q(due_at__gt=Now()) & ~Q(error="")
        return self.bases().exclude(self._has_state(Q(checked=OuterRef("head")) | resting))

    def _unhindered(self, bases: QuerySet[Base]) -> QuerySet[Base]:
        return bases.exclude(Exists(leases.wanted().filter(base=OuterRef("pk")))) if self.waits_for_reading else bases

    @contextmanager
    def _alone(self, base_id: int) -> Iterator[bool]:
        """The lock goes with its connection, so a killed worker leaves none behind."""
        ((is_held,),) = rows(f"SELECT pg_try_advisory_lock({_LOCK})", [self.kind, base_id])
        try:
            yield is_held
        finally:
            if is_held:
                rows(f"SELECT pg_advisory_unlock({_LOCK})", [self.kind, base_id])

    def _attempt(self, state: JobState, base: Base) -> None:
        try:
            if state.attempts > reading.MOST_ATTEMPTS:
                _fail(state, f"The process running it stopped {reading.MOST_ATTEMPTS} times.")
            else:
                with _unless_purged(state):
                    self._work(state, base)
        except OverBudget:
            _save(state, attempts=0, note=leases.BUDGET_NOTE, due_at=_after(_BUDGET_SECONDS))
        except (Unavailable, BadReply) as error:
            if state.attempts > len(reading.RETRY_WAITS):
                _fail(state, str(error))
            else:
                wait = max(getattr(error, "wait", 0), reading.RETRY_WAITS[max(state.attempts - 1, 0)])
                _save(state, note=f"Waiting to try again. {error}", due_at=_after(wait))
        except Refused as error:
            _fail(state, str(error))
        except (OperationalError, InterfaceError):
            # With the database gone nothing can be recorded. The sweep finds the base again.
            raise
        except Exception as error:
            log.exception("The job %s of base %d met a fault in Factledger.", state.kind, state.base_id)
            _fail(state, f"A fault in Factledger ({type(error).__name__}). The server's log has the details.")

    def _work(self, state: JobState, base: Base) -> None:
        """Its own writes, and items that the model left out, bring another round."""
        is_done, first_head, turn_ends = False, base.head, time.monotonic() + TURN_SECONDS
        while not is_done:
            base, is_done, fault = Base.objects.get(id=state.base_id), True, None
            # Asked before the round: the jobs before this one may finish during it, and leave more to do.
            is_next = base.head == first_head or self._is_next(base)
            model = Model(base, report=lambda activity: _save(state, note=activity))
            for step in self.steps(base, model):
                is_over = not (is_done or fault) and time.monotonic() > turn_ends
                # The steps that were made before a purge hold the words that it erased.
                if is_over or not _if_unhindered(base.id, job=self) or was_purged_meanwhile(base):
                    _save(state, attempts=0, note="", due_at=Now())
                    return
                if self.spends_tokens:
                    require_budget(base)
                is_done = False
                try:
                    step(model)
                    if state.attempts or state.note:
                        _save(state, attempts=0, note="")
                except BadReply as error:
                    # One batch that confuses the model must not hold up the others.
                    fault = error
            if fault:
                raise fault
        _save(state, checked=base.head if is_next else None, attempts=0, note="", due_at=Now())


@spelled_once
def _due_in_turn(*, job: Job) -> QuerySet[Base, int]:
    waiting_since = Subquery(job._states().filter(base=OuterRef("pk")).values("due_at"))
    return job.due().order_by(waiting_since.asc(nulls_first=True), "id").values_list("id", flat=True)


@spelled_once
def _if_due(base_id: int, *, job: Job) -> QuerySet[Base]:
    return job.due().filter(id=base_id)


@spelled_once
def _if_unchecked(base_id: int, *, job: Job) -> QuerySet[Base]:
    return job._unchecked().filter(id=base_id)


@spelled_once
def _if_unhindered(base_id: int, *, job: Job) -> QuerySet[Base, int]:
    return job._unhindered(job.bases()).filter(id=base_id).values_list("id", flat=True)


def all_jobs() -> tuple[Job, ...]:
    return registered("jobs")


def job_named(kind: str) -> Job:
    for job in all_jobs():
        if job.kind == kind:
            return job
    raise NotFound("There is no such job.")


def is_idle(base: Base) -> bool:
    """No work of any kind is queued or running. A write during the check may have brought some."""
    head = Base.objects.values_list("head", flat=True).get(id=base.id)
    is_quiet = reading.is_idle(base) and all(job.is_idle(base) for job in all_jobs())
    return is_quiet and Base.objects.filter(id=base.id, head=head).exists()


def finish(base: Base) -> None:
    """`Job.finish`, for every job. The base's documents must be read, or being read elsewhere."""
    _finish(base, list(all_jobs()))


def rescan() -> None:
    """Has every job look at every base again."""
    JobState.objects.update(checked=None)


def _finish(base: Base, jobs: list[Job]) -> None:
    while waiting := [job for job in jobs if not job.is_idle(base)]:
        if any(job.run(base.id) for job in waiting):
            continue
        if any(work.filter(base=base, note=leases.BUDGET_NOTE) for work in (JobState.objects, leases.wanted())):
            return
        time.sleep(_POLL_SECONDS)


@contextmanager
def _unless_purged(state: JobState) -> Iterator[None]:
    """A purge takes rows away under a step. What that breaks is no failure: the next round starts from what is left."""
    base = Base.objects.only("purged_at").get(id=state.base_id)
    try:
        yield
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        if not was_purged_meanwhile(base):
            raise
        _save(state, attempts=0, note="", due_at=Now())


def _fail(state: JobState, cause: str) -> None:
    head = Base.objects.values_list("head", flat=True).get(id=state.base_id)
    _save(state, error=cause, note="", attempts=0, checked=head, due_at=_after(REST_SECONDS))
    log.warning("The job %s of base %d failed. %s", state.kind, state.base_id, cause)


def _after(seconds: float) -> Any:
    return Now() + timedelta(seconds=seconds)


def _save(state: JobState, **fields: Any) -> None:
    vars(state).update(fields)
    state.save(update_fields=fields)
