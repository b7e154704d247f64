"""The search index. No fact depends on it, and all but `CurrentVersion` can be built again."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.db.models import Q
from pgvector.django import HalfVectorField

from kb.models.bases import Base
from kb.models.documents import Document, Version
from kb.models.facts import Fact, RecordClock, Recorded
from kb.models.guards import closes_once
from kb.models.statements import Alias


class CurrentVersion(Recorded):
    """Which text of a document counted when, and under what date. A deleted document has none."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.PROTECT, related_name="+")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    date = models.CharField(max_length=10, blank=True)

    objects = RecordClock["CurrentVersion"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["base", "id"], name="current_version_list")]
        triggers = closes_once()


class Entry(models.Model):
    """One text that can be found: a fact as a sentence, a passage of a version, or an alias's name."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="+", db_index=False)
    fact = models.ForeignKey(Fact, models.PROTECT, null=True, related_name="+", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+", db_index=False)
    alias = models.ForeignKey(Alias, models.PROTECT, null=True, related_name="+", db_index=False)
    # Where a passage begins in its version's text, in characters.
    start = models.PositiveIntegerField(null=True)
    text = models.TextField()
    digest = models.BigIntegerField()
    # Its terms, each behind its base's id, so that no base has to step over another's matches.
    words = SearchVectorField()

    class Meta:
        indexes = [
            models.Index(fields=["base", "id"], name="entry_list"),
            models.Index(fields=["base", "digest"], name="entry_digest"),
            # A list of pending insertions would be read through by every search.
            GinIndex(fields=["words"], fastupdate=False, name="entry_words"),
            *(
                models.Index(fields=[source], condition=Q(**{f"{source}__isnull": False}), name=f"entry_{source}")
                for source in ("fact", "version", "alias")
            ),
        ]


class Term(models.Model):
    """How many entries have a term. Rare terms weigh more, and are looked up first."""

    # As in `Entry.words`.
    word = models.TextField(primary_key=True)
    entries = models.BigIntegerField()


class EmbeddingModel(models.Model):
    name = models.TextField()
    # Its vector for a fixed text, which tells two models of one name apart.
    probe = ArrayField(models.FloatField())
    # How similar it finds unrelated texts. Models differ widely in this.
    background = models.FloatField()


class Embedding(models.Model):
    """The vector of every entry of a base that has this digest. Its HNSW indexes are made as they are needed."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="+", db_index=False)
    model = models.ForeignKey(EmbeddingModel, models.PROTECT, related_name="+", db_index=False)
    # Names are compared with names only.
    is_name = models.BooleanField()
    digest = models.BigIntegerField()
    vector = HalfVectorField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["base", "model", "is_name", "digest"], name="one_embedding_per_text")
        ]


class SearchIndex(models.Model):
    """How far a base is indexed. Writes to a base are serial, so its ids only grow."""

    base = models.OneToOneField(Base, models.CASCADE, primary_key=True, related_name="search_index")
    last_fact = models.BigIntegerField(default=0)
    last_current_version = models.BigIntegerField(default=0)
    entries = models.BigIntegerField(default=0)
    # The title that each property had when its facts were put into words.
    titles = models.JSONField(default=dict)
    model = models.ForeignKey(EmbeddingModel, models.PROTECT, null=True, related_name="+", db_index=False)
    last_embedded_entry = models.BigIntegerField(default=0)
    # The last entry when the HNSW indexes were last seen to.
    last_settled_entry = models.BigIntegerField(default=0)
