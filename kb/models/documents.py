from django.db import models
from django.db.models.functions import Now

from kb.models.bases import Base
from kb.models.guards import append_only
from kb.models.log import Action


class Document(models.Model):
    base = models.ForeignKey(Base, models.PROTECT, related_name="documents", db_index=False)
    key = models.TextField()
    # Computed: the latest version that counts or, once it is deleted, the last one posted.
    current = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "key"], name="one_document_per_key")]
        indexes = [models.Index(fields=["base", "id"], name="document_list")]
        triggers = append_only("current_id")

    @property
    def version(self) -> "Version":
        """`current`, which is empty only inside the write that creates the document."""
        assert self.current
        return self.current


class Version(models.Model):
    document = models.ForeignKey(Document, models.PROTECT, related_name="versions")
    action = models.ForeignKey(Action, models.PROTECT, related_name="+")
    name = models.TextField()
    text = models.TextField()
    posted_date = models.CharField(max_length=10, blank=True)
    original = models.FileField(upload_to="originals", max_length=300, blank=True)
    # It came with its statements, so no model reads it.
    ready = models.BooleanField()
    # Computed: its date after corrections; and whether it is neither reverted nor deleted.
    date = models.CharField(max_length=10, blank=True)
    counts = models.BooleanField(default=True)

    class Meta:
        triggers = append_only("date", "counts")

    def __str__(self) -> str:
        return self.name


class LooseFile(models.Model):
    """An original that may be in the storage although no version names it. Its upload's commit deletes the row."""

    name = models.TextField(primary_key=True)
    since = models.DateTimeField(db_default=Now())
