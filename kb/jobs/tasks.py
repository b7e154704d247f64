"""Celery only carries the work. A message may be lost or repeated."""

from typing import Any

from celery import shared_task
from celery.signals import worker_ready

from kb import jobs

# A message that waits longer has been overtaken by the next sweep's.
_FRESH_SECONDS = 10


@shared_task(name="kb.run_job")
def run_job(kind: str, base_id: int) -> None:
    if jobs.job_named(kind).run(base_id):
        start_jobs(base_id, after=kind)


@shared_task(name="kb.start_jobs")
def start_jobs(base_id: int | None = None, after: str | None = None) -> None:
    """Starts what is due in that base, or in every base; with `after`, only what waited for that job."""
    for job in jobs.all_jobs():
        if after is None or after in job.after:
            due = job.due() if base_id is None else job.due().filter(id=base_id)
            for found in due.values_list("id", flat=True):
                run_job.apply_async((job.kind, found), expires=_FRESH_SECONDS)


@shared_task(name="kb.rescan")
def rescan() -> None:
    """Looks for backlog of every kind, whether or not a base was written to."""
    jobs.rescan()
    start_jobs()


@worker_ready.connect
def _rescan_at_start(**_: Any) -> None:
    """A restart may bring other settings, such as a new embedding model."""
    rescan.delay()
