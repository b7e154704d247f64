from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from governance.models.answerable import Answerable
from kb.models import Action, Base


class Topic(models.TextChoices):
    """The people's queues that the governor works through, in its order."""

    DUPLICATES = "duplicates"
    FACTS = "facts"
    CONFLICTS = "conflicts"


class Decision(Answerable):
    """What the governor made of one item."""

    class Outcome(models.TextChoices):
        APPLIED = "applied"
        PROPOSED = "proposed"
        # Proposed for its impact, and not out of doubt.
        HELD = "held"
        # The item changed while the model was being asked, or the reply was of no use.
        DISCARDED = "discarded"

    queue = models.CharField(max_length=12, choices=Topic)
    # The same for an unchanged item, however often its rows are recomputed.
    fingerprint = models.CharField(max_length=32)
    # The pair, fact or conflict that last stood for the item. Null once the item has changed under a proposal.
    row = models.BigIntegerField(null=True)
    # The moment at which the item was read, and a valid `as_of`.
    seen_at = models.DateTimeField()
    summary = models.TextField()
    # Its sides and their quotes, as they were shown to the model.
    sides = models.JSONField()
    # Empty when the model had no answer.
    kind = models.CharField(max_length=30, blank=True)
    date = models.CharField(max_length=10, blank=True)
    quote = models.TextField(blank=True)
    confidence = models.FloatField()
    # The local model's figure before calibration.
    score = models.FloatField(null=True)
    reason = models.TextField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    # What it applied itself. `action` is another once a person has overridden that.
    own_action = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+", db_index=False)
    # Why it was not applied.
    obstacle = models.TextField(blank=True)
    # The ids of the people's actions that the model was shown. Their words stay in the log alone.
    precedents = ArrayField(models.BigIntegerField(), default=list)
    model = models.TextField()
    # Its share of the requests. Null when the endpoint reported none.
    prompt_tokens = models.PositiveIntegerField(null=True)
    completion_tokens = models.PositiveIntegerField(null=True)
    # Where its words came from, and how a later form of the item is recognised.
    documents = ArrayField(models.BigIntegerField(), default=list)
    claims = ArrayField(models.BigIntegerField(), default=list)
    aliases = ArrayField(models.BigIntegerField(), default=list)

    class Meta:
        indexes = [
            models.Index(fields=["base", "id"], name="decision_list"),
            models.Index(fields=["base", "fingerprint"], name="decision_fingerprint"),
            models.Index(fields=["base", "queue", "row"], name="decision_row"),
            models.Index(
                fields=["base", "id"],
                condition=models.Q(action=None, agreed=None, row__isnull=False),
                name="decision_waiting",
            ),
            *(GinIndex(fields=[named], fastupdate=False, name=f"decision_{named}") for named in ("claims", "aliases")),
        ]


class Seen(models.Model):
    """The governor has dealt with that pair, fact or conflict."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="+", db_index=False)
    queue = models.CharField(max_length=12, choices=Topic)
    row = models.BigIntegerField()
    # What can change while the row stays: for a pair, its two entities.
    mark = models.CharField(max_length=50, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "queue", "row"], name="one_sight_per_row")]
