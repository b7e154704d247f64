from django.db import models


class Tally(models.Model):
    """How often something was tried in its current window. The key is a hash, so it holds no name or address."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.IntegerField()
    ends_at = models.DateTimeField()
