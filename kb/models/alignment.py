"""What the alignment job has asked and proposed, and how people answered suggestions. No fact depends on these."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from kb.models.bases import Base
from kb.models.log import Action
from kb.models.rules import Signature


class Inquiry(models.Model):
    """What the model has been asked about a signature, so that nothing is asked twice."""

    signature = models.OneToOneField(Signature, models.CASCADE, primary_key=True, related_name="inquiry")
    # The ontology in which its candidates for a binding were last looked for, and all that were put to the model.
    ontology_tag = models.UUIDField(null=True)
    candidates = ArrayField(models.TextField(), default=list)
    # The ontology in which it was last found to have no candidates for an implication.
    implications_tag = models.UUIDField(null=True)
    implications_asked = models.BooleanField(default=False)


class ProposedRule(models.Model):
    """An implication that the model proposed. It does nothing until a person approves it."""

    signature = models.ForeignKey(Signature, models.CASCADE, related_name="proposed_rules")
    property = models.CharField(max_length=100)
    reversed = models.BooleanField(default=False)
    reads = models.BooleanField(default=False)
    approval = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+", db_index=False)
    declined = models.BooleanField(default=False)


class SuggestionAnswer(models.Model):
    """A suggestion that was accepted or, with no declaration, dismissed."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="suggestion_answers", db_index=False)
    kind = models.CharField(max_length=20)
    property = models.CharField(max_length=100)
    declaration = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+", db_index=False)
    bindings = ArrayField(models.BigIntegerField(), default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "kind", "property"], name="one_answer_per_suggestion")]
