"""Times every operation on one base, as it grows through the sizes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fnmatch import fnmatch
from functools import partial
from time import monotonic
from unittest.mock import patch

from django.contrib.auth.models import User
from django.db import connection
from django.test import override_settings

from bench.speed import growth, tasks
from bench.speed.client import Http
from bench.speed.endpoint import embedding_in_process
from bench.speed.operations import OPERATIONS, Operation
from bench.speed.processes import SERVER, WEB_ALONE, own_peak_megabytes, peak_megabytes, serving
from bench.speed.result import Options, Size, Timed
from bench.speed.scene import Scene
from bench.speed.stopwatch import OverLimit, Stopwatch, timing_of
from config.runtime.errors import CannotStart
from kb.errors import Invalid, Refused
from kb.ledger.bases import create_base
from kb.ledger.queries import moment
from kb.ledger.sql import rows
from kb.models import Base, Fact

BASE = "features"
MOST_EMBEDDED = 100_000
_FEWEST_RUNS, _MOST_RUNS, _SECONDS_OF_RUNS = 4, 200, 0.3
# Indexing must finish, or no figure of search would mean anything.
_INDEXING_SECONDS = 86_400
_TABLES = """
    SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables WHERE n_live_tup > 0 ORDER BY 2 DESC LIMIT 15
"""

Show = Callable[[str, Timed], None]


def chosen(patterns: list[str]) -> dict[str, Operation]:
    for pattern in patterns:
        if pattern != "none" and not any(fnmatch(name, pattern) for name in OPERATIONS):
            raise Invalid(f"{pattern!r} is none of: {', '.join(OPERATIONS)}", "--only")
    return {name: each for name, each in OPERATIONS.items() if any(fnmatch(name, pattern) for pattern in patterns)}


def measure(user: User, size: int, found: Size, options: Options, show: Show) -> None:
    """Fills `found` in, and shows each timing as it comes."""
    base = Base.objects.filter(name=BASE).first() or create_base(user, BASE, governor=False, errata=False)
    if growth.reached(base, "roster") > growth.people_at(size):
        raise Invalid(f"the base in this home has grown past {size:,} facts", "--facts")
    found.statements_a_second = growth.grow(base, size) or found.statements_a_second
    found.facts = Fact.objects.current().filter(base=base).count()

    def run(name: str, operation: Operation, http: Http, limit: float) -> bool:
        moment(base)
        timings = time_operation(name, operation, Scene(base, size, http, Stopwatch(limit, options.profile)))
        for timed_name, timing in timings.items():
            found.operations[timed_name] = timing
            show(timed_name, timing)
        return not any(timing.over_limit for timing in timings.values())

    with _embedder(size):
        growth.vacuum()
        for kind in tasks.job_kinds():
            limit = options.limit if kind == "duplicates" else _INDEXING_SECONDS
            if not run(kind, Operation(partial(tasks.catch_up, kind, "growth"), False), Http(user, None), limit):
                tasks.pass_over_names(base)
        growth.vacuum()
        found.table_bytes = dict(rows(_TABLES))
        ((found.database_bytes,),) = rows("SELECT pg_database_size(current_database())")
    waiting = list(chosen(options.only).items())
    while waiting:
        with _web(user, options.profile) as http, _embedder(size):
            while waiting and run(*waiting.pop(0), http, options.limit):
                pass
            found.web_peak_mb = max(found.web_peak_mb or 0, peak_megabytes(SERVER) or 0) or None
        _end_other_sessions()
    found.tasks_peak_mb = own_peak_megabytes()


def time_operation(name: str, operation: Operation, scene: Scene) -> dict[str, Timed]:
    watch, runs, faults = scene.timed, 0, {}
    repeats = operation.is_flat and not watch.profiles
    try:
        if operation.is_flat and watch.profiles:
            watch.profiles = False
            operation.run(scene)
            watch.profiles = True
        ends = monotonic() + _SECONDS_OF_RUNS
        while not runs or (repeats and runs < _MOST_RUNS and (runs < _FEWEST_RUNS or monotonic() < ends)):
            operation.run(scene)
            runs += 1
    except OverLimit:
        faults[watch.running] = timing_of(over_limit=watch.limit)
    except (Refused, CannotStart, OSError) as error:
        faults[watch.running or name] = timing_of(error=str(error))
    timings = watch.timings() | faults
    return {each: Timed(**timing.model_dump(), is_flat=operation.is_flat) for each, timing in timings.items()}


@contextmanager
def _embedder(size: int) -> Iterator[None]:
    """Past MOST_EMBEDDED, nothing more is embedded. The web server still searches the vectors that there are."""
    off = {"FACTLEDGER_EMBEDDING_MODEL": "off"}
    with embedding_in_process(), patch.dict(os.environ, off) if size > MOST_EMBEDDED else nullcontext():
        yield


@contextmanager
def _web(user: User, in_process: bool) -> Iterator[Http]:
    with override_settings(ROOT_URLCONF="bench.speed.web"), nullcontext() if in_process else serving(WEB_ALONE) as port:
        yield Http(user, port)


def _end_other_sessions() -> None:
    """A query that went over the limit may outlive its server."""
    connection.close()
    rows(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE backend_type = 'client backend' AND state <> 'idle' AND pid <> pg_backend_pid()"
    )
