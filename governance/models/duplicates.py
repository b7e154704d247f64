"""What the duplicate finder has found. Only `NameKey.key` is made from users' text, and it goes with its alias."""

from django.db import models

from kb.models import Alias, Base


class Pair(models.Model):
    """Two aliases that may name one thing. The row outlives a merge, so that a revert brings it back."""

    base = models.ForeignKey(Base, models.CASCADE, related_name="+", db_index=False)
    # The older alias comes first.
    one = models.ForeignKey(Alias, models.CASCADE, related_name="+", db_index=False)
    other = models.ForeignKey(Alias, models.CASCADE, related_name="+")
    signal = models.CharField(max_length=20)
    score = models.FloatField()
    # Computed by every write that bears on them: the two entities, the one with the fuller name as `into`.
    # Both are null unless the pair is open.
    entity = models.ForeignKey(Alias, models.CASCADE, null=True, related_name="+", db_index=False)
    into = models.ForeignKey(Alias, models.CASCADE, null=True, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["one", "other"], name="one_pair_per_two_aliases")]
        indexes = [
            models.Index(fields=["base", "-score", "id"], condition=models.Q(into__isnull=False), name="pair_open"),
            *(
                models.Index(fields=[end], condition=models.Q(**{f"{end}__isnull": False}), name=f"pair_{end}")
                for end in ("entity", "into")
            ),
        ]


class NameKey(models.Model):
    """Files an alias where the names that may be like it will look."""

    pk = models.CompositePrimaryKey("key", "alias_id")
    # A hash of the base's id and of some part of a name.
    key = models.BigIntegerField()
    alias = models.ForeignKey(Alias, models.CASCADE, related_name="+")


class Comparison(models.Model):
    """How far the finder has come through a base's identities, by id."""

    base = models.OneToOneField(Base, models.CASCADE, primary_key=True, related_name="+")
    spelling = models.BigIntegerField(default=0)
    meaning = models.BigIntegerField(default=0)
