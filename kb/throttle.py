"""Limits on how often something is tried. They are counted in PostgreSQL, so that all processes share them."""

import math
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from kb.errors import TooMany
from kb.models import Tally

# A question holds one of a web process's 16 threads while the model thinks. The others are kept for pages.
QUESTIONS_AT_ONCE, QUESTIONS_AT_ONCE_EACH = 10, 4

_COUNT = """
    INSERT INTO kb_tally AS t (key, count, ends_at) VALUES (%s, 1, statement_timestamp() + make_interval(secs => %s))
    ON CONFLICT (key) DO UPDATE SET
        count = CASE WHEN t.ends_at > statement_timestamp() THEN t.count + 1 ELSE 1 END,
        ends_at = CASE WHEN t.ends_at > statement_timestamp() THEN t.ends_at ELSE excluded.ends_at END
    RETURNING count, extract(epoch FROM ends_at - statement_timestamp())
"""
_asking: Counter[int] = Counter()
_asking_lock = threading.Lock()


class Limit(NamedTuple):
    subject: tuple[object, ...]
    most: int
    seconds: int

    @property
    def key(self) -> str:
        return salted_hmac(__name__, repr(self.subject), algorithm="sha256").hexdigest()


def take(*limits: Limit) -> int:
    """Counts one try towards them all and returns 0, or counts nothing and returns the seconds to wait."""
    wait = 0
    with transaction.atomic(), connection.cursor() as cursor:
        # In one order, so that two callers cannot deadlock.
        for limit in sorted(limits, key=lambda limit: limit.key):
            cursor.execute(_COUNT, [limit.key, limit.seconds])
            count, left = cursor.fetchone()
            if count > limit.most:
                wait = max(wait, math.ceil(left))
        transaction.set_rollback(wait > 0)
    return wait


def give_back(*limits: Limit) -> None:
    for limit in limits:
        Tally.objects.filter(key=limit.key, count__gt=0).update(count=F("count") - 1)


def forget_ended() -> None:
    Tally.objects.filter(ends_at__lt=Now()).delete()


@contextmanager
def turn_to_ask(user: User) -> Iterator[None]:
    """Around whatever makes a request wait for the model. Raises TooMany."""
    with _asking_lock:
        if _asking[user.id] >= QUESTIONS_AT_ONCE_EACH or _asking.total() >= QUESTIONS_AT_ONCE:
            raise TooMany(_("Too many questions are being answered at once. Try again in a moment."), 2)
        _asking[user.id] += 1
    try:
        most = settings.FACTLEDGER_QUESTIONS_A_MINUTE
        if wait := take(Limit(("questions", user.id), most, 60)):
            words = _("You have reached the limit of %(most)d questions a minute. Try again in %(seconds)d s.")
            raise TooMany(words % {"most": most, "seconds": wait}, wait)
        yield
    finally:
        with _asking_lock:
            _asking.subtract([user.id])
