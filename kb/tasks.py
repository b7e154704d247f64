"""Where Celery looks for tasks."""

from kb.jobs.tasks import rescan, run_job, start_jobs
from kb.llm.tasks import check_model
from kb.reading.tasks import read, sweep

__all__ = ["check_model", "read", "rescan", "run_job", "start_jobs", "sweep"]
