from django.db import models

from kb.models.bases import Base


class Fuse(models.Model):
    """What turns one of a base's agents off when people keep reverting it. With no row, it has never tripped."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="fuses", db_index=False)
    agent = models.CharField(max_length=30)
    # The base's head when the agent was last switched on. Reverts up to then no longer count.
    armed_at = models.DateTimeField(null=True)
    tripped_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "agent"], name="one_fuse_per_agent")]
