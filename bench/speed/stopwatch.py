"""Times named pieces of work, each within a limit."""

import cProfile
import math
import os
import pstats
import signal
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any

from django.db import connection
from pydantic import BaseModel

_PROFILE_LINES, _QUERY_LINES = 35, 8


class Timing(BaseModel):
    samples: int = 0
    p50_ms: float | None = None
    p95_ms: float | None = None
    # It was stopped after this many seconds.
    over_limit: float | None = None
    error: str | None = None
    peak_mb: int | None = None
    load_average: float


class OverLimit(KeyboardInterrupt):
    """An interrupt, so that the database driver cancels its query and no job takes it for a fault of its own."""


def timing_of(seconds: Sequence[float] = (), **more: Any) -> Timing:
    """The first of several is a warm-up, and is left out."""
    ordered = sorted(seconds[1:] or seconds)
    p50, p95 = (round(ordered[math.ceil(q * len(ordered)) - 1] * 1000, 3) if ordered else None for q in (0.5, 0.95))
    return Timing(samples=len(ordered), p50_ms=p50, p95_ms=p95, load_average=round(os.getloadavg()[0], 1), **more)


class Stopwatch:
    def __init__(self, limit: float, profiles: bool = False) -> None:
        self.limit, self.profiles = limit, profiles
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.peak_mb: dict[str, int | None] = {}
        self.running = ""

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        self.running = name
        with ExitStack() as stack:
            stack.enter_context(_within(self.limit))
            if self.profiles:
                stack.enter_context(profiled(name))
            started = perf_counter()
            yield
            self.seconds[name].append(perf_counter() - started)
        self.running = ""

    def timings(self) -> dict[str, Timing]:
        return {name: timing_of(seconds, peak_mb=self.peak_mb.get(name)) for name, seconds in self.seconds.items()}


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise OverLimit

    before = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@contextmanager
def profiled(name: str) -> Iterator[None]:
    """Prints where this thread's time went, and its slowest queries."""
    queries: dict[str, list[float]] = defaultdict(list)

    def timed(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        started = perf_counter()
        try:
            return execute(sql, *rest)
        finally:
            queries[str(sql)].append(perf_counter() - started)

    profile = cProfile.Profile()
    try:
        with connection.execute_wrapper(timed), profile:
            yield
    finally:
        print(f"\n{name}: {sum(map(len, queries.values()))} queries, {sum(map(sum, queries.values())):.3f} s in them")
        for sql in sorted(queries, key=lambda sql: -sum(queries[sql]))[:_QUERY_LINES]:
            words = " ".join(sql.replace('"', "").split())
            print(f"{sum(queries[sql]) * 1000:9.1f} ms {len(queries[sql]):5} x {words[:90]} … {words[90:][-170:]}")
        pstats.Stats(profile).sort_stats("cumulative").print_stats("/(kb|governance|errata)/", _PROFILE_LINES)
