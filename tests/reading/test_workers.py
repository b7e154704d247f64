"""Leases, turns and requests in flight."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, OperationalError, connection, connections, transaction

from config.runtime.process import wait_until
from kb.documents.chunks import chunks
from kb.documents.versions import post_document
from kb.ledger.bases import create_base
from kb.ledger.declarations import declare
from kb.ledger.drafts import DocumentDraft
from kb.ledger.sql import rows
from kb.llm.errors import Unavailable
from kb.models import ModelCall, Reading
from kb.reading import jobs, leases, tasks, versions
from kb.reading.sharing import Readers, Requests, turn_to_land
from tests.reading.stand_in import (
    after_first_chunk,
    asked_about,
    honest,
    make_due,
    people_in,
    post,
    read,
    reader,
    section,
    sections,
    sent,
)

__all__ = ["post", "reader", "sent"]


def test_a_killed_workers_reading_is_taken_again_when_its_lease_ends(post, sent):
    reading = post(sections(1))
    leases.take(reading.id)
    tasks.sweep()
    assert (sent, jobs.read(reading.id)) == ([], False)

    make_due(reading)
    tasks.sweep()
    assert Reading.objects.get().state == "queued"
    tasks.read(*sent.pop())
    assert (people_in(reading), sent) == (["Person1"], [])


def test_a_worker_that_lost_its_lease_lands_nothing(post, monkeypatch, settings):
    settings.FACTLEDGER_REQUESTS_IN_FLIGHT = 2
    reading = post(sections(2))

    def overtake():
        make_due(reading)
        assert jobs.read(reading.id)

    after_first_chunk(monkeypatch, overtake)
    assert read(reading).state == "done"
    assert people_in(reading) == ["Person1", "Person2"]


def test_a_document_that_keeps_killing_its_worker_fails(endpoint, post):
    reading = post(sections(1))
    for _ in range(jobs.MOST_ATTEMPTS):
        leases.take(reading.id)
        make_due(reading)
    assert "stopped" in read(reading).error
    assert not endpoint.requests


def test_a_killed_worker_uses_up_none_of_the_endpoints_tries(post, monkeypatch):
    def away(*arguments):
        raise Unavailable("It is away.")

    monkeypatch.setattr("kb.reading.versions.read_version", away)
    reading, states = post(sections(1)), []
    for _ in range(len(jobs.RETRY_WAITS) + 1):
        for _ in range(2):
            leases.take(reading.id)
            make_due(reading)
        states.append(read(reading).state)
        make_due(reading)
    assert states == ["queued", "queued", "queued", "failed"]


@pytest.mark.parametrize(("fault", "state"), [(KeyboardInterrupt, "queued"), (OperationalError, "reading")])
def test_ctrl_c_and_a_lost_database_are_not_the_documents_fault(post, monkeypatch, fault, state):
    def interrupt():
        raise fault

    reading = post(sections(1))
    after_first_chunk(monkeypatch, interrupt)
    with pytest.raises(fault):
        jobs.read(reading.id)
    assert leases.wanted().get().state == state


def test_the_local_model_has_one_document_at_a_time_and_passes_the_turn_on(post, sent, monkeypatch):
    first, second = post(section("First"), "first"), post(section("Second"), "second")
    monkeypatch.setattr(jobs, "is_local", lambda: True)
    after_first_chunk(monkeypatch, tasks.read)
    tasks.read()
    assert (people_in(first), people_in(second)) == (["First"], [])
    tasks.read(*sent.pop())
    assert people_in(second) == ["Second"]


def test_a_long_document_lets_a_waiting_one_go_first(endpoint, post, monkeypatch):
    monkeypatch.setattr(versions, "TURN_SECONDS", 0)
    post(sections(3), "long")
    post(section("Short"), "short")
    while jobs.read():
        pass
    assert asked_about(endpoint.requests) == ["Person1", "Short", "Person2", "Person3"]


def test_progress_is_shown_as_it_happens(endpoint, post):
    endpoint.script(endpoint.error(503))
    reading, seen = post(sections(2)), []
    assert len(chunks(reading.version.text)) == 2
    jobs.finish(reading.id, lambda now: seen.append((now.state, now.chunks_done, now.note[:7])))
    assert list(dict.fromkeys(seen)) == [
        ("reading", 0, ""),
        ("reading", 0, "Waiting"),
        ("reading", 1, ""),
        ("reading", 2, ""),
        ("done", 2, ""),
    ]


@pytest.mark.django_db(transaction=True)
def test_workers_read_documents_at_once_and_each_only_once(endpoint, post, settings):
    settings.FACTLEDGER_REQUESTS_IN_FLIGHT = 2
    both_asking = threading.Barrier(2, timeout=30)

    def together(request):
        both_asking.wait()
        return honest(request)

    def work(reading):
        try:
            return jobs.read(reading.id)
        finally:
            connection.close()

    endpoint.default = together
    readings = [post(section(name), name) for name in ("First", "Second")]
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(work, readings * 3)) == 2
    assert [people_in(reading) for reading in readings] == [["First"], ["Second"]]


@pytest.mark.django_db(transaction=True)
def test_a_slow_request_keeps_its_lease(post, monkeypatch):
    reading = post(sections(1))
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0.1)
    lease = leases.take(reading.id)
    first_end = Reading.objects.get().due_at
    with lease.renewed():
        assert any(threading.Event().wait(0.02) or Reading.objects.get().due_at > first_end for _ in range(1500))


def test_a_base_with_no_classes_spends_nothing_and_loses_nothing(endpoint, actor):
    bare = create_base(None, "Bare", None)
    posted = post_document(bare, actor, DocumentDraft(name="memo", text=section("Ida")))
    reading = read(posted.version.reading)
    assert (reading.state, endpoint.requests) == ("failed", [])
    assert "no classes" in reading.error
    declare(bare, actor, {"classes": [{"key": "person"}, {"key": "organization"}]})
    assert people_in(read(jobs.retry(posted.document))) == ["Ida"]


def test_a_documents_chunks_are_read_at_once_after_the_first(endpoint, post, settings):
    settings.FACTLEDGER_REQUESTS_IN_FLIGHT = 3
    three_asking, lock, aloft = threading.Barrier(3, timeout=30), threading.Lock(), [0]

    def together(request):
        with lock:
            aloft.append(aloft[-1] + 1)
        three_asking.wait()
        with lock:
            aloft.append(aloft[-1] - 1)
        return honest(request)

    endpoint.script(honest)
    endpoint.default = together
    reading = read(post(sections(7)))
    assert (reading.state, reading.chunks_done, max(aloft), ModelCall.objects.count()) == ("done", 7, 3, 7)
    assert people_in(reading) == [f"Person{number}" for number in range(1, 8)]
    assert all("Known: ['Person1'" in request.text for request in endpoint.requests[1:])


def test_what_was_in_flight_beside_a_fault_is_not_paid_for_again(endpoint, post, settings):
    settings.FACTLEDGER_REQUESTS_IN_FLIGHT = 16
    endpoint.default = lambda request: endpoint.error(401) if "Person3 works" in request.text else honest(request)
    reading = read(post(sections(5)))
    assert reading.state == "failed"

    endpoint.default = honest
    jobs.retry(reading.version.document)
    assert read(reading).state == "done"
    assert sorted(asked_about(endpoint.requests)) == [f"Person{number}" for number in (1, 2, 3, 3, 4, 5)]


def test_bases_take_turns_however_long_one_queue_is(endpoint, post, actor):
    for name in ("First", "Second", "Third"):
        post(section(name), name)
    post_document(create_base(None, "Small"), actor, DocumentDraft(name="memo", text=section("Other")))
    while jobs.read():
        pass
    assert asked_about(endpoint.requests) == ["First", "Other", "Second", "Third"]


def test_a_base_that_has_every_reader_gets_no_more_and_another_gets_one(post, actor):
    first, _ = (post(section(name), name) for name in ("First", "Second"))
    readers = Readers()
    with readers.next_lease() as taken, readers.next_lease() as refused:
        other = post_document(create_base(None, "Small"), actor, DocumentDraft(name="memo", text="Words."))
        with readers.next_lease() as spare:
            assert (taken.reading_id, refused, spare.reading_id) == (first.id, None, other.version.reading.id)


def test_a_freed_request_goes_to_the_base_that_holds_the_fewest(settings):
    settings.FACTLEDGER_REQUESTS_IN_FLIGHT = 2
    requests, served = Requests(), []
    requests.take(1)
    requests.take(1)
    with ThreadPoolExecutor(2) as pool:
        for waiting, base in enumerate((1, 2), 1):
            pool.submit(lambda base=base: (requests.take(base), served.append(base)))
            assert wait_until(lambda waiting=waiting: len(requests._waiting) == waiting, 30)
        requests.give_back(1)
        wait_until(lambda: served, 30)
        requests.give_back(1)
    assert served == [2, 1]


@pytest.mark.django_db(transaction=True)
def test_the_sweep_neither_waits_for_a_long_write_nor_takes_its_reading(post, sent):
    def sweep():
        try:
            rows("SELECT set_config('lock_timeout', '5s', false)")
            tasks.sweep()
        finally:
            rows("SELECT set_config('lock_timeout', '0', false)")
            connection.close()

    reading = post(sections(1))
    lease = leases.take(reading.id)
    make_due(reading)
    with transaction.atomic(), ThreadPoolExecutor(1) as other:
        lease.release(Reading.State.DONE)
        other.submit(sweep).result()
    assert Reading.objects.get().state == "done"


@pytest.mark.django_db(transaction=True)
def test_a_reader_that_waits_to_land_holds_no_connection():
    held = []

    def land():
        held.append(connections["default"])
        connection.ensure_connection()
        held.append(connection.connection)
        with turn_to_land(1):
            pass

    with ThreadPoolExecutor(1) as other, turn_to_land(1):
        landing = other.submit(land)
        assert wait_until(lambda: len(held) == 2 and held[0].connection is None, 30)
        assert not landing.done()


def test_a_reading_that_is_taken_away_under_its_worker_is_no_fault(post, monkeypatch, caplog):
    def purged(lease, changed):
        Reading.objects.all().delete()
        raise IntegrityError

    monkeypatch.setattr(versions, "read_version", purged)
    assert jobs.read(post(sections(1)).id)
    assert not caplog.records
