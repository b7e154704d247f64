"""Where Celery looks for tasks."""

from kb.alignment.tasks import align, sweep_alignment
from kb.reading.tasks import read, sweep

__all__ = ["align", "read", "sweep", "sweep_alignment"]
