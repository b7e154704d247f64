"""Against a slow endpoint: how many requests are in flight, and who waits beside a large upload."""

from collections.abc import Callable
from itertools import islice
from time import perf_counter

from django.conf import settings
from django.contrib.auth.models import User

from bench.speed.client import Http
from bench.speed.endpoint import Endpoint
from bench.speed.ingest import base_for_notes, check_nothing_failed, post, wait_for, wait_until_read
from bench.speed.notes import ENTITIES, notes
from bench.speed.processes import SERVE, serving
from bench.speed.result import Flown
from kb.errors import Refused
from kb.models import Reading

# Enough for about eight rounds of requests.
_NOTES_A_PLACE_IN_THE_UPLOAD = 24


def _seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return round(perf_counter() - started, 2)


def measure(user: User, endpoint: Endpoint, delay: float) -> Flown:
    setting, written = settings.FACTLEDGER_REQUESTS_IN_FLIGHT, notes(ENTITIES)
    small, large = (base_for_notes(user, name, agents=True) for name in ("small", "large"))
    first = next(written)
    with serving(SERVE) as port:
        http = Http(user, port)

        def note() -> None:
            wait_until_read(post(http, small, next(written).body))

        def chat() -> None:
            """No property has these words, so the model is asked."""
            before, name = (
                endpoint.requests["chat"],
                next(f.subject for f in first.facts if f.relation.subject == "person"),
            )
            http.call("POST", f"/api/kbs/{small.id}/chat", {"question": f"Who keeps {name} busy?"})
            if endpoint.requests["chat"] == before:
                raise Refused("Chat answered without the model, so its wait for the model cannot be measured.")

        wait_until_read(post(http, small, first.body))
        chat()
        endpoint.delay = delay
        try:
            alone = _seconds(note), _seconds(chat)
            endpoint.reset()
            for document in [post(http, small, each.body) for each in islice(written, 2 * setting)]:
                wait_until_read(document)
            across_documents = endpoint.most_readings_in_flight

            endpoint.reset()
            text = "\n\n".join(each.text for each in islice(written, _NOTES_A_PLACE_IN_THE_UPLOAD * setting))
            started, upload = perf_counter(), post(http, large, {"name": "annals", "date": "2030", "text": text})
            # Its first chunk is read alone. By then every place is taken.
            wait_for(lambda: endpoint.requests["reading"] > setting)
            across_chunks = endpoint.most_readings_in_flight
            beside = _seconds(note), _seconds(chat)
            outlasted = Reading.objects.get(version__document=upload).state != Reading.State.DONE
            wait_until_read(upload)
        finally:
            endpoint.delay = 0
        for base in (small, large):
            check_nothing_failed(base)
        return Flown(
            reply_seconds=delay,
            setting=setting,
            most_in_flight_across_documents=across_documents,
            most_in_flight_across_chunks=across_chunks,
            upload_requests=endpoint.requests["reading"] - 1,
            upload_seconds=round(perf_counter() - started, 2),
            note_alone_seconds=alone[0],
            note_beside_upload_seconds=beside[0],
            chat_alone_seconds=alone[1],
            chat_beside_upload_seconds=beside[1],
            upload_outlasted_them=outlasted,
        )
