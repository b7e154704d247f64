"""People's side: the queue over REST and on the Review page, and the account's pages."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from errata.queue import Applied, Held
from kb.ledger.actions import preview
from kb.ledger.write import Actor
from kb.models import Role
from kb.review.answers import Seen, answer_item
from tests.fixtures.ledger import said

PROSE = "Ida <b>only</b> visited the Gull. Bo commands the Gull."
RETRACT = {"verdict": "retract", "quote": "Ida <b>only</b> visited the Gull.", "reason": "<i>A visit</i>"}
ADD = {"subject": "Bo", "property": "commands", "object": "Gull", "quote": "Bo commands the Gull."}


@pytest.fixture
def held(ledger, rereader):
    """A retraction and an addition."""
    ledger.add("log", "2024", said("Ida", "serves", "Gull/ship"), said("Bo", "wage", "9"), text=PROSE)
    return rereader.run({"Ida | serves": RETRACT}, [ADD], agrees=False)


@pytest.fixture
def member(ledger, outsider):
    ledger.base.members.create(user=outsider, role=Role.EDITOR)
    return outsider


@pytest.fixture
def answer(ledger, api, member):
    def post(verdict, word, base=ledger.base):
        return api(member).post(f"/api/kbs/{base.id}/review/errata/{verdict.id}", {"answer": word})

    return post


def test_a_person_answers_once_and_can_revert(ledger, api, member, held, answer):
    retraction, addition = held
    listed = api(member).get(f"/api/kbs/{ledger.base.id}/review/errata?status=held").json()["results"]
    assert [(row["kind"], row["old"], row["new"]) for row in listed] == [
        ("add", "", "Bo · commands · Gull"),
        ("retract", "Ida · serves · Gull", ""),
    ]
    assert answer(retraction, "revert").status_code == 404
    # The fact gets another id before the answer comes.
    ledger.add("roll", "2020", said("Ida", "serves", "Gull/ship"))
    assert answer(retraction, "apply").json()["status"] == "accepted"
    assert ledger.fact("Ida")["evidence_count"] == 1
    assert answer(addition, "reject").json()["status"] == "rejected"
    assert [answer(each, word).status_code for each in held for word in ("apply", "reject")] == [404] * 4
    assert answer(retraction, "revert").json()["status"] == "reverted"
    assert (ledger.fact("Ida")["evidence_count"], ledger.facts(key="commands")) == (2, [])


def test_a_viewer_another_base_and_a_wrong_word_are_refused(ledger, base, member, held, answer):
    base.members.create(user=member, role=Role.ADMIN)
    assert answer(held[0], "apply", base).status_code == 404
    assert answer(held[0], "accept").status_code == 400
    ledger.base.members.update(role=Role.VIEWER)
    assert answer(held[0], "apply").status_code == 403
    assert Held().waiting(ledger.base).count() == 2


def test_what_was_settled_elsewhere_stops_waiting(ledger, held, answer):
    retraction, addition = held
    rejection = ledger.act("reject", fact=ledger.fact("Ida")["id"])
    assert list(Held().waiting(ledger.base)) == [addition]
    assert answer(retraction, "apply").status_code == 409
    ledger.revert(rejection)
    assert Held().waiting(ledger.base).count() == 2
    ledger.act("delete_document", document=addition.document_id)
    assert not Held().waiting(ledger.base).exists()
    assert answer(addition, "apply").status_code == 409


@pytest.mark.parametrize("choice", ["apply", "reject"])
def test_a_card_is_answered_and_undone(ledger, member, held, choice):
    queue, before = Held(), ledger.spans()
    for card in queue.cards(ledger.base, list(queue.ranked(queue.waiting(ledger.base)))):
        assert "second, differently put question" in card.proposal.held
        shown = preview(ledger.base, Actor(member), card.choices[0].action)
        assert len(shown["added"] + shown["removed"]) == 1
        action = answer_item(ledger.base, Actor(member), queue, Seen(card.key, card.stamp), choice)
        assert (ledger.spans() == before, queue.waiting(ledger.base).count()) == (choice == "reject", 1)
        ledger.revert(action.id)
        assert (ledger.spans(), queue.waiting(ledger.base).count()) == (before, 2)


def test_what_the_agent_applied_is_reverted_from_its_card(ledger, member, rereader):
    ledger.add("log", "2024", said("Ida", "serves", "Gull/ship"), text=PROSE)
    (verdict,) = rereader.run({"Ida | serves": RETRACT})
    answer_item(ledger.base, Actor(member), Applied(), Seen(str(verdict.id)), "revert")
    assert ledger.facts("Ida")
    assert not Applied().waiting(ledger.base).exists()


def test_pages_show_users_text_as_text(ledger, signed_in, member, held):
    def page(route, *args, **query):
        return signed_in(member).get(reverse(f"admin:{route}", args=[ledger.base.id, *args], query=query))

    for response in (page("errata_verdicts"), page("document", held[0].document_id), page("review", tab="errata")):
        assert "&lt;i&gt;A visit" in response.text
        assert "<b>only" not in response.text
    assert "Bo · wage · 9" in page("errata_verdicts", status="kept").text
    assert page("errata_verdicts", status="lost").status_code == 400
    account = page("errata").context
    assert [account["totals"][name] for name in ("documents", "sampled", "requests")] == [1, 2, 2]


def test_lists_take_the_same_queries_however_long(ledger, rereader, signed_in, api, member, held):
    pages, client, base = signed_in(member), api(member), ledger.base

    def counts():
        found = []
        for ask in (
            lambda: pages.get(reverse("admin:errata", args=[base.id])),
            lambda: pages.get(reverse("admin:errata_verdicts", args=[base.id])),
            lambda: client.get(f"/api/kbs/{base.id}/review/errata"),
            lambda: client.get(f"/api/kbs/{base.id}/errata"),
            lambda: Held().cards(base, list(Held().waiting(base))),
        ):
            with CaptureQueriesContext(connection) as queries:
                ask()
            found.append(len(queries))
        return found

    few = counts()
    for number in range(3):
        ledger.add(f"log {number}", "2024", said("Ida", "serves", f"Boat {number}/ship"), text=PROSE)
    assert len(rereader.run({"Ida | serves": RETRACT}, agrees=False)) == 5
    ledger.now()
    assert counts() == few


def test_an_addition_that_is_undone_and_restored_cannot_be_applied_twice(ledger, member, held, answer):
    retraction, addition = held
    action = answer_item(ledger.base, Actor(member), Held(), Seen(str(addition.id)), "apply")
    ledger.revert(ledger.revert(action.id))
    assert list(Held().waiting(ledger.base)) == [retraction]
    assert answer(addition, "apply").status_code == 404
