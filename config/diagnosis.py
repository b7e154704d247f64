"""What `doctor` checks. It starts no server, so it sees what a user would."""

import os
import secrets
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import NamedTuple

import psycopg
from celery import current_app
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from config import pulse
from config.runtime.backups import unknown_migrations
from config.runtime.connections import CONNECT_SECONDS, broker_client, database_address
from config.runtime.errors import CannotStart
from config.runtime.process import wait_until
from kb.errors import Refused
from kb.jobs import job_named
from kb.llm.checking import ask_if_ready
from kb.llm.client import Model
from kb.llm.local.weights import is_fetched
from kb.management.terminal import printable
from kb.models import JobState, Reading
from kb.quotes import squeeze
from kb.reading import leases
from kb.secrets import hide

WORKER_SECONDS: float = 15
# Two of the scheduler's turns. Health is more patient.
_RECENTLY = timedelta(seconds=10)
_START = "Start `factledger serve`."


class Finding(NamedTuple):
    part: str
    is_sound: bool
    words: str


class Fault(Exception):
    pass


def _database() -> str:
    try:
        psycopg.connect(**database_address(settings.FACTLEDGER_HOME), connect_timeout=CONNECT_SECONDS).close()
    except psycopg.Error as error:
        if os.environ.get("DATABASE_URL"):
            raise Fault(f"DATABASE_URL does not answer: {error}") from None
        raise Fault(f"The embedded one of {settings.FACTLEDGER_HOME} is not running. {_START}") from None
    executor = MigrationExecutor(connection)
    if unknown_migrations(executor.loader.applied_migrations):
        raise Fault("A later release of Factledger has changed it. Run that one, or restore a backup.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise Fault(f"It is older than the code. {_START}")
    return f"PostgreSQL {connection.pg_version // 10_000}, migrated."  # type: ignore[attr-defined]


def _broker() -> str:
    try:
        with broker_client(settings.CELERY_BROKER_URL) as broker:
            return f"Messages waiting: {broker.llen(settings.CELERY_TASK_DEFAULT_QUEUE)}."
    except CannotStart as error:
        raise Fault(error if os.environ.get("REDIS_URL") else f"The embedded one is not running. {_START}") from None


def _worker() -> str:
    name = secrets.token_hex()
    current_app.send_task("config.pulse", [name], expires=WORKER_SECONDS)
    if not wait_until(lambda: pulse.was_noted(name), WORKER_SECONDS):
        raise Fault(f"None took a task within {WORKER_SECONDS:g} s. It has stopped, or all its threads are busy.")
    return "It took a task."


def _beat() -> str:
    if not wait_until(lambda: pulse.was_noted(pulse.BEAT, _RECENTLY), WORKER_SECONDS):
        raise Fault("It sends no scheduled tasks, so lost work is not picked up. One `serve` must run the role beat.")
    return "It sends scheduled tasks."


def _work() -> str:
    if cause := pulse.why_stuck():
        raise Fault(f"It is stuck: {cause}.")
    failed = Reading.objects.filter(state=Reading.State.FAILED, version__counts=True).count()
    return f"Documents to read: {leases.wanted().count()}. Failed readings: {failed}."


def _jobs() -> str:
    """A fault of the embedding model shows only here."""
    resting = JobState.objects.exclude(error="").select_related("base").order_by("id")
    failed = [state for state in resting if job_named(state.kind).describe(state.base)["status"] == "failed"]
    if failed:
        first = failed[0]
        raise Fault(f"Failed: {len(failed)}. “{job_named(first.kind).title}”, in base {first.base_id}: {first.error}")
    return "None has failed."


def _files() -> str:
    try:
        default_storage.delete(default_storage.save("doctor", ContentFile(b"")))
    except Exception as error:  # Each storage has errors of its own.
        raise Fault(f"Originals cannot be stored: {error}") from None
    return "Originals can be stored."


def _model() -> str:
    model = Model()
    if model.is_local and not is_fetched(settings.FACTLEDGER_CACHE, os.environ.get("FACTLEDGER_LOCAL_MODEL", "")):
        return f"{model.name} is fetched when a document first needs it, or by `factledger model`."
    ask_if_ready(model)
    return f"{model.name} answers, {'on this machine' if model.is_local else 'at its endpoint'}."


# Each with the parts that it cannot be checked without.
_CHECKS: dict[str, tuple[Callable[[], str], tuple[str, ...]]] = {
    "database": (_database, ()),
    "broker": (_broker, ()),
    "worker": (_worker, ("broker",)),
    "beat": (_beat, ("worker",)),
    "work": (_work, ("database", "broker")),
    "jobs": (_jobs, ("database",)),
    "files": (_files, ()),
    "model": (_model, ()),
}


def findings() -> Iterator[Finding]:
    sound = set()
    for part, (check, needs) in _CHECKS.items():
        try:
            for needed in needs:
                if needed not in sound:
                    raise Fault(f"It cannot be checked without the {needed}.")
            yield Finding(part, True, check())
            sound.add(part)
        except (Fault, Refused, CannotStart) as fault:
            yield Finding(part, False, printable(squeeze(hide(str(fault)))))
