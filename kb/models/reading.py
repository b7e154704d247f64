from django.db import models
from django.db.models.functions import Now

from kb.models.bases import Base
from kb.models.documents import Version


class Reading(models.Model):
    """The work of reading one version. A version that came with ready statements has none."""

    class State(models.TextChoices):
        QUEUED = "queued"
        READING = "reading"
        DONE = "done"
        FAILED = "failed"

    base = models.ForeignKey(Base, models.PROTECT, related_name="readings")
    version = models.OneToOneField(Version, models.PROTECT, related_name="reading")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    chunks_done = models.PositiveIntegerField(default=0)
    chunks_total = models.PositiveIntegerField(default=0)
    # What it is doing or waiting for, when that is not plain reading.
    note = models.TextField(blank=True)
    # When it may next be taken: for a reading under way, the end of its lease.
    due_at = models.DateTimeField(db_default=Now())
    lease = models.UUIDField(null=True)
    # Since a chunk was last read: how often it was taken and not given back, and how often the endpoint was away.
    attempts = models.PositiveSmallIntegerField(default=0)
    retries = models.PositiveSmallIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(
                fields=["base", "due_at"], condition=models.Q(state__in=["queued", "reading"]), name="open_readings"
            )
        ]


class ChunkResult(models.Model):
    """What one chunk gave, kept so that no retry or later version pays for it again."""

    reading = models.ForeignKey(Reading, models.CASCADE, related_name="chunk_results", db_index=False)
    digest = models.CharField(max_length=64)
    result = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reading", "digest"], name="one_result_per_chunk")]


class Drop(models.Model):
    """Something that the model proposed and the checks refused."""

    reading = models.ForeignKey(Reading, models.CASCADE, related_name="drops")
    reason = models.CharField(max_length=30)
    detail = models.TextField(blank=True)
    quote = models.TextField(blank=True)
