"""Where Celery looks for tasks."""

from kb.jobs.tasks import rescan, run_job, start_jobs
from kb.reading.tasks import read, sweep

__all__ = ["read", "rescan", "run_job", "start_jobs", "sweep"]
