"""People answer the governor, over REST and on the Review page, and its fuse."""

from datetime import date, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from governance.answers import agreement
from governance.models import Decision
from kb import switches
from kb.ledger.bases import create_base
from kb.review.answers import Seen, answer_item
from kb.review.registry import counts, queue_named, total


@pytest.fixture
def answer(governed, api, editor):
    def post(decision, answer, user=editor, base=governed.base, **more):
        return api(user).post(f"/api/kbs/{base.id}/review/agent/{decision.id}", {"answer": answer, **more})

    return post


def test_a_proposal_is_answered_once_by_an_editor_of_its_base(governed, answer, api, viewer, editor):
    governed.tenants()
    (decision,) = governed.run(action="retime_new", date="2021-06-01", confidence=0.6)
    (listed,) = api(viewer).get(f"/api/kbs/{governed.base.id}/review/agent?status=proposed").json()["results"]
    assert (listed["action"], listed["date"], listed["reason"]) == ("retime_new", "2021-06-01", "So it reads.")
    assert answer(decision, "accept", viewer).status_code == 403
    assert answer(decision, "accept", base=create_base(editor, "Another")).status_code == 404
    assert answer(decision, "revert").status_code == 404
    assert answer(decision, "override", action="merge").status_code == 400
    assert answer(decision, "override", action="retime_new").status_code == 400

    accepted = answer(decision, "accept").json()
    assert (accepted["status"], accepted["answered_by"], governed.conflicts()) == ("accepted", "eli", [])
    assert answer(decision, "accept").status_code == answer(decision, "override", action="keep_both").status_code == 404
    assert answer(decision, "revert").json()["status"] == "reverted"
    assert answer(decision, "revert").status_code == 404 and len(governed.conflicts()) == 1


def test_overriding_what_was_applied_reverts_it_first(governed, answer):
    governed.tenants()
    (decision,) = governed.run(action="reject_new")
    overridden = answer(decision, "override", action={"kind": "retime_new", "valid_from": "2021-06"}).json()
    assert overridden["status"] == "overridden"
    assert governed.fact(object__name="Brook Paper").holds_from == date(2021, 6, 1)
    assert agreement(Decision.objects.all()) == (0, 1, 0)


def test_the_review_page_accepts_overrides_and_undoes(governed, signed_in, editor):
    governed.doubt()
    (decision,) = governed.run(action="reject", confidence=0.7)
    base, seen = governed.base, Seen(str(decision.id))
    page = signed_in(editor).get(reverse("admin:review", args=[base.id]), {"tab": "agent"}).text
    assert "So it reads." in page and "acts alone from 85%" in page
    (card,) = queue_named("agent").cards(base, [decision])
    assert [(choice.name, choice.key) for choice in card.choices] == [("accept", "y"), ("confirm", "n")]

    for choice, status in (("accept", "accepted"), ("confirm", "overridden")):
        action = answer_item(base, governed.person, queue_named("agent"), seen, choice)
        assert (governed.decisions()[0].status, counts(base)["agent"]) == (status, 0)
        governed.act("revert", action=action.id)
        assert (governed.decisions()[0].status, counts(base)["agent"]) == ("proposed", 1)
    assert governed.is_on()


def test_the_review_page_takes_back_what_was_applied(governed):
    governed.doubt()
    (decision,) = governed.run(action="reject")
    for choice, status in (("confirm", "overridden"), ("revert", "reverted"), ("accept", "accepted")):
        action = answer_item(governed.base, governed.person, queue_named("applied"), Seen(str(decision.id)), choice)
        assert governed.decisions()[0].status == status
        governed.act("revert", action=action.id)
        assert governed.decisions()[0].status == "applied" and governed.state() == ([], [])
    assert governed.is_on()


def test_lists_cost_the_same_however_long(governed, api, viewer):
    client, costs = api(viewer), []
    for people in (range(2), range(2, 8)):
        for number in people:
            governed.doubt(f"Person {number}")
        governed.run(lambda item: {"action": "confirm", "confidence": 0.9 if item["item"] % 2 else 0.5})
        with CaptureQueriesContext(connection) as queries:
            assert len(client.get(f"/api/kbs/{governed.base.id}/review/agent").json()["results"]) == people.stop
            for queue in map(queue_named, ("agent", "applied")):
                assert len(queue.cards(governed.base, list(queue.waiting(governed.base)))) == people.stop / 2
        costs.append(len(queries))
    assert costs[1] <= costs[0]


def test_the_fuse_counts_reverts_within_a_week_since_it_was_switched_on(governed, signed_in, admin, monkeypatch):
    for number in range(5):
        governed.doubt(f"Person {number}")
    actions = iter([decision.action_id for decision in governed.run(action="confirm")])
    client, base = signed_in(admin), governed.base

    def is_on_after_a_revert():
        client.post(reverse("admin:revert", args=[base.id, next(actions)]))
        return governed.is_on()

    assert is_on_after_a_revert()
    with monkeypatch.context() as later:
        later.setattr(switches, "FUSE_WINDOW", timedelta(microseconds=1))
        assert is_on_after_a_revert()
    assert not is_on_after_a_revert()
    assert "The governor was switched off" in client.get(reverse("admin:documents", args=[base.id])).text
    assert "Turned off by its fuse" in client.get(reverse("admin:base", args=[base.id])).text

    client.post(reverse("admin:switch_agent", args=[base.id, "governor"]), {"switch": "on"})
    assert "switched off on" not in client.get(reverse("admin:documents", args=[base.id])).text
    assert is_on_after_a_revert()
    assert not is_on_after_a_revert()


def test_the_fuse_counts_a_revert_that_was_undone_and_restored(governed):
    for number in range(2):
        governed.doubt(f"Person {number}")
    first, second = governed.run(action="confirm")
    undoing = governed.act("revert", action=governed.act("revert", action=first.action_id).id)
    governed.act("revert", action=second.action_id)
    assert governed.is_on()
    governed.act("revert", action=undoing.id)
    assert not governed.is_on()


def test_an_item_with_a_proposal_counts_once_in_the_total(governed, signed_in, editor):
    governed.doubt()
    governed.run(action="reject", confidence=0.7)
    counted = counts(governed.base)
    assert (counted["agent"], counted["doubtful"], total(counted)) == (1, 1, 1)
    assert 'data-total="1"' in signed_in(editor).get(reverse("admin:review", args=[governed.base.id])).text


@pytest.mark.parametrize(
    ("queue", "confidence", "choice", "status"),
    [("agent", 0.7, "accept", "accepted"), ("applied", 1, "confirm", "overridden")],
)
def test_an_answer_that_is_undone_and_restored_stands_again(governed, queue, confidence, choice, status):
    governed.doubt()
    (decision,) = governed.run(action="reject", confidence=confidence)
    action = answer_item(governed.base, governed.person, queue_named(queue), Seen(str(decision.id)), choice)
    governed.act("revert", action=governed.act("revert", action=action.id).id)
    assert governed.decisions()[0].status == status


@pytest.mark.parametrize(("queue", "key"), [("agent", "id"), ("duplicates", "row")])
def test_a_merge_under_the_other_name_agrees_with_the_proposal(governed, queue, key):
    for name in ("Tarn Oil", "Tarn Oil Ltd"):
        governed.add(name, "2024-01-05", f"{name} sells to Hull.", f"{name} | supplies | Hull")
    (decision,) = governed.run(action="merge", confidence=0.6)
    answer_item(governed.base, governed.person, queue_named(queue), Seen(str(getattr(decision, key))), "merge_back")
    assert governed.decisions()[0].status == "accepted"


def test_settling_an_item_on_its_own_tab_answers_the_proposal(governed):
    governed.doubt()
    governed.run(action="reject", confidence=0.7)
    for choice, status, counted in (("reject", "accepted", (1, 0, 0)), ("confirm", "overridden", (0, 1, 0))):
        seen = Seen(str(governed.decisions()[0].row))
        action = answer_item(governed.base, governed.person, queue_named("doubtful"), seen, choice)
        assert (governed.decisions()[0].status, agreement(Decision.objects.all())) == (status, counted)
        governed.act("revert", action=action.id)
        assert (governed.decisions()[0].status, agreement(Decision.objects.all())) == ("proposed", (0, 0, 0))
