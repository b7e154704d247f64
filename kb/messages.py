"""Tells the workers of new work. It is on record in PostgreSQL, so with the broker down the sweep finds it."""

import logging
from time import monotonic

from celery import current_app
from django.db import transaction

# After a failure, so that an upload of many files does not wait for a silent broker once for each.
_QUIET_SECONDS = 5

log = logging.getLogger(__name__)
_quiet_until = 0.0


def send_on_commit(task: str, *arguments: int) -> None:
    transaction.on_commit(lambda: _send(task, arguments))


def _send(task: str, arguments: tuple[int, ...]) -> None:
    global _quiet_until
    if monotonic() < _quiet_until:
        return
    try:
        current_app.send_task(task, arguments, retry=False)
    except Exception as error:  # A refusal, a timeout and a wrong password share no base class.
        _quiet_until = monotonic() + _QUIET_SECONDS
        log.warning("The broker took no message, so new work starts once it is back. %s", error)
