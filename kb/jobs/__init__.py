"""The background work on a base that follows its writes: alignment, indexing, the agents."""

from kb.jobs.job import Job, JobView, Step, all_jobs, finish, is_idle, job_named, rescan

__all__ = ["Job", "JobView", "Step", "all_jobs", "finish", "is_idle", "job_named", "rescan"]
