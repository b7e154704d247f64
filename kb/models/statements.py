from django.db import models

from kb.models.bases import Base
from kb.models.documents import Version
from kb.models.guards import append_only
from kb.models.log import Action
from kb.models.rules import Rule, Signature


class Alias(models.Model):
    """What mentions that read alike share: a name, a class and perhaps a key.

    A mention is an alias in one document. An entity is a set of aliases, and takes its id and name from one of them.
    """

    base = models.ForeignKey(Base, models.PROTECT, related_name="+", db_index=False)
    name = models.TextField()
    folded = models.TextField()
    class_key = models.CharField(max_length=100)
    key = models.TextField(blank=True)
    # Made by a split: no mention joins it by name.
    split_off = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["base", "folded"], name="alias_name"),
            models.Index(fields=["base", "key"], condition=~models.Q(key=""), name="alias_key"),
        ]
        triggers = append_only()

    def __str__(self) -> str:
        return self.name


class OtherName(models.Model):
    """Another name that a document gives an entity. It finds the entity, and never joins two."""

    alias = models.ForeignKey(Alias, models.PROTECT, related_name="other_names")
    action = models.ForeignKey(Action, models.PROTECT, related_name="+")
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+", db_index=False)
    name = models.TextField()
    folded = models.TextField()

    class Meta:
        triggers = append_only()


class Statement(models.Model):
    """What a document, or a person with no document, says. It counts while its action and its version do."""

    # Its subject keeps the base in place, so no row pays for a check of its own.
    base = models.ForeignKey(Base, models.PROTECT, related_name="statements", db_index=False, db_constraint=False)
    action = models.ForeignKey(Action, models.PROTECT, related_name="statements")
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="statements", db_index=False)
    # What actions name: the same for the same words of the same document, in any version or reading.
    claim = models.BigIntegerField(db_index=True)
    subject = models.ForeignKey(Alias, models.PROTECT, related_name="+", db_index=False)
    property = models.CharField(max_length=100, blank=True)
    phrase = models.TextField(blank=True)
    object = models.ForeignKey(Alias, models.PROTECT, null=True, related_name="+", db_index=False)
    value = models.TextField(blank=True)
    value_words = models.TextField(blank=True)
    unit = models.TextField(blank=True)
    valid_from = models.CharField(max_length=10, blank=True)
    valid_to = models.CharField(max_length=10, blank=True)
    from_words = models.TextField(blank=True)
    to_words = models.TextField(blank=True)
    # The document's date when its time words were resolved.
    anchor = models.CharField(max_length=10, blank=True)
    temporary = models.BooleanField(default=False)
    confidence = models.FloatField()
    quote = models.TextField(blank=True)
    quote_start = models.PositiveIntegerField(null=True)
    quote_end = models.PositiveIntegerField(null=True)
    signature = models.ForeignKey(Signature, models.PROTECT, null=True, related_name="statements", db_index=False)
    # For a copy that a rule made. It counts only while the rule stands.
    rule = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="statements", db_index=False)
    source = models.ForeignKey("self", models.PROTECT, null=True, related_name="copies", db_index=False)

    class Meta:
        indexes = [
            models.Index(fields=["subject", "property", "object"], name="statement_subject"),
            models.Index(fields=["object", "property", "subject"], name="statement_object"),
            models.Index(fields=["base", "property"], name="statement_property"),
            models.Index(fields=["version", "quote_start"], name="statement_place"),
            models.Index(fields=["signature"], condition=models.Q(property=""), name="statement_unbound"),
            *(
                models.Index(fields=[link], condition=models.Q(**{f"{link}__isnull": False}), name=f"statement_{link}")
                for link in ("signature", "rule", "source")
            ),
        ]
        triggers = append_only()
