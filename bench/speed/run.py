"""Runs the parts that were asked for, and saves each figure as it comes."""

import os
from functools import partial

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from bench.api import USERNAME
from bench.results import read_json, write_json
from bench.speed import features, flights, ingest, reads, report
from bench.speed.endpoint import scripted_endpoint
from bench.speed.peer import compare, read_peer
from bench.speed.result import Options, Result, Size, Timed
from config.runtime.session import connected

READ_SIZES, FEATURE_SIZES = [10_000, 100_000], [10_000, 100_000, 1_000_000]

say = partial(print, flush=True)


def run(options: Options) -> int:
    """The exit status: 1 if an operation failed or an answer was wrong. Earlier runs' figures are kept."""
    kept = settings.FACTLEDGER_HOME.parent / "speed.json"
    result = Result.model_validate(read_json(kept)) if kept.exists() else Result()
    result.cores, peer, failures = os.cpu_count(), options.peer and read_peer(options.peer), list[bool]()

    def save(line: str) -> None:
        result.slowdown = report.slowdown(result.features)
        result.against_peer = compare(result, peer) if peer else []
        for path in (kept, options.output):
            write_json(path, result)
        say(line)

    def show(name: str, timing: Timed) -> None:
        failures.append(bool(timing.error or (timing.is_flat and timing.over_limit)))
        save(report.timing_line(name, timing))

    # A run asks more questions in a minute than a person may.
    os.environ["FACTLEDGER_QUESTIONS_A_MINUTE"] = "1000000"
    with scripted_endpoint() as endpoint, connected():
        user, _ = User.objects.get_or_create(username=USERNAME, defaults={"password": make_password(None)})
        if "ingest" in options.parts:
            result.ingest = []
            for row in ingest.measure(user, endpoint, options):
                result.ingest.append(row)
                failures.append(bool(row.audit.wrong_facts or row.audit.wrong_ends))
                save(report.ingest_lines(row))
        if "flights" in options.parts:
            result.flights = flights.measure(user, endpoint, options.delay)
            failures.append(not result.flights.upload_outlasted_them)
            save(report.flight_lines(result.flights))
        if "reads" in options.parts:
            result.reads = []
            for size in options.facts or READ_SIZES:
                result.reads.append(reads.measure(user, size, options.queries, options.profile))
                failures.append(result.reads[-1].is_wrong)
                save(report.read_lines(result.reads[-1]))
        if "features" in options.parts:
            for size in options.facts or FEATURE_SIZES:
                say(f"\nFeatures at {size:,} facts")
                features.measure(user, size, result.features.setdefault(size, Size()), options, show)
                save(report.size_lines(result.features[size]))
            say(report.slowdown_lines(result.slowdown))
    return int(any(failures))
