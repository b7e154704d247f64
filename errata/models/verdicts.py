from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Case, Q, Value, When
from django.utils.translation import gettext_lazy as _

from governance.models.answerable import Answerable
from kb.models import Document, Fact, Version


class Kind(models.TextChoices):
    KEEP = "keep", _("Keep")
    RETRACT = "retract", _("Retract")
    REVISE = "revise", _("Revise")
    ADD = "add", _("Add")


class Outcome(models.TextChoices):
    KEPT = "kept"
    APPLIED = "applied"
    HELD = "held"
    REFUSED = "refused"


STATUSES = {
    "kept": _("Kept"),
    "applied": _("Applied"),
    "held": _("Held for a person"),
    "refused": _("Refused by the checks"),
    "accepted": _("Applied by a person"),
    "rejected": _("Rejected by a person"),
    "reverted": _("Reverted"),
}
# The agent's outcome, or what people have made of it since.
STATUS = Case(
    When(action__active=False, then=Value("reverted")),
    When(agreed=True, then=Value("accepted")),
    When(agreed=False, then=Value("rejected")),
    default="outcome",
)


class Verdict(Answerable):
    """What the errata agent made of one fact of one document, or what it would add. Its words are that document's."""

    document = models.ForeignKey(Document, models.PROTECT, related_name="+")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    outcome = models.CharField(max_length=10, choices=Outcome)
    # Why it was held or refused: keys of `errata.causes`.
    causes = ArrayField(models.CharField(max_length=30), default=list)
    # The fact's row as it then was, and the document's claims of it, which outlive the row. An addition has neither.
    fact = models.ForeignKey(Fact, models.PROTECT, null=True, related_name="+")
    claims = ArrayField(models.BigIntegerField(), default=list)
    flags = ArrayField(models.CharField(max_length=20), default=list)
    # The fact in words, and what a revision or an addition would write.
    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    property = models.CharField(max_length=100, blank=True)
    # The checked statement that it would write.
    statement = models.JSONField(null=True)
    # The ends of that statement or, without one, of the fact.
    aliases = ArrayField(models.BigIntegerField(), default=list)
    # The offsets are null for a quote that is not in the version.
    quote = models.TextField(blank=True)
    quote_start = models.PositiveIntegerField(null=True)
    quote_end = models.PositiveIntegerField(null=True)
    reason = models.TextField(blank=True)
    model = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["base", "id"], name="verdict_list"),
            models.Index(fields=["base", "id"], condition=~Q(kind="keep"), name="verdict_changes"),
            models.Index(fields=["base", "id"], condition=Q(outcome="held", agreed=None), name="verdict_waiting"),
        ]
