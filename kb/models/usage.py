from django.db import models
from django.db.models.functions import Now

from kb.models.bases import Base
from kb.models.documents import Version


class ModelCall(models.Model):
    """One request to a model, answered or not. It holds no text. A null count was not reported."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="model_calls", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="model_calls")
    purpose = models.CharField(max_length=50)
    model = models.TextField()
    at = models.DateTimeField(db_default=Now())
    seconds = models.FloatField()
    answered = models.BooleanField()
    prompt_tokens = models.PositiveIntegerField(null=True)
    # The part of `prompt_tokens` that the endpoint had cached.
    cached_tokens = models.PositiveIntegerField(null=True)
    completion_tokens = models.PositiveIntegerField(null=True)
    # What counts against the daily budget: the reported tokens or, failing those, an estimate.
    charged_tokens = models.PositiveBigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["base", "at"], include=["charged_tokens"], name="spend_by_day")]


class ModelCheck(models.Model):
    """The latest test of the model connection that a base's admin asked for."""

    class State(models.TextChoices):
        QUEUED = "queued"
        ASKING = "asking"
        PASSED = "passed"
        FAILED = "failed"

    base = models.OneToOneField(Base, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # What it waits for, or why it failed.
    note = models.TextField(blank=True)
    model = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    at = models.DateTimeField(db_default=Now())
