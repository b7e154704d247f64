from django.db import models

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
