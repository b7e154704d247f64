from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from kb.models import Action, Base


class Answerable(models.Model):
    """A row of an agent's queue: something that the agent did or proposes, which a person may answer once."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(db_default=Now())
    # What was done, by the agent or by whoever answered. The row is reverted while this is not active.
    action = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+")
    # Null until a person answers.
    agreed = models.BooleanField(null=True)
    answered_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    answered_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def is_reverted(self) -> bool:
        return self.action is not None and not self.action.active
