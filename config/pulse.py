"""Whether background work is getting done. Beat sends a pulse, and a worker notes it in the broker."""

from datetime import timedelta

from django.conf import settings
from django.db.models.functions import Now

from config.runtime.connections import broker_client
from config.runtime.errors import CannotStart
from kb.models import Reading
from kb.reading import leases

BEAT = "beat"
# How long a pulse is believed, and how long a document may wait while nothing is being read.
PATIENCE = timedelta(seconds=120)


def note(name: str) -> None:
    with broker_client(settings.CELERY_BROKER_URL) as broker:
        broker.set(f"factledger:pulse:{name}", 1, ex=PATIENCE)


def was_noted(name: str, within: timedelta = PATIENCE) -> bool:
    with broker_client(settings.CELERY_BROKER_URL) as broker:
        # Negative when there is none.
        left = timedelta(milliseconds=broker.pttl(f"factledger:pulse:{name}"))
    return left >= PATIENCE - within


def why_stuck() -> str:
    """Empty while work moves. A long queue is not a stuck one."""
    try:
        has_pulse = was_noted(BEAT)
    except CannotStart:
        return "the broker does not answer"
    if Reading.objects.filter(state=Reading.State.READING, due_at__gt=Now()).exists():
        return ""
    if leases.due().filter(due_at__lt=Now() - PATIENCE).exists():
        return "documents wait, and no worker reads them"
    return "" if has_pulse else "no scheduled task has run lately"
