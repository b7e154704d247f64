import json

import psycopg
import pytest
from django.db import IntegrityError, connection
from django.db.models.functions import Now

from kb.alignment import inquiries
from kb.alignment.job import alignment
from kb.alignment.rules import answer_proposal, open_proposals
from kb.documents.intake import add_file
from kb.errors import Changed
from kb.jobs import tasks
from kb.ledger.actions import act
from kb.ledger.declarations import declare
from kb.ledger.verify import differences
from kb.llm import client
from kb.models import Base, Fact, JobState, ModelCall, Reading, Rule
from tests.fixtures.phrases import phrased, post

PAYS = phrased("Acme/organization", "pays wages to", "Ida/person")
SAW = phrased("Ida/person", "saw", "Acme/organization")


@pytest.fixture(autouse=True)
def verified(base):
    yield
    assert list(differences(base)) == []


def items(request):
    return json.loads(request.body["messages"][1]["content"])["items"]


def choosing(**by_phrase):
    def reply(request):
        chosen = {each["item"]: by_phrase.get(each["phrase"].split()[0], []) for each in items(request)}
        return {"answers": [{"item": item, "options": options} for item, options in chosen.items()]}

    return reply


def facts(base):
    found = Fact.objects.current().filter(base=base)
    return sorted((f.subject.name, f.property, f.object.name if f.object else f.value, f.implied) for f in found)


def run_now(base):
    JobState.objects.filter(error="").update(due_at=Now())
    return alignment.run(base.id)


def test_statements_with_no_phrase_bring_no_work(base, tell):
    tell(base, "note", "Ida", "Bo", "Cy")
    assert alignment.is_idle(base)
    assert not alignment.due().exists()


def test_signatures_are_asked_about_once_in_batches(base, endpoint, monkeypatch, api, viewer):
    monkeypatch.setattr(inquiries, "BATCH", 2)
    post(base, "one", PAYS, SAW)
    post(base, "two", PAYS, phrased("Bo/person", "met", "Ida/person"))
    assert not api(viewer).get(f"/api/kbs/{base.id}/status").json()["idle"]

    endpoint.default = choosing(pays=["works_for (reversed)"])
    monkeypatch.setattr(tasks.run_job, "apply_async", lambda arguments, expires: tasks.run_job(*arguments))
    Base.objects.update(governor=False, errata=False)
    tasks.start_jobs()
    assert [len(items(request)) for request in endpoint.requests] == [2, 1]
    assert items(endpoint.requests[1])[0]["options"] == ["reports_to (reversed)", "reports_to"]
    assert facts(base) == [("Ida", "works_for", "Acme", False)]
    # The next sweep indexes the new fact.
    tasks.start_jobs()
    assert api(viewer).get(f"/api/kbs/{base.id}/status").json()["idle"]
    assert not alignment.run(base.id)

    post(base, "three", phrased("Bo/person", "saw", "Acme/organization"))
    assert alignment.is_idle(base)
    alignment.run(base.id)
    assert len(endpoint.requests) == 2


def test_only_new_candidates_bring_another_question(base, actor, endpoint):
    post(base, "one", phrased("Ely/place", "hosted", "Deed/contract"))
    alignment.finish(base)
    assert not endpoint.requests

    endpoint.default = choosing(hosted=["venue (reversed)"])
    unrelated = {"key": "likes", "domain": ["person"]}
    for declared in ({"key": "files", "domain": ["place"], "range": ["contract"]}, unrelated):
        declare(base, actor, {"properties": [declared]})
        alignment.finish(base)
    declare(base, actor, {"properties": [{"key": "venue", "domain": ["contract"], "range": ["place"]}]})
    alignment.finish(base)
    assert [items(request)[0]["options"] for request in endpoint.requests] == [["files"], ["venue (reversed)"]]
    assert facts(base) == [("Deed", "venue", "Ely", False)]


@pytest.mark.parametrize("options", [["works_for"], ["made_up"], ["works_for (reversed)", "advises (reversed)"], [{}]])
def test_an_answer_that_is_not_one_offered_option_binds_nothing(base, endpoint, options):
    post(base, "one", PAYS)
    endpoint.script(choosing(pays=options))
    alignment.finish(base)
    assert not Rule.objects.exists()


def test_an_item_left_out_is_asked_again(base, endpoint):
    post(base, "one", PAYS, SAW)
    endpoint.script({"answers": [{"item": 2, "options": []}, {"item": 9, "options": []}, "x"]}, choosing())
    alignment.finish(base)
    assert [item["phrase"] for item in items(endpoint.requests[1])] == ["pays wages to"]


def test_what_a_person_decided_or_reverted_stays_so(base, actor, endpoint):
    post(base, "one", PAYS, SAW)
    act(base, actor, {"kind": "bind", "signature": base.signatures.get(phrase="saw").id, "property": None})
    endpoint.default = choosing(pays=["works_for (reversed)"])
    alignment.finish(base)
    act(base, actor, {"kind": "revert", "action": base.actions.get(agent="aligner").id})
    declare(base, actor, {"properties": [{"key": "knows"}]})
    alignment.finish(base)
    assert facts(base) == []
    assert {item["phrase"] for request in endpoint.requests for item in items(request)} == {"pays wages to"}


def test_it_waits_for_documents_being_read_and_for_another_worker(base, actor):
    post(base, "one", PAYS)
    add_file(base, actor, "note.txt", b"Some words.")
    assert not alignment.run(base.id)
    Reading.objects.update(state="failed")
    assert alignment.due().exists()
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("SELECT pg_advisory_lock(hashtext('alignment'), %s::int)", [base.id])
        assert not alignment.run(base.id)


@pytest.mark.parametrize("is_down", [True, False])
def test_failures_are_retried_a_few_times_and_then_shown(base, endpoint, api, editor, monkeypatch, is_down):
    monkeypatch.setattr(client, "PAUSES", [])
    post(base, "one", PAYS)
    endpoint.default = endpoint.error(503) if is_down else {"answers": []}
    assert alignment.run(base.id)
    assert not alignment.run(base.id)
    assert "try again" in alignment.describe(base)["note"]
    assert [run_now(base) for _ in range(4)] == [True, True, True, False]
    assert len(endpoint.requests) == 4

    post(base, "two", SAW)
    assert alignment.is_idle(base)
    url = f"/api/kbs/{base.id}/alignment"
    shown = api(editor).get(url).json()
    assert shown["status"] == "failed" and shown["error"]
    assert api(editor).post(f"{url}/retry").json()["status"] == "working"
    endpoint.default = choosing(pays=["works_for (reversed)"])
    alignment.finish(base)
    assert (alignment.describe(base)["status"], len(facts(base))) == ("idle", 1)


def test_a_job_that_keeps_killing_its_worker_is_given_up(base):
    post(base, "one", PAYS)
    JobState.objects.create(base=base, kind="alignment", attempts=6)
    alignment.run(base.id)
    assert "stopped 6 times" in alignment.describe(base)["error"]


def test_it_stops_at_the_daily_budget(base, endpoint, monkeypatch):
    monkeypatch.setattr(inquiries, "BATCH", 1)
    Base.objects.update(daily_token_budget=50)
    post(base, "one", PAYS, SAW)
    endpoint.default = choosing()
    alignment.finish(base)
    assert len(endpoint.requests) == 1
    assert "budget" in alignment.describe(base)["note"]
    ModelCall.objects.all().delete()
    run_now(base)
    assert (len(endpoint.requests), alignment.is_idle(base)) == (2, True)


def test_a_proposed_rule_waits_for_a_person(base, actor, endpoint):
    runs = [phrased(f"{name}/person", "runs", f"{name} Ltd/organization") for name in ("Ida", "Bo", "Cy")]
    post(base, "one", *(each | {"property": "chief_executive_of"} for each in runs))
    endpoint.script(choosing(runs=["works_for", "advises", "chief_executive_of"]))
    alignment.finish(base)
    proposals = {proposal.property: proposal.id for proposal in open_proposals(base)}
    assert (sorted(proposals), len(facts(base))) == (["advises", "works_for"], 3)

    answer_proposal(base, actor, proposals["advises"], approve=False)
    answer_proposal(base, actor, proposals["works_for"], approve=True)
    with pytest.raises(Changed):
        answer_proposal(base, actor, proposals["advises"], approve=True)
    assert ("Bo", "works_for", "Bo Ltd", True) in facts(base)
    declare(base, actor, {"properties": [{"key": "knows"}]})
    alignment.finish(base)
    assert (len(facts(base)), open_proposals(base).count()) == (6, 0)


def reading_rule(base, actor, key, *wordings):
    post(base, "one", *(phrased(f"Firm {n}/organization", "is", words) for n, words in enumerate(wordings)))
    signature = base.signatures.get().id
    act(base, actor, {"kind": "bind", "signature": signature, "property": None})
    return act(base, actor, {"kind": "imply", "signature": signature, "property": key, "reads": True}).rule


def test_each_wording_is_read_once(base, actor, endpoint):
    reading_rule(base, actor, "headquarters", "a Bergen yard", "A bergen yard", "a small yard")

    def reply(request):
        if "options" in items(request)[0]:
            return choosing()(request)
        targets = {each["item"]: "Bergen" if "ergen" in each["words"] else None for each in items(request)}
        return {"answers": [{"item": item, "target": target} for item, target in targets.items()]}

    endpoint.default = reply
    alignment.finish(base)
    assert len(items(endpoint.requests[0])) == 2
    post(base, "two", phrased("Firm 9/organization", "is", "a Bergen yard"))
    assert facts(base) == [(f"Firm {n}", "headquarters", "Bergen", True) for n in (0, 1, 9)]
    act(base, actor, {"kind": "revert", "action": Rule.objects.get(words="a bergen yard").action_id})
    assert (facts(base), alignment.is_idle(base)) == ([], True)


def test_a_target_that_the_checks_refuse_is_recorded_as_none(base, actor, endpoint):
    reading_rule(base, actor, "founded", "an old yard")
    endpoint.script({"answers": [{"item": 1, "target": "long ago"}]})
    alignment.finish(base)
    assert facts(base) == []
    assert "refused" in base.actions.get(kind="gloss").why


@pytest.fixture
def local(endpoint, monkeypatch):
    """The scripted endpoint, asked as the local model is. It is sure of the claims that are given to it."""

    class Local(client.Model):
        def __init__(self, *args, **options):
            super().__init__(*args, **options)
            self.is_local = True

    def believe(odds):
        def reply(request):
            yes = odds.get(request.body["messages"][-1]["content"].rpartition("Claim: ")[2], 0.01)
            return endpoint.odds({"yes": yes, "no": 1 - yes})

        endpoint.default = reply

    monkeypatch.setattr("kb.jobs.job.Model", Local)
    return believe


@pytest.mark.parametrize(
    ("odds", "bound"),
    [
        ({"Ida works for Acme.": 0.99}, ["works_for"]),
        ({"Ida works for Acme.": 0.7}, []),
        ({"Ida works for Acme.": 0.99, "Ida advises Acme.": 0.99}, []),
    ],
)
def test_the_local_model_binds_only_when_sure_of_one_meaning(base, local, odds, bound):
    post(base, "one", PAYS)
    local(odds)
    alignment.finish(base)
    assert [fact[1] for fact in facts(base)] == bound


@pytest.mark.parametrize(("odds", "made"), [(0.99, 1), (0.6, 0)])
def test_the_local_models_gloss_is_checked_by_a_closed_question(base, actor, local, endpoint, odds, made):
    reading_rule(base, actor, "headquarters", "a Bergen yard")
    endpoint.script({"answers": [{"item": 1, "target": "Bergen"}]})
    local({"Firm 0 has its head office in Bergen.": odds})
    alignment.finish(base)
    assert len(facts(base)) == made


@pytest.mark.parametrize("fault", [None, IntegrityError])
def test_a_purge_ends_the_round_and_fails_no_job(base, monkeypatch, fault):
    def purge(model):
        Base.objects.update(purged_at=Now())
        if fault:
            raise fault

    post(base, "one", PAYS)
    monkeypatch.setattr(alignment, "steps", lambda base, model: [purge, lambda model: pytest.fail("a stale step ran")])
    assert alignment.run(base.id)
    assert (JobState.objects.get(kind="alignment").error, alignment.due().exists()) == ("", True)
