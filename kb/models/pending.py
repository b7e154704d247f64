from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from kb.models.bases import Base
from kb.models.log import Action


class Pending(models.Model):
    """A statement that somebody asked the base to remember. The ledger knows nothing of it until a person nods."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="pending", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    # "chat", "mcp" or "api".
    via = models.CharField(max_length=10)
    created_at = models.DateTimeField(db_default=Now())
    # As the `assert` action takes it. Its quote is what they said.
    statement = models.JSONField()
    sentence = models.TextField()
    # It waits again once its nod is reverted.
    nod = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+", db_index=False)
    declined_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    why = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["base", "id"], condition=models.Q(declined_by=None), name="pending_list")]
