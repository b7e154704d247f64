from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from kb.errors import Changed, Forbidden, Invalid
from kb.ledger.actions import act, preview
from kb.ledger.declarations import declare
from kb.ledger.verify import differences
from kb.ledger.write import Actor
from kb.models import Base, Fact, ProposedRule
from kb.ontology.store import ontology_of
from kb.review.answers import Seen, answer_item, answer_items
from kb.review.queue import Filter
from kb.review.registry import cards_of, counts, queue_named
from kb.review.undoing import last_answer, undo_answer
from tests.fixtures.phrases import phrased, post, things_to_align


class Desk:
    """Answers the first card of a queue."""

    def __init__(self, base, actor):
        self.base, self.actor = base, actor

    def cards(self, name, **wanted):
        self.base.refresh_from_db()
        queue = queue_named(name)
        queue.refresh(self.base)
        rows = queue.in_order(self.base, Filter(**wanted))
        return cards_of(self.base, queue, list(rows))

    def answer(self, name, choice, why="", **values):
        card = self.cards(name)[0]
        return answer_item(self.base, self.actor, queue_named(name), Seen(card.key, card.stamp), choice, values, why)

    def answer_all(self, name, choice):
        seen = [Seen(card.key, card.stamp) for card in self.cards(name)]
        return answer_items(self.base, self.actor, queue_named(name), seen, choice, "checked")

    def revert(self, action):
        return act(self.base, self.actor, {"kind": "revert", "action": action.id})

    def facts(self):
        found = Fact.objects.current().filter(base=self.base)
        return sorted((f.subject.name, str(f.holds_from), str(f.holds_to), f.confidence) for f in found)


@pytest.fixture
def desk(base, actor):
    yield Desk(base, actor)
    base.refresh_from_db()
    assert list(differences(base)) == []


@pytest.mark.parametrize(
    ("choice", "values", "days"),
    [
        ("close_old", {}, [("Ines", "2022-01-01", "2023-12-31"), ("Omar", "2024-01-01", "None")]),
        ("close_old", {"valid_to": "2022"}, [("Ines", "2022-01-01", "2022-12-31"), ("Omar", "2024-01-01", "None")]),
        ("retime_new", {"valid_from": "2026"}, [("Ines", "2022-01-01", "2025-12-31"), ("Omar", "2026-01-01", "None")]),
        ("keep_both", {}, [("Ines", "2022-01-01", "2025-12-31"), ("Omar", "2024-01-01", "None")]),
        ("reject_old", {}, [("Omar", "2024-01-01", "None")]),
        ("reject_new", {}, [("Ines", "2022-01-01", "2025-12-31")]),
    ],
)
def test_each_way_to_settle_a_conflict_and_its_undo(desk, base, tell, choice, values, days):
    tell(base, "first", "Ines", valid_from="2022", valid_to="2025")
    tell(base, "second", "Omar", valid_from="2024")
    before = desk.facts()
    action = desk.answer("conflicts", choice, **values)
    assert ([fact[:3] for fact in desk.facts()], counts(base)["conflicts"]) == (days, 0)
    undone = undo_answer(base, desk.actor, action.id)
    assert (desk.facts(), [card.key for card in desk.cards("conflicts")]) == (before, [undone.key])


@pytest.mark.parametrize(
    ("choice", "values", "where"),
    [
        ("retime_new", {}, "valid_from"),
        ("retime_new", {"valid_from": "soon"}, "valid_from"),
        ("keep_both", {"conflict": "1"}, "conflict"),
        ("merge", {}, "choice"),
    ],
)
def test_a_bad_answer_is_named_and_leaves_the_item(desk, base, tell, choice, values, where):
    tell(base, "two leads", "Ines", "Omar", valid_from="2024")
    with pytest.raises(Invalid) as refusal:
        desk.answer("conflicts", choice, **values)
    assert (refusal.value.where, counts(base)["conflicts"]) == (where, 1)


def test_what_changes_most_answers_comes_first_and_a_filter_narrows(desk, base, tell):
    tell(base, "a day", "Ana", project=None, confidence=0.6, valid_from="2024-03-01", valid_to="2024-03-01")
    tell(base, "years", "Bo", project=None, confidence=0.6, valid_from="2024")
    tell(base, "sure", "Ines", valid_from="2023")
    tell(base, "would take over", "Cy", confidence=0.6, valid_from="2025")

    def names(**wanted):
        return [card.facts[0]["subject"]["name"] for card in desk.cards("doubtful", **wanted)]

    assert (names(), names(words="project of"), names(property="salary")) == (["Cy", "Bo", "Ana"], ["Bo", "Ana"], [])


def test_a_fact_that_others_are_derived_from_comes_before_its_like(desk, base, actor, tell):
    declare(base, actor, {"properties": [{"key": "heads", "sub_property_of": ["advises"]}]})
    tell(base, "plain", "Ana", confidence=0.6)
    tell(base, "with a consequence", "Bo", confidence=0.6, property="heads")
    assert [card.facts[0]["subject"]["name"] for card in desk.cards("doubtful")] == ["Bo", "Ana"]


def test_a_doubtful_successor_takes_over_once_it_is_confirmed_from_its_conflict(desk, base, tell):
    tell(base, "first", "Ines", valid_from="2022")
    tell(base, "second", "Omar", valid_from="2024", confidence=0.6)
    desk.answer("conflicts", "confirm_new")
    assert (desk.facts()[0][2], sum(counts(base).values())) == ("2023-12-31", 0)


def test_a_stale_fact_is_confirmed_or_ended(desk, base, tell):
    tell(base, "roster", "Ana", "Bo", project=None, valid_from="2020")
    tell(base, "roster", "Cy", project=None, valid_from="2020")
    desk.answer("stale", "confirm")
    desk.answer("stale", "end", valid_to="2023")
    assert ([fact[2] for fact in desk.facts()], counts(base)["stale"]) == (["None", "2023-12-31", "None"], 0)


def test_a_batch_is_previewed_reverted_and_restored_as_one(desk, base, tell):
    tell(base, "rumours", "Ana", "Bo", "Cy", project=None, confidence=0.6)
    before = desk.facts()
    batch = desk.answer_all("doubtful", "confirm").action
    after = desk.facts()
    assert ({fact[3] for fact in after}, last_answer(base, desk.actor.user)) == ({1}, batch)
    changes = preview(base, desk.actor, {"kind": "revert", "action": batch.id})
    assert [[fact["confidence"] for fact in changes[side]] for side in ("removed", "added")] == [[1] * 3, [0.6] * 3]
    revert = desk.revert(batch)
    assert (desk.facts(), last_answer(base, desk.actor.user)) == (before, None)
    desk.revert(revert)
    assert desk.facts() == after
    desk.revert(base.actions.filter(kind="confirm").first())
    desk.revert(batch)
    assert desk.facts() == before


def test_a_batch_decides_only_what_was_seen_and_is_unchanged(desk, base, tell):
    tell(base, "rumours", "Ana", "Bo", "Cy", project=None, confidence=0.6)
    ana, bo, cy = desk.cards("doubtful")
    tell(base, "more", "Di", project=None, confidence=0.6)
    act(base, desk.actor, {"kind": "correct", "fact": int(bo.key), "valid_from": "2020"})
    seen = [Seen(bo.key, bo.stamp), Seen(ana.key, ana.stamp), Seen(ana.key), Seen(cy.key, "another")]
    outcome = answer_items(base, desk.actor, queue_named("doubtful"), seen, "reject")
    assert (outcome.answered, set(outcome.left)) == ([ana.key], {bo.key, cy.key})
    assert [fact[0] for fact in desk.facts()] == ["Bo", "Cy", "Di"]


@pytest.mark.django_db(transaction=True)
def test_of_two_people_at_once_the_second_is_told_who_was_first(desk, base, tell, admin, editor):
    tell(base, "rumour", "Ana", confidence=0.6)
    seen = Seen(desk.cards("doubtful")[0].key)

    def answer(user):
        try:
            return answer_item(Base.objects.get(), Actor(user), queue_named("doubtful"), seen, "reject")
        except Changed as refusal:
            return str(refusal)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        action, told = sorted(pool.map(answer, [admin, editor]), key=lambda result: isinstance(result, str))
    assert told.startswith(f"{action.user} has already answered")
    assert base.actions.filter(kind="reject").count() == 1


def test_a_phrase_is_bound_to_a_likely_property_or_any_other(desk, base):
    post(base, "one", phrased("Ida/person", "bosses", "Bo/person"))
    desk.revert(desk.answer("phrases", "bind:reports_to"))
    desk.answer("phrases", "bind", property="reports_to", reversed="true")
    assert ([fact[0] for fact in desk.facts()], counts(base)["phrases"]) == (["Bo"], 0)


def test_an_answer_that_changes_no_fact_is_logged_and_follows_its_reverts(desk, base):
    things_to_align(base)
    declined = desk.answer("rules", "decline")
    assert (declined.kind, counts(base)["rules"]) == ("note", 0)
    revert = desk.revert(declined)
    assert counts(base)["rules"] == 1
    desk.revert(revert)
    assert ProposedRule.objects.get().declined
    desk.revert(declined)
    desk.revert(desk.answer("rules", "approve"))
    assert counts(base)["rules"] == 1


def test_a_suggestion_needs_an_admin_and_its_several_actions_are_undone_as_one(desk, base, editor):
    post(base, "one", *(phrased(f"Ida {n}/person", "mentors", "Bo/person") for n in range(3)))
    with pytest.raises(Forbidden):
        Desk(base, Actor(editor)).answer("suggestions", "accept")
    accepted = desk.answer("suggestions", "accept", why="It keeps coming up.")
    assert base.actions.filter(kind="declare").latest("id").why == "It keeps coming up."
    assert (len(desk.facts()), desk.cards("suggestions")) == (3, [])
    with pytest.raises(Forbidden):
        undo_answer(base, Actor(editor), accepted.id)
    undone = undo_answer(base, desk.actor, accepted.id)
    assert ([card.key for card in desk.cards("suggestions")], desk.facts()) == ([undone.key], [])
    assert "mentors" not in ontology_of(base).properties


def test_violations_are_left_or_lose_a_fact(desk, base, actor, tell):
    declare(base, actor, {"properties": [{"key": "runs", "range": ["place"], "sub_property_of": ["leads"]}]})
    tell(base, "note", "Ines", valid_from="2024")
    tell(base, "rumour", "Omar", valid_from="2024", property="runs")
    for name in ("violations", "flagged"):
        left = desk.answer(name, "leave")
        assert counts(base)[name] == 0
        desk.revert(left)
        assert counts(base)[name] == 1
    assert "expects an object of another kind: Place" in desk.cards("flagged", kind="range")[0].lead
    desk.answer("violations", "reject_1")
    assert ([fact[0] for fact in desk.facts()], sum(counts(base).values())) == (["Ines"], 0)


def test_the_api_lists_decides_and_reverts(api, editor, base, tell):
    tell(base, "rumours", "Ana", "Bo", "Cy", project=None, confidence=0.6)
    client, url = api(editor), f"/api/kbs/{base.id}/queues"
    first, *others = client.get(f"{url}/doubtful").json()["results"]
    assert first["claims"] == ["Ana · leads · Project of Ana"]
    assert [client.post(f"{url}/doubtful/{first['id']}", {"choice": "reject"}).status_code for _ in "12"] == [200, 409]
    items = [{"id": card["id"], "stamp": card["stamp"]} for card in (first, *others)]
    decided = client.post(f"{url}/doubtful", {"choice": "confirm", "items": items}).json()
    assert (len(decided["answered"]), list(decided["left"])) == (2, [str(first["id"])])
    assert client.post(f"/api/kbs/{base.id}/actions/{decided['action']}/revert").status_code == 201
    assert {"name": "doubtful", "tab": "doubtful", "waiting": 2} in client.get(url).json()["results"]
