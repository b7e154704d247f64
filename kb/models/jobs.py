from django.db import models
from django.db.models.functions import Now

from kb.models.bases import Base


class JobState(models.Model):
    """How far one kind of background job has got with one base."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=30)
    # The base's head when the job last finished or gave up. Only a later write or a rescan can bring work.
    checked = models.DateTimeField(null=True)
    due_at = models.DateTimeField(db_default=Now())
    # How often it was started since it last got an answer.
    attempts = models.PositiveSmallIntegerField(default=0)
    note = models.TextField(blank=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "kind"], name="one_state_per_job")]
