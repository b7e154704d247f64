"""Notes through `serve`, with both agents on, timed until the base is idle."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

from django.contrib.auth.models import User
from django.db.models import QuerySet

from bench.speed.client import Http
from bench.speed.endpoint import CHARACTERS_A_TOKEN, EMBEDDING, Endpoint
from bench.speed.notes import ENTITIES, ONTOLOGY, Note, last_days, notes
from bench.speed.processes import SERVE, peak_megabytes, processor_seconds, serving
from bench.speed.result import Audit, Ingested, Mode, Options
from kb.errors import Refused
from kb.jobs import all_jobs
from kb.ledger.bases import create_base
from kb.ledger.declarations import declare
from kb.ledger.write import Actor
from kb.models import Base, Fact, Reading
from kb.models.spelled import spelled_once

_ROLES = ("web", "worker", "postgres")
_LONGEST_WAIT = 600
# Asking takes processor time from the work, so a long wait is asked about seldom.
_PAUSE, _SHARE_OF_THE_WAIT = 0.004, 0.02


def base_for_notes(user: User, name: str, agents: bool) -> Base:
    base = create_base(user, name, pack=None, governor=agents, errata=agents)
    declare(base, Actor(user), ONTOLOGY)
    return base


def wait_for(condition: Callable[[], bool]) -> None:
    started = time.monotonic()
    while not condition():
        waited = time.monotonic() - started
        if waited > _LONGEST_WAIT:
            raise Refused(f"The server's work did not end in {_LONGEST_WAIT} s.")
        time.sleep(_PAUSE + waited * _SHARE_OF_THE_WAIT)


def post(http: Http, base: Base, body: dict[str, str]) -> int:
    return int(http.call("POST", f"/api/kbs/{base.id}/documents", body)["id"])


def wait_until_read(document: int) -> None:
    wait_for(lambda: not _unread(document))


@spelled_once
def _unread(document: int) -> QuerySet[Reading, int]:
    readings = Reading.objects.filter(version__document=document)
    return readings.exclude(state__in=("done", "failed")).values_list("id", flat=True)


def wait_until_idle(http: Http, base: Base) -> None:
    wait_for(lambda: http.call("GET", f"/api/kbs/{base.id}/status")["idle"])


def check_nothing_failed(base: Base) -> None:
    errors = [*Reading.objects.filter(base=base).values_list("error", flat=True)]
    for error in filter(None, errors + [job.describe(base)["error"] for job in all_jobs()]):
        raise Refused(f"The server's work failed: {error}")


def measure(user: User, endpoint: Endpoint, options: Options) -> Iterator[Ingested]:
    """`single` posts a note once the one before is read, as the peer's are added. `bulk` waits for none."""
    written = list(islice(notes(ENTITIES), max(options.docs)))
    with serving(SERVE) as port:
        http = Http(user, port)
        # The worker's start and its imports are not the notes' time.
        _add(http, base_for_notes(user, "warm-up", agents=True), written[:1], "single")
        for mode in options.modes:
            base = base_for_notes(user, f"notes, {mode}", agents=True)
            for first, last in pairwise([0, *options.docs]):
                endpoint.reset()
                before, started = _processor_seconds(), time.perf_counter()
                _add(http, base, written[first:last], mode)
                seconds, used, count = time.perf_counter() - started, _processor_seconds(), last - first
                check_nothing_failed(base)
                to_embed = endpoint.requests.pop(EMBEDDING, 0)
                yield Ingested(
                    mode=mode,
                    documents=f"{first + 1}-{last}",
                    words_per_doc=round(sum(len(note.text.split()) for note in written[first:last]) / count),
                    llm_requests_per_doc=round(endpoint.requests.total() / count, 2),
                    prompt_tokens_per_doc=round(endpoint.characters.total() / count / CHARACTERS_A_TOKEN),
                    embedder_requests_per_doc=round(to_embed / count, 2),
                    docs_per_second=round(count / seconds, 2),
                    requests_and_chars_per_doc_by_prompt={
                        purpose: (round(requests / count, 2), round(endpoint.characters[purpose] / count))
                        for purpose, requests in endpoint.requests.items()
                    },
                    audit=audit(base, written[:last]),
                    load_average=round(os.getloadavg()[0], 1),
                    processor_ms_per_doc={role: round((used[role] - before[role]) * 1000 / count, 1) for role in used},
                    peak_mb={role: peak_megabytes(role) for role in ("web", "worker")},
                )


def _processor_seconds() -> dict[str, float]:
    return {role: processor_seconds(role) for role in _ROLES} | {"benchmark": time.process_time()}


def _add(http: Http, base: Base, added: Sequence[Note], mode: Mode) -> None:
    for note in added:
        document = post(http, base, note.body)
        if mode == "single":
            wait_until_read(document)
    wait_until_idle(http, base)


def audit(base: Base, added: Sequence[Note]) -> Audit:
    ends = last_days(fact for note in added for fact in note.facts)
    truth = {(fact.subject, fact.relation.key, fact.object, fact.start): end for fact, end in ends.items()}
    columns = ("subject__name", "property", "object__name", "holds_from", "holds_to")
    stored = [(row[:4], row[4]) for row in Fact.objects.current().filter(base=base).values_list(*columns)]
    copies = Counter(fact for fact, _ in stored)
    wrong = [end for fact, end in stored if fact in truth and end != truth[fact]]
    return Audit(
        true_facts=len(truth),
        missing=len(truth.keys() - copies.keys()),
        duplicated=len(stored) - len(copies),
        invented=len(copies.keys() - truth.keys()),
        should_have_ended=sum(map(bool, truth.values())),
        left_open=wrong.count(None),
        wrong_end_date=len(wrong) - wrong.count(None),
    )
