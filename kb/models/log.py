from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from kb.models.bases import Base
from kb.models.guards import append_only


class Action(models.Model):
    """One entry of the log. `arguments` holds ids and dates only, so that erasure can leave it alone."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="actions", db_index=False)
    kind = models.CharField(max_length=30)
    at = models.DateTimeField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    agent = models.CharField(max_length=30, blank=True)
    summary = models.TextField()
    why = models.TextField(blank=True)
    arguments = models.JSONField(default=dict)
    # What it names, in columns of their own so that a recomputation can find it.
    document = models.ForeignKey("Document", models.PROTECT, null=True, related_name="actions")
    claims = ArrayField(models.BigIntegerField(), null=True)
    aliases = ArrayField(models.BigIntegerField(), null=True)
    reverts = models.ForeignKey("self", models.PROTECT, null=True, related_name="reverted_by")
    # Computed: false while an active revert names it.
    active = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "at"], name="one_action_per_moment")]
        indexes = [
            models.Index(fields=["base", "id"], name="action_log"),
            models.Index(fields=["base"], condition=models.Q(kind="split"), name="action_splits"),
            # For precedents, and for the fuse.
            models.Index(fields=["base", "kind", "at"], condition=models.Q(agent=""), name="action_by_people"),
            *(
                GinIndex(
                    fields=[named],
                    condition=models.Q(**{f"{named}__isnull": False}),
                    fastupdate=False,
                    name=f"action_{named}",
                )
                for named in ("claims", "aliases")
            ),
        ]
        triggers = append_only("active")

    def __str__(self) -> str:
        return self.summary


class Definition(models.Model):
    """One declaration of a class or property. The latest whose action is active stands."""

    class Kind(models.TextChoices):
        CLASS = "class"
        PROPERTY = "property"

    base = models.ForeignKey(Base, models.PROTECT, related_name="+")
    action = models.ForeignKey(Action, models.PROTECT, related_name="definitions")
    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=100)
    body = models.JSONField()

    class Meta:
        triggers = append_only()
