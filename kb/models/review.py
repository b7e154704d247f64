"""How people answered the review queues. No fact depends on these."""

from django.db import models

from kb.models.bases import Base
from kb.models.log import Action


class Ruling(models.Model):
    """A person's answer to one item. It stands while its action does."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="rulings", db_index=False)
    queue = models.CharField(max_length=30)
    item = models.BigIntegerField()
    choice = models.TextField()
    action = models.OneToOneField(Action, models.PROTECT, related_name="ruling")

    class Meta:
        indexes = [models.Index(fields=["base", "queue", "item"], name="ruling_item")]


class Offer(models.Model):
    """A suggestion that a survey of the base found. Surveys cost too much to run for every count."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="offers", db_index=False)
    kind = models.CharField(max_length=20)
    property = models.CharField(max_length=100)
    # The statements or timelines that accepting it would change. Null once a survey no longer finds it.
    weight = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "kind", "property"], name="one_offer_per_suggestion")]
