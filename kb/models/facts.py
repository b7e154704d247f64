"""What is computed from the inputs. Every row lives on the record clock."""

from datetime import date, datetime
from typing import Self, TypeVar

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db import models
from django.db.models import Q
from django.db.models.functions import Collate

from kb.models.bases import Base
from kb.models.guards import closes_once
from kb.models.spelling import Plain
from kb.models.statements import Alias, Statement
from kb.periods import Period

# A query must repeat this condition to use the index of due dates.
HAS_A_DATE_VALUE = Q(value__regex=r"^\d{4}(-\d\d){0,2}$")

Row = TypeVar("Row", bound="Recorded", covariant=True)


class RecordClock(models.QuerySet[Row]):
    def as_of(self, moment: datetime) -> Self:
        """What the base believed at that instant."""
        return self.filter(Q(recorded_to=None) | Q(recorded_to__gt=moment), recorded_from__lte=moment)

    def current(self) -> Self:
        return self.filter(recorded_to=None)


class BothClocks(RecordClock["Fact"]):
    def at(self, days: Period | None) -> Self:
        """What held in the world on any of those days; all of history for None."""
        return self if days is None else self.between(days.first, days.last)

    def between(self, first: date, last: date) -> Self:
        return self.filter(Q(holds_to=None) | Q(holds_to__gte=first), holds_from__lte=last)


class Recorded(models.Model):
    """Both stamps are the `at` of an action, which is how a change is traced to its cause."""

    recorded_from = models.DateTimeField()
    recorded_to = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class Identity(Recorded):
    """An alias, under one of its names, belongs to an entity. It is open while a mention counts."""

    # Its alias keeps the base in place, so no row pays for a check of its own.
    base = models.ForeignKey(Base, models.PROTECT, related_name="+", db_index=False, db_constraint=False)
    alias = models.ForeignKey(Alias, models.PROTECT, related_name="+")
    entity = models.ForeignKey(Alias, models.PROTECT, related_name="+")
    class_key = models.CharField(max_length=100)
    name = models.TextField()
    folded = models.TextField()
    # False for another name that a document gave it.
    own_name = models.BooleanField()

    objects = RecordClock["Identity"].as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["base", "folded"], name="identity_name"),
            models.Index(fields=["base", "id"], name="identity_list"),
            models.Index(models.F("base"), Collate(Plain("folded"), "C"), name="identity_plain"),
            # A list of pending insertions would be read through by every look-up.
            GinIndex(OpClass(Plain("folded"), "gin_trgm_ops"), fastupdate=False, name="identity_trigrams"),
        ]
        triggers = closes_once()


class Fact(Recorded):
    # Unchecked, as for `Identity`.
    base = models.ForeignKey(Base, models.PROTECT, related_name="+", db_index=False, db_constraint=False)
    subject = models.ForeignKey(Alias, models.PROTECT, related_name="+", db_index=False)
    property = models.CharField(max_length=100)
    object = models.ForeignKey(Alias, models.PROTECT, null=True, related_name="+", db_index=False)
    value = models.TextField(blank=True)
    unit = models.TextField(blank=True)
    valid_from = models.CharField(max_length=10, blank=True)
    valid_to = models.CharField(max_length=10, blank=True)
    # Its stated start or, without one, the date that stands in for it.
    opening = models.CharField(max_length=10, blank=True)
    holds_from = models.DateField(null=True)
    holds_to = models.DateField(null=True)
    confidence = models.FloatField()
    temporary = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)
    stale = models.BooleanField(default=False)
    implied = models.BooleanField(default=False)
    derived = models.BooleanField(default=False)
    # What a person should look at: "domain", "range", "no_date" or "no_number", separated by spaces.
    flags = models.CharField(max_length=40, blank=True)

    objects = BothClocks.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["subject", "property", "object"], name="fact_subject"),
            models.Index(fields=["object", "property", "subject"], name="fact_object"),
            models.Index(fields=["base", "id"], name="fact_list"),
            models.Index(fields=["base", "property", "id"], name="fact_property"),
            models.Index(fields=["base", "id"], condition=~Q(flags=""), name="fact_flagged"),
            models.Index(fields=["base", "recorded_from", "id"], name="fact_opened"),
            models.Index(
                fields=["base", "recorded_to", "id"], condition=Q(recorded_to__isnull=False), name="fact_closed"
            ),
            *(
                models.Index(fields=["base", *columns], condition=Q(recorded_to=None) & condition, name=name)
                for name, columns, condition in (
                    ("fact_starts", ["holds_from", "id"], ~Q(valid_from="")),
                    ("fact_ends", ["holds_to", "id"], Q(holds_to__isnull=False)),
                    ("fact_due", ["value"], HAS_A_DATE_VALUE),
                    ("fact_doubtful", ["id"], Q(confidence__lt=0.75, stale=False, derived=False)),
                    ("fact_disputed", ["id"], Q(disputed=True)),
                    ("fact_stale", ["id"], Q(stale=True, derived=False)),
                )
            ),
        ]
        triggers = closes_once()


class Evidence(Recorded):
    """It is read through its fact, so closing a fact leaves these rows open."""

    fact = models.ForeignKey(Fact, models.PROTECT, related_name="+", db_index=False)
    statement = models.ForeignKey(Statement, models.PROTECT, related_name="+")
    # Its document's date, kept here because a person can correct that and the past must not change.
    dated = models.CharField(max_length=10, blank=True)

    objects = RecordClock["Evidence"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["fact", "statement"], name="evidence_fact")]
        triggers = closes_once()


class Conflict(Recorded):
    base = models.ForeignKey(Base, models.PROTECT, related_name="+", db_index=False)
    reason = models.CharField(max_length=20)
    old = models.ForeignKey(Fact, models.PROTECT, related_name="+")
    new = models.ForeignKey(Fact, models.PROTECT, related_name="+")

    objects = RecordClock["Conflict"].as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["base", "id"], name="conflict_list"),
            models.Index(fields=["base", "id"], condition=Q(recorded_to=None), name="conflict_open"),
        ]
        triggers = closes_once()


class Proof(Recorded):
    """Why a derived fact holds. A better proof can replace it while the fact stays."""

    fact = models.ForeignKey(Fact, models.PROTECT, related_name="+")
    # The asserted facts that it rests on, in the order in which they are followed.
    premises = ArrayField(models.BigIntegerField())
    # The axiom of its last step.
    axiom = models.CharField(max_length=20)
    steps = models.PositiveIntegerField()
    disputed = models.BooleanField()

    objects = RecordClock["Proof"].as_manager()

    class Meta:
        indexes = [GinIndex(fields=["premises"], fastupdate=False, name="proof_premises")]
        triggers = closes_once()


class Violation(Recorded):
    """A derived fact that did not land, on the days on which it would contradict an asserted one."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="+", db_index=False)
    subject = models.ForeignKey(Alias, models.PROTECT, related_name="+", db_index=False)
    property = models.CharField(max_length=100)
    object = models.ForeignKey(Alias, models.PROTECT, null=True, related_name="+", db_index=False)
    value = models.TextField(blank=True)
    unit = models.TextField(blank=True)
    holds_from = models.DateField()
    holds_to = models.DateField(null=True)
    premises = ArrayField(models.BigIntegerField())
    axiom = models.CharField(max_length=20)
    contradicts = models.ForeignKey(Fact, models.PROTECT, related_name="+")

    objects = RecordClock["Violation"].as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["subject", "property", "object"], name="violation_subject"),
            models.Index(fields=["object", "property", "subject"], name="violation_object"),
            models.Index(fields=["base", "id"], name="violation_list"),
        ]
        triggers = closes_once()
