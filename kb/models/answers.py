from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.functions import Now

from kb.models.bases import Base


class Answer(models.Model):
    """What somebody was told, in chat or by a tool, with the ids of all that it named or quoted."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="answers", db_index=False)
    # None for the shell.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False)
    # None for a tool's result.
    conversation = models.UUIDField(null=True)
    asked_at = models.DateTimeField(db_default=Now())
    question = models.TextField()
    text = models.TextField()
    as_of = models.DateTimeField()
    # How chat read the question, for the next one to follow up. It holds only ids, keys and dates.
    query = models.JSONField(default=dict)
    entities = ArrayField(models.BigIntegerField(), default=list)
    # In the order in which the text cites them.
    facts = ArrayField(models.BigIntegerField(), default=list)
    statements = ArrayField(models.BigIntegerField(), default=list)
    documents = ArrayField(models.BigIntegerField(), default=list)
    # Each is [version, start, end].
    passages = models.JSONField(default=list)

    class Meta:
        indexes = [
            models.Index(fields=["base", "user", "id"], name="answer_list"),
            models.Index(fields=["conversation", "id"], name="answer_conversation"),
            GinIndex(fields=["entities"], fastupdate=False, name="answer_entities"),
        ]
