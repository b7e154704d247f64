from django.db import models

from kb.models.bases import Base
from kb.models.guards import append_only
from kb.models.log import Action


class Signature(models.Model):
    """The shape that statements share: the document's phrase, folded, and the class at each end."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="signatures", db_index=False)
    phrase = models.TextField()
    subject_class = models.CharField(max_length=100)
    # Empty for statements with a value.
    object_class = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["base", "phrase", "subject_class", "object_class"], name="one_signature")
        ]
        triggers = append_only()

    def __str__(self) -> str:
        return f"{self.subject_class} “{self.phrase}” {self.object_class or 'value'}"


class Rule(models.Model):
    """Makes each statement of a signature a statement of a property too. Code executes it, with no model."""

    class Kind(models.TextChoices):
        # The property that statements with none mean. One binding of a signature stands.
        BINDING = "binding"
        # A property that they imply as well.
        IMPLICATION = "implication"
        # The target that an implication reads in certain words: "a British film" gives the United Kingdom.
        GLOSS = "gloss"

    action = models.OneToOneField(Action, models.PROTECT, related_name="rule")
    signature = models.ForeignKey(Signature, models.PROTECT, related_name="rules")
    kind = models.CharField(max_length=12, choices=Kind)
    # Empty for a binding to no property.
    property = models.CharField(max_length=100, blank=True)
    # The statement's object is the fact's subject.
    reversed = models.BooleanField(default=False)
    # An implication whose target is read in the other end's words, once for each wording, by its glosses.
    reads = models.BooleanField(default=False)
    implication = models.ForeignKey("self", models.PROTECT, null=True, related_name="glosses")
    words = models.TextField(blank=True)
    # A fixed target. With neither, it is the statement's other end; for a gloss, the words give none.
    object = models.ForeignKey("Alias", models.PROTECT, null=True, related_name="+")
    value = models.TextField(blank=True)
    # Computed: its action is active, and no other binding has replaced it.
    stands = models.BooleanField(default=False)

    class Meta:
        triggers = append_only("stands")
