import uuid

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _


class Base(models.Model):
    class DateOrder(models.TextChoices):
        DAY_FIRST = "dmy", _("Day first: 03/04/2024 is 3 April")
        MONTH_FIRST = "mdy", _("Month first: 03/04/2024 is 4 March")

    name = models.CharField(max_length=300)
    governor = models.BooleanField(default=True)
    errata = models.BooleanField(default=True)
    date_order = models.CharField(max_length=3, choices=DateOrder, blank=True)
    daily_token_budget = models.PositiveBigIntegerField(null=True, blank=True)
    # The ledger alone writes these three, under the base's lock: save other fields with `update_fields`.
    head = models.DateTimeField(db_default=Now(), editable=False)
    ontology_tag = models.UUIDField(default=uuid.uuid4, editable=False)
    purged_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name


class Role(models.IntegerChoices):
    VIEWER = 1, _("Viewer")
    EDITOR = 2, _("Editor")
    ADMIN = 3, _("Admin")


class Member(models.Model):
    base = models.ForeignKey(Base, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "user"], name="one_role_per_base")]


class Scope(models.IntegerChoices):
    """How much of its user's role a token carries. An agent also adds text, and proposes facts for a nod."""

    READ = 1
    AGENT = 2
    FULL = 3


class Token(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=300, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=12)
    scope = models.PositiveSmallIntegerField(choices=Scope, default=Scope.FULL)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)
