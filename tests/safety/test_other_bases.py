"""Nothing of one base shows in another, even to an admin of both."""

import re

import pytest

from kb.ledger.bases import create_base
from kb.models import Scope
from tests.fixtures.governor import Governed
from tests.safety.scene import Scene
from tests.safety.table import ADMIN, LEAST, TOOLS, USER
from tests.safety.visitor import routes, routes_in_a_base

MARKER = "Zanzibar"
# CSRF tokens, and what follows the clock.
CHANGING = re.compile(r"\b[A-Za-z0-9]{64}\b|\d\d(:|%3A)\d\d[\d:.]*|\b(now|(an?|\d+)\s(second|minute)s?( ago)?)\b")


@pytest.fixture
def another(admin):
    """Its names are those of the first, with the marker added, so that every search comes close to them."""
    return lambda: Scene(create_base(admin, MARKER), admin, MARKER)


def test_a_second_base_changes_no_page_count_suggestion_or_result(visitor, another, model):
    asking = visitor(ADMIN)

    def read_everything():
        replies = {url: asking.ask("GET", url) for url in asking.everything_readable()}
        replies |= {tool: asking.call(tool)[0] for tool in TOOLS if TOOLS[tool][1] == Scope.READ}
        assert [asked for asked, reply in replies.items() if reply.status != 200] == []
        return {asked: CHANGING.sub("", reply.text) for asked, reply in replies.items()}

    before = read_everything()
    another()
    after = read_everything()
    for asked, text in after.items():
        assert MARKER not in text, asked
        assert text.splitlines() == before[asked].splitlines(), asked

    for question in ("Who leads Project Reed?", "What is Ines's salary?", "Is there a staff note?", "What changed?"):
        reply = asking.ask("POST", asking.url("api-chat"), {"question": question})
        assert (reply.status, MARKER in reply.text) == (200, False)
    assert model.requests
    assert not any(MARKER in request.text for request in model.requests)

    for route, name in [("admin:search", "q"), ("api-search", "q"), ("api-entities", "like")]:
        reply = asking.ask("GET", asking.url(route, {name: MARKER}))
        assert (reply.status, f"{MARKER} Ines" in reply.text) == (200, False)
    outsider = visitor(USER)
    assert not any(MARKER in outsider.request("GET", route).text for route in ("admin:index", "api-bases"))


def test_an_id_of_another_base_is_answered_like_one_that_does_not_exist(visitor, scene, another):
    asking, other = visitor(ADMIN), another()
    replies = {}
    for route in routes_in_a_base():
        for name in set(routes()[route]) - {"kb", "base_id", *scene.words(route)}:
            swapped = {name: other.ids(route)[name]}
            replies |= {(route, name, method): asking.request(method, route, **swapped) for method in LEAST[route]}
    ours, theirs, document = scene.fact.subject_id, other.fact.subject_id, other.failed.document.id
    for body in [
        {"kind": "reject", "fact": other.fact.id},
        {"kind": "reject", "fact": scene.fact.id, "document": document},
        {"kind": "keep_both", "conflict": other.conflict.id},
        {"kind": "merge", "entity": theirs, "into": ours},
        {"kind": "merge", "entity": ours, "into": theirs},
        {"kind": "keep_apart", "entity": ours, "other": theirs},
        {"kind": "split", "entity": ours, "documents": [document]},
        {"kind": "delete_document", "document": document},
        {"kind": "bind", "signature": other.rule.signature_id, "property": "advises"},
        {"kind": "revert", "action": other.action.id},
    ]:
        for query in ({}, {"preview": "true"}):
            replies[str(body), str(query)] = asking.ask("POST", asking.url("api-actions", query), body)
    conversation = {"conversation": str(other.answer.conversation)}
    replies["merge"] = asking.ask("POST", asking.url("admin:merge", {"into": theirs}))
    replies["chat page"] = asking.ask("GET", asking.url("admin:chat", conversation))
    replies["chat"] = asking.ask("POST", asking.url("api-chat"), {"question": "And before?"} | conversation)
    assert {asked: reply.outcome for asked, reply in replies.items() if reply.outcome != (404, False)} == {}

    # These may ignore the id, or find nothing.
    for route, query in [
        ("admin:document", {"version": other.failed.version.id, "start": 0, "end": 9}),
        ("admin:document", {"quote": other.base.statements.earliest("id").id}),
        ("admin:review", {"queue": "conflicts", "item": other.conflict.id}),
        ("admin:review", {"queue": "pending", "item": other.pending.id}),
        ("admin:review", {"queue": "agent", "item": other.decision.id}),
        ("admin:review", {"queue": "errata", "item": other.verdict.id}),
        ("admin:errata_verdicts", {"document": other.verdict.document_id}),
        ("admin:changes", {"entity": theirs, "action": other.action.id}),
        ("api-errata", {"document": other.verdict.document_id}),
        ("api-facts", {"entity_id": theirs}),
        ("api-changes", {"since": "2020", "entity_id": theirs}),
    ]:
        replies[route, str(query)] = asking.ask("GET", asking.url(route, query))
    replies["undo"] = asking.ask("POST", asking.url("admin:review_undo"), {"action": other.action.id})
    assert not replies["undo"].wrote
    for tool in ("entity_facts", "timeline", "changes", "explain_fact"):
        ((name, id),) = other.arguments(tool).items()
        replies[tool], absent = (asking.call(tool, {name: each})[0] for each in (id, 10**12))
        assert replies[tool].text == absent.text.replace(str(10**12), str(id))
    replies["other end"] = asking.call("entity_facts", {"entity_id": ours, "other_id": theirs})[0]
    assert [asked for asked, reply in replies.items() if MARKER in reply.text] == []


def test_a_precedent_is_shown_to_the_model_only_in_its_own_base(governed, admin):
    other = Governed(create_base(admin, "Other"), governed.person, governed.endpoint)
    for each, why in ((governed, "Checked."), (other, MARKER)):
        each.doubt()
        each.act("reject", fact=each.fact().id, why=why)
        each.doubt("Omar Reyes")
    governed.run(action="unsure")
    asked = " ".join(request.text for request in governed.endpoint.requests)
    assert ("Checked." in asked, MARKER in asked) == (True, False)
