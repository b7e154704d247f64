"""Where Celery looks for tasks."""

from kb.jobs.tasks import follow_up, rescan, run_job, start_jobs
from kb.llm.tasks import check_model
from kb.reading.tasks import read, sweep

__all__ = ["check_model", "follow_up", "read", "rescan", "run_job", "start_jobs", "sweep"]
