from copy import copy

import pytest
from django.db import transaction

from governance.gate import Hold, Impact, reason_to_hold
from governance.gate.impact import act_unless_held
from kb.errors import Changed
from kb.ledger.write import Actor
from kb.models import Answer
from tests.fixtures.ledger import said

TERN = "Tern/ship"
AGENT = Actor(agent="governor")


def merging(ledger, gone="I. Ek", kept="Ida Ek"):
    return {"kind": "merge", "entity": ledger.entity(gone), "into": ledger.entity(kept)}


def impact(ledger, body):
    with transaction.atomic():
        done = act_unless_held(copy(ledger.base), AGENT, body)
        transaction.set_rollback(True)
    return Impact(**dict.fromkeys(done.causes if isinstance(done, Hold) else (), True))


def answer_about(ledger, name):
    Answer.objects.create(base=ledger.base, as_of=ledger.now(), entities=[ledger.entity(name)])


def test_any_impact_holds_and_the_reason_says_that_it_is_no_doubt():
    assert reason_to_hold(Impact()) is None
    hold = reason_to_hold(Impact(two_values=True, answered=True))
    assert hold.causes == ("two_values", "answered")
    assert str(hold).startswith("Held for its impact, not out of doubt. It would give two values")


@pytest.mark.parametrize(
    ("wage", "start", "clashes"), [("20", "2020", True), ("20", "2022", False), ("10", "2020", False)]
)
def test_two_values_on_one_day_hold_a_merge_and_a_succession_does_not(ledger, wage, start, clashes):
    ledger.add("a", "2023-01-01", said("Ida Ek", "wage", "10", "2020"), said("I. Ek", "wage", wage, start))
    assert impact(ledger, merging(ledger)) == Impact(two_values=clashes)


@pytest.mark.parametrize(("wages", "clashes"), [(["10"], False), (["30", "40"], True)])
def test_a_conflict_that_was_there_before_is_not_the_merges_doing(ledger, wages, clashes):
    statements = [said("I. Ek", "wage", wage) for wage in ("10", "20")] + [said("Ida Ek", "wage", w) for w in wages]
    ledger.add("a", "2020-01-01", *statements)
    assert impact(ledger, merging(ledger)) == Impact(two_values=clashes)


def test_derived_facts_rest_on_the_middle_of_a_chain_too(ledger):
    ledger.add("a", "2020-01-01", said("Box", "inside", "Hold"), said("Hold", "inside", TERN), said("Bay", "wage", "1"))
    ledger.add("b", "2020-01-01", said("Cup", "inside", "Tin"))
    assert impact(ledger, merging(ledger, "Bay", "Hold")) == Impact(derived=True)
    assert impact(ledger, merging(ledger, "Bay", "Tin")) == Impact()
    premise = next(fact for fact in ledger.facts("Box") if not fact["derived"])
    assert impact(ledger, {"kind": "reject", "fact": premise["id"]}) == Impact(derived=True)
    assert impact(ledger, {"kind": "reject", "fact": ledger.fact("Cup")["id"]}) == Impact()


def test_an_answer_counts_under_any_name_that_the_entity_has_taken_in(ledger):
    ledger.add("a", "2020-01-01", *(said(name, "serves", TERN) for name in ("Ida Ek", "I. Ek", "Ek", "Jon")))
    answer_about(ledger, "Ek")
    assert impact(ledger, merging(ledger)) == Impact()
    ledger.act(**merging(ledger, "Ek", "Ida Ek"))
    assert impact(ledger, merging(ledger)) == Impact(answered=True)
    assert impact(ledger, {"kind": "reject", "fact": ledger.fact("Ida Ek")["id"]}) == Impact(answered=True)
    assert impact(ledger, {"kind": "reject", "fact": ledger.fact("Jon")["id"]}) == Impact()


def test_an_addition_is_judged_by_its_subject_and_a_revision_contradicts_nothing(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "wage", "10", "2020"))
    addition = {"kind": "assert", "statement": said("Ida", "wage", "20", "2020", quote="")}
    assert impact(ledger, addition) == Impact(two_values=True)
    assert impact(ledger, addition | {"replaces": ledger.fact()["id"]}) == Impact()
    answer_about(ledger, "Ida")
    assert impact(ledger, {"kind": "assert", "statement": said("Ida", "serves", TERN, quote="")}) == Impact(
        answered=True
    )


def test_what_is_held_leaves_no_trace_and_the_rest_is_written_once(ledger):
    ledger.add("a", "2020-01-01", *(said(name, "serves", TERN) for name in ("Ida Ek", "I. Ek", "Jon")))
    answer_about(ledger, "Jon")
    before, actions = ledger.now(), ledger.base.actions.count()
    assert act_unless_held(ledger.base, AGENT, merging(ledger, "Jon")) == Hold(("answered",))
    assert (ledger.base.head, ledger.now()) == (before, before)
    body = merging(ledger)
    action = act_unless_held(ledger.base, AGENT, body)
    assert (ledger.base.head, ledger.base.actions.count(), len(ledger.facts())) == (action.at, actions + 1, 2)
    with pytest.raises(Changed):
        act_unless_held(ledger.base, AGENT, body)
