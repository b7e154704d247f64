from django.db import models

from kb.models import Base, Document


class Account(models.Model):
    """What reviewing one document has covered and cost, over all its versions."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="+", db_index=False)
    document = models.OneToOneField(Document, models.PROTECT, related_name="+")
    # It may have a fact that nobody has reviewed.
    due = models.BooleanField(default=True)
    # Runs in a row that ended in an unreadable reply, and the last one's cause.
    failures = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    # Reviewed facts, with and without a flag.
    flagged = models.PositiveIntegerField(default=0)
    sampled = models.PositiveIntegerField(default=0)
    malformed = models.PositiveIntegerField(default=0)
    requests = models.PositiveIntegerField(default=0)
    # Token counts leave out the `unreported` requests, and are null when no request reported any.
    unreported = models.PositiveIntegerField(default=0)
    prompt_tokens = models.PositiveBigIntegerField(null=True)
    completion_tokens = models.PositiveBigIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["base", "id"], name="account_list"),
            models.Index(fields=["base", "id"], condition=models.Q(due=True), name="account_due"),
        ]


class Bookmark(models.Model):
    """The last action of the base's log that the due list has taken in."""

    base = models.OneToOneField(Base, models.CASCADE, related_name="+")
    seen = models.BigIntegerField()
