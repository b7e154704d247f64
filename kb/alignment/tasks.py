"""Celery only carries the work. A message may be lost or repeated."""

from celery import shared_task

from kb.alignment import jobs


@shared_task(name="kb.align")
def align(base_id: int) -> None:
    jobs.run(base_id)


@shared_task(name="kb.sweep_alignment")
def sweep_alignment() -> None:
    """No write sends a message, so the writes of a few seconds share one run."""
    for base_id in jobs.due().values_list("id", flat=True):
        align.delay(base_id)
