"""The job around the reader. A stand-in reads each chunk with one request: prompts and checks have their own tests."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.models import F
from django.utils import timezone

from kb.documents.chunks import chunks
from kb.documents.versions import post_document, state_of
from kb.errors import Changed
from kb.ledger.actions import act
from kb.ledger.bases import create_base
from kb.ledger.declarations import declare
from kb.ledger.drafts import DocumentDraft, ReadStatement
from kb.llm import client, usage
from kb.models import Action, Document, Drop, ModelCall, Reading, Statement
from kb.reading import jobs, leases, pipeline, tasks, versions
from kb.reading.results import ChunkReading, Dropped

SCHEMA = {"type": "object", "required": ["people"]}
FILLER = "The rest of this section concerns the car park. " * 30


def section(person, extra=""):
    return f"# Staff\n\n{person} works at Calder.{extra} {FILLER}\n\n"


def sections(count):
    return "".join(section(f"Person{number}") for number in range(1, count + 1))


def read_chunk(model, ontology, chunk, context):
    question = f"Known: {[known.name for known in context.names]}\n{chunk.text}"
    people = model.structured("read", [{"role": "user", "content": question}], SCHEMA, 100)["people"]
    statements = [
        ReadStatement(
            subject={"name": person, "class": "person"},
            phrase="works at",
            object={"name": "Calder", "class": "organization"},
            quote=f"{person} works at Calder.",
            quote_start=chunk.text.index(person),
        )
        for person in people
        if person in chunk.text
    ]
    drops = [Dropped(reason="name_not_found", detail=person) for person in people if person not in chunk.text]
    return ChunkReading(statements=statements, drops=drops, names=[statement.subject for statement in statements])


def honest(request):
    return {"people": re.findall(r"(\w+) works at", request.text)}


@pytest.fixture(autouse=True)
def reader(endpoint, monkeypatch):
    monkeypatch.setattr(pipeline, "read_chunk", read_chunk)
    endpoint.default = honest


@pytest.fixture
def post(base, actor):
    def post(text, name="memo", date=None):
        return post_document(base, actor, DocumentDraft(name=name, text=text, date=date)).version.reading

    return post


@pytest.fixture
def sent(monkeypatch):
    """The messages that tasks send."""
    messages = []
    monkeypatch.setattr(tasks.read, "delay", lambda *args: messages.append(args))
    return messages


def read(reading):
    jobs.read(reading.id)
    return Reading.objects.get(id=reading.id)


def make_due(reading):
    Reading.objects.filter(id=reading.id).update(due_at=timezone.now() - timedelta(seconds=1))


def people_in(reading):
    return list(
        Statement.objects.filter(version=reading.version).order_by("id").values_list("subject__name", flat=True)
    )


def asked_about(requests):
    return [person for request in requests for person in honest(request)["people"]]


def test_a_document_is_read_once_with_its_drops_and_its_account(endpoint, post, base):
    endpoint.script({"people": ["Person1", "Nobody"]})
    reading = post(sections(2))
    assert not jobs.is_idle(base)

    reading = read(reading)
    assert (reading.state, reading.chunks_done, reading.chunks_total) == ("done", 2, 2)
    assert people_in(reading) == ["Person1", "Person2"]
    assert Statement.objects.get(subject__name="Person2").quote_start == reading.version.text.index("Person2")
    assert list(Drop.objects.values_list("reason", "detail")) == [("name_not_found", "Nobody")]
    assert "Known: ['Person1']" in endpoint.requests[1].text
    assert usage.spend(reading.version.model_calls.all()) == [usage.Spend("read", 2, 0, 0, 200, None, 40)]
    assert jobs.is_idle(base)
    assert not jobs.read(reading.id)


def test_an_unusable_reply_fails_the_document_and_a_retry_pays_for_that_chunk(endpoint, post, base):
    endpoint.default = lambda request: SCHEMA if "Person2 works" in request.text else honest(request)
    reading = read(post(sections(3)))
    assert reading.state == "failed"
    assert re.search("Chunk 2 of 3.*schema itself", reading.error)
    assert people_in(reading) == []
    assert jobs.is_idle(base)

    endpoint.default = honest
    endpoint.requests.clear()
    assert jobs.retry(reading.version.document).state == "queued"
    reading = read(reading)
    assert (reading.state, reading.error) == ("done", "")
    assert asked_about(endpoint.requests) == ["Person2"]
    with pytest.raises(Changed):
        jobs.retry(reading.version.document)


def test_a_hang_on_one_chunk_costs_only_that_chunk(endpoint, post, monkeypatch):
    def hang(request):
        monkeypatch.delenv("FACTLEDGER_MODEL_TIMEOUT")
        return endpoint.hang(request)

    def impatient(model, ontology, chunk, context):
        if len(endpoint.requests) == 6:
            monkeypatch.setenv("FACTLEDGER_MODEL_TIMEOUT", "0.5")
        return read_chunk(model, ontology, chunk, context)

    monkeypatch.setattr(pipeline, "read_chunk", impatient)
    endpoint.script(*[honest] * 6, hang)
    reading = read(post(sections(10)))
    assert (reading.state, reading.chunks_done) == ("queued", 9)
    assert re.search("Chunk 7 of 10.*did not answer", reading.note)
    assert reading.due_at > timezone.now()

    make_due(reading)
    reading = read(reading)
    assert (reading.state, reading.note) == ("done", "")
    assert asked_about(endpoint.requests[10:]) == ["Person7"]
    assert people_in(reading) == [f"Person{number}" for number in range(1, 11)]


def test_a_model_that_fails_everywhere_is_not_paid_for_every_chunk(endpoint, post):
    endpoint.default = ""
    assert read(post(sections(10))).state == "failed"
    assert len(endpoint.requests) == versions.MOST_FAULTS_IN_A_ROW * client.TRIES


def test_a_wrong_key_fails_at_once(endpoint, post):
    endpoint.default = endpoint.error(401)
    reading = read(post(sections(3)))
    assert (reading.state, len(endpoint.requests)) == ("failed", 1)
    assert "key is wrong" in reading.error


def test_an_outage_is_waited_out_a_few_times_and_then_fails(endpoint, post):
    endpoint.default = endpoint.error(503)
    reading, states = post(sections(1)), []
    for _ in range(len(jobs.RETRY_WAITS) + 1):
        make_due(reading)
        reading = read(reading)
        states.append(reading.state)
    assert states == ["queued"] * len(jobs.RETRY_WAITS) + ["failed"]
    assert "503" in reading.error


def test_a_long_retry_after_frees_the_worker(endpoint, post):
    endpoint.script(endpoint.error(429, headers={"Retry-After": "7200"}))
    reading = read(post(sections(1)))
    assert reading.due_at > timezone.now() + timedelta(hours=1)
    assert not jobs.read(reading.id)


def test_a_local_model_that_cannot_be_had_fails_the_document(post, monkeypatch):
    monkeypatch.delenv("FACTLEDGER_MODEL")
    assert "FACTLEDGER_LOCAL_MODEL" in read(post(sections(1))).error


def test_statements_and_the_done_mark_land_together_or_not_at_all(post, monkeypatch):
    def broken(*args, **options):
        raise KeyError("the document's own words")

    monkeypatch.setattr(Drop.objects, "bulk_create", broken)
    reading = read(post(sections(1)))
    assert (reading.state, people_in(reading)) == ("failed", [])
    assert "KeyError" in reading.error
    assert "own words" not in reading.error


def test_a_new_version_reads_only_the_chunks_that_changed(endpoint, post):
    read(post(sections(4), date="2024-01-05"))
    endpoint.requests.clear()
    reading = read(post(section("Newcomer") + sections(4).replace("Person3", "Successor"), date="2024-06-01"))
    assert asked_about(endpoint.requests) == ["Newcomer", "Successor"]
    assert people_in(reading) == ["Newcomer", "Person1", "Person2", "Successor", "Person4"]


def test_a_chunk_whose_time_words_now_mean_another_date_has_changed(endpoint, post):
    text = section("Person1", " She came last month.") + section("Person2", " He came in May 2020.")
    read(post(text + section("Person3"), date="2024-01-05"))
    endpoint.requests.clear()
    read(post(text, date="2024-06-01"))
    assert asked_about(endpoint.requests) == ["Person1"]


def test_a_document_deleted_and_added_again_is_read_afresh(endpoint, post, base, actor):
    reading = read(post(sections(1)))
    act(base, actor, {"kind": "delete_document", "document": reading.version.document_id})
    read(post(sections(1)))
    assert len(endpoint.requests) == 2


def test_a_superseded_version_rests_until_it_is_restored(endpoint, post, base, actor):
    old, new = post(section("Old")), post(section("New"))
    assert not jobs.read(old.id)
    assert read(new).state == "done"
    assert jobs.is_idle(base)

    act(base, actor, {"kind": "revert", "action": new.version.action_id})
    assert not jobs.is_idle(base)
    assert jobs.read()
    assert people_in(old) == ["Old"]


def after_first_chunk(monkeypatch, happen):
    happenings = [happen]

    def interrupted(*args):
        result = read_chunk(*args)
        while happenings:
            happenings.pop()()
        return result

    monkeypatch.setattr(pipeline, "read_chunk", interrupted)


@pytest.mark.parametrize("count", [1, 3])
def test_deleting_stops_the_reading_and_restoring_resumes_it(endpoint, post, base, actor, monkeypatch, count):
    reading = post(sections(count))
    document = reading.version.document_id
    after_first_chunk(monkeypatch, lambda: act(base, actor, {"kind": "delete_document", "document": document}))
    read(reading)
    assert (state_of(Document.objects.get()), len(endpoint.requests), people_in(reading)) == ("deleted", 1, [])
    assert jobs.is_idle(base)

    act(base, actor, {"kind": "revert", "action": Action.objects.get(kind="delete_document").id})
    assert read(reading).state == "done"
    assert len(endpoint.requests) == len(people_in(reading)) == count


def test_a_date_corrected_in_mid_reading_is_the_one_that_lands(endpoint, post, base, actor, monkeypatch):
    reading = post(sections(1), date="2024-01-05")
    correction = {"kind": "redate_document", "document": reading.version.document_id, "date": "2023-02-01"}
    after_first_chunk(monkeypatch, lambda: act(base, actor, correction))
    assert jobs.finish(reading.id).state == "done"
    assert (Statement.objects.get().anchor, len(endpoint.requests)) == ("2023-02-01", 1)


def test_reading_waits_for_the_next_days_budget(endpoint, post, base):
    base.daily_token_budget = 200
    base.save(update_fields=["daily_token_budget"])
    reading = jobs.finish(post(sections(3)).id)
    assert (reading.state, reading.chunks_done, reading.note) == ("queued", 2, leases.BUDGET_NOTE)
    assert usage.charged_today(base) == 240
    assert not jobs.read()

    ModelCall.objects.update(at=F("at") - timedelta(days=1))
    assert jobs.read()
    assert len(people_in(reading)) == len(endpoint.requests) == 3


def test_a_budget_of_zero_pauses_its_own_base_until_it_is_raised(endpoint, post, base):
    base.daily_token_budget = 0
    base.save(update_fields=["daily_token_budget"])
    reading = read(post(sections(1)))
    assert (reading.note, endpoint.requests) == (leases.BUDGET_NOTE, [])
    base.daily_token_budget = None
    base.save(update_fields=["daily_token_budget"])
    assert read(reading).state == "done"


@pytest.mark.parametrize("reported", [None, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": "many"}])
def test_usage_that_is_not_reported_is_not_zero_and_still_costs_budget(endpoint, post, base, reported):
    endpoint.script(endpoint.error(503), endpoint.completion({"people": []}, usage=reported))
    read(post(sections(1)))
    assert usage.spend(base.model_calls.all()) == [usage.Spend("read", 2, 1, 1, None, None, None)]
    assert usage.charged_today(base) > len(FILLER) / 5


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


def test_a_worker_that_lost_its_lease_lands_nothing(post, monkeypatch):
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
    after_first_chunk(monkeypatch, lambda: tasks.read(second.id))
    tasks.read(first.id)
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
def test_workers_read_documents_at_once_and_each_only_once(endpoint, post):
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
