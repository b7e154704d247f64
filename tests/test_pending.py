import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from kb import pending
from kb.models import Fact, Scope
from kb.tokens import issue_token
from tests.fixtures.pending import JOINED, a_pending_fact, reading_of


@pytest.fixture
def agent(editor):
    client = APIClient(HTTP_AUTHORIZATION=f"Bearer {issue_token(editor, scope=Scope.AGENT)[1]}")
    client.default_format = "json"
    return client


def url(base, *more):
    return "/".join(map(str, (f"/api/kbs/{base.id}/review/pending", *more)))


def test_a_remembered_fact_counts_only_after_a_persons_nod(base, agent, api, editor, endpoint):
    endpoint.default = reading_of(JOINED)
    (kept,) = agent.post(url(base), {"text": JOINED}).json()["results"]
    assert agent.post(url(base), {"text": JOINED}).json()["results"] == [kept]
    assert agent.post(url(base, kept["id"]), {"answer": "nod"}).status_code == 403
    assert not Fact.objects.exists()

    person = api(editor)
    action = person.post(url(base, kept["id"]), {"answer": "nod"}).json()["action"]
    (fact,) = person.get(f"/api/kbs/{base.id}/facts").json()["results"]
    assert (fact["valid_from"], fact["confidence"], fact["evidence"][0]["quote"]) == ("2024-03", 1, JOINED)
    assert person.post(url(base, kept["id"]), {"answer": "nod"}).status_code == 404
    assert person.get(url(base)).json()["results"] == []

    person.post(f"/api/kbs/{base.id}/actions/{action}/revert")
    assert person.get(url(base)).json()["results"] == [kept]


def test_a_declined_fact_is_gone(base, api, editor):
    answered = api(editor).post(url(base, a_pending_fact(base, editor).id), {"answer": "decline"})
    assert (answered.json(), pending.waiting(base).count(), Fact.objects.count()) == ({"action": None}, 0, 0)


def test_a_text_with_no_fact_is_refused(base, agent, endpoint):
    endpoint.script(reading_of("Lunch is late."))
    refused = agent.post(url(base), {"text": "Lunch is late."})
    assert (refused.status_code, "no fact" in refused.json()["detail"], base.pending.count()) == (400, True, 0)


def test_the_reader_is_told_the_entities_that_the_text_names(base, agent, endpoint, tell):
    tell(base, "note", "Ida Lund", "Omar")
    endpoint.script(reading_of(JOINED))
    agent.post(url(base), {"text": JOINED})
    assert (endpoint.requests[0].text.count("Ida Lund"), "Omar" in endpoint.requests[0].text) == (2, False)


def test_a_full_queue_is_refused_before_the_model_is_asked(base, agent, editor, monkeypatch):
    monkeypatch.setattr(pending, "MOST_WAITING", 1)
    a_pending_fact(base, editor)
    assert "already wait" in agent.post(url(base), {"text": JOINED}).json()["detail"]


def test_an_agent_token_cannot_pass_the_nod_with_ready_statements(base, agent, editor):
    documents, statement = f"/api/kbs/{base.id}/documents", a_pending_fact(base, editor).statement
    assert agent.post(documents, {"name": "a", "text": JOINED, "statements": [statement]}).status_code == 403
    rows = SimpleUploadedFile("facts.csv", b"subject,property,object\nIda,works_for,Acme\n")
    assert agent.post(documents, {"file": rows}, format="multipart").status_code == 403
    assert not Fact.objects.exists()
    assert agent.post(documents, {"name": "a", "text": JOINED}).status_code == 202
