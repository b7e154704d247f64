"""Celery only carries the work. A message may be lost or repeated."""

from typing import Any

from celery import shared_task
from celery.signals import worker_ready
from django.conf import settings

from kb.reading import jobs, leases


@shared_task(name="kb.read")
def read() -> None:
    """Reads whichever document's turn it is.

    It waits for no free reader, which would fill the worker: one that finishes sends the next message.
    """
    if jobs.read(wait=False) and leases.bases_due():
        read.delay()


@shared_task(name="kb.sweep")
def sweep() -> None:
    """Starts what no message will: lost work, lapsed leases, retries, restored versions and a new day's budget."""
    leases.requeue_lapsed()
    for _ in leases.due().values("id")[: settings.FACTLEDGER_REQUESTS_IN_FLIGHT]:
        read.delay()


@worker_ready.connect
def _sweep_at_start(**_: Any) -> None:
    sweep.delay()
