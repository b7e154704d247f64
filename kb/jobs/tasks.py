"""Celery only carries the work. A message may be lost or repeated."""

import threading
import time
from collections.abc import Iterable
from typing import Any

from celery import shared_task
from celery.signals import worker_ready

from kb import jobs

# A message that waits longer has been overtaken by the next sweep's, even if two machines' clocks differ.
_FRESH_SECONDS = 60
# In one worker, so that no kind of job takes all its threads.
RUNNERS_OF_A_KIND = 2

# Documents that come less than this apart share one start of the jobs, for up to the longest wait.
QUIET_SECONDS, LONGEST_WAIT_SECONDS = 0.2, 3

_gathering, _has_more = threading.Lock(), threading.Event()
_runners: dict[str, threading.Semaphore] = {}


@shared_task(name="kb.run_job")
def run_job(kind: str) -> None:
    """Runs it on whichever base's turn it is. It waits for no free runner: one that finishes sends the next message."""
    job, runners = jobs.job_named(kind), _runners.setdefault(kind, threading.Semaphore(RUNNERS_OF_A_KIND))
    if not runners.acquire(blocking=False):
        return
    try:
        has_run = any(job.run(base_id) for base_id in job.due_in_turn())
    finally:
        runners.release()
    if has_run:
        # While documents keep coming it would run again for each. `follow_up` is about to start it.
        again = not _gathering.locked()
        _start(one for one in jobs.all_jobs() if (one is job and again) or kind in one.after)


@shared_task(name="kb.start_jobs")
def start_jobs() -> None:
    _start(jobs.all_jobs())


@shared_task(name="kb.follow_up")
def follow_up() -> None:
    """Sent after each document. Starting every job costs more than reading a short one does."""
    _has_more.set()
    if not _gathering.acquire(blocking=False):
        return
    ends = time.monotonic() + LONGEST_WAIT_SECONDS
    while _has_more.is_set() and time.monotonic() < ends:
        _has_more.clear()
        time.sleep(QUIET_SECONDS)
    _gathering.release()
    start_jobs()


def _start(wanted: Iterable[jobs.Job]) -> None:
    for job in wanted:
        for _ in job.due_in_turn()[:RUNNERS_OF_A_KIND]:
            run_job.apply_async((job.kind,), expires=_FRESH_SECONDS)


@shared_task(name="kb.rescan")
def rescan() -> None:
    """Looks for backlog of every kind, whether or not a base was written to."""
    jobs.rescan()
    start_jobs()


@worker_ready.connect
def _rescan_at_start(**_: Any) -> None:
    """A restart may bring other settings, such as a new embedding model."""
    rescan.delay()
