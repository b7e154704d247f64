"""Where Celery looks for tasks."""

from kb.reading.tasks import read, sweep

__all__ = ["read", "sweep"]
