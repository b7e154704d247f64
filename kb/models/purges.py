from django.db import models

from kb.models.bases import Base


class PurgedFile(models.Model):
    """An original that a purge has yet to remove. The storage takes no part in the purge's transaction."""

    base = models.ForeignKey(Base, models.PROTECT, related_name="purged_files")
    name = models.TextField()
