"""Tests the model connection. A worker does it: fetching the local model takes minutes, and workers do the reading."""

import logging
from datetime import timedelta
from time import monotonic
from typing import Any

from django.db import transaction
from django.utils import timezone

from kb.errors import Refused
from kb.llm.client import Model
from kb.messages import send_on_commit
from kb.models import Base, ModelCheck

State = ModelCheck.State
# After this long with no news, its message or its worker may be lost, and it can be asked for again.
PATIENCE = timedelta(seconds=60)

log = logging.getLogger(__name__)


def ask_if_ready(model: Model) -> None:
    schema = {"type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}
    model.structured("check", [{"role": "user", "content": 'Answer with the JSON {"ready": true}.'}], schema, 32)


def is_under_way(check: ModelCheck) -> bool:
    return check.state in (State.QUEUED, State.ASKING)


def is_overdue(check: ModelCheck) -> bool:
    return is_under_way(check) and timezone.now() - check.at > PATIENCE


@transaction.atomic
def request_check(base: Base) -> None:
    """One that is under way is left to finish."""
    check, is_new = ModelCheck.objects.select_for_update().get_or_create(base=base)
    if is_new or not is_under_way(check) or is_overdue(check):
        _save(check.id, state=State.QUEUED, note="", seconds=None)
        send_on_commit("kb.check_model", check.id)


def run_check(check_id: int) -> None:
    if not ModelCheck.objects.filter(id=check_id, state=State.QUEUED).update(state=State.ASKING, at=timezone.now()):
        return
    model = Model(ModelCheck.objects.get(id=check_id).base)
    model.report = lambda activity: _save(check_id, note=activity)
    started = monotonic()
    try:
        ask_if_ready(model)
    except Refused as refusal:
        _save(check_id, state=State.FAILED, note=str(refusal))
    except Exception as error:
        log.exception("The test of the model met a fault in Factledger.")
        _save(check_id, state=State.FAILED, note=f"{type(error).__name__}. The server's log has the details.")
    else:
        _save(check_id, state=State.PASSED, note="", model=model.name, seconds=monotonic() - started)


def _save(check_id: int, **fields: Any) -> None:
    ModelCheck.objects.filter(id=check_id).update(at=timezone.now(), **fields)
