"""The job around the reader."""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from kb.documents.versions import state_of
from kb.errors import Changed
from kb.ledger.actions import act
from kb.llm import client, usage
from kb.models import Action, Document, Drop, ModelCall, Statement
from kb.reading import jobs, leases, pipeline, versions
from tests.reading.stand_in import (
    FILLER,
    SCHEMA,
    after_first_chunk,
    asked_about,
    honest,
    make_due,
    people_in,
    post,
    read,
    read_chunk,
    reader,
    section,
    sections,
    sent,
)

__all__ = ["post", "reader", "sent"]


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
