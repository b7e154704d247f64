"""The ledger's three promises, and that incremental recomputation equals recomputation from nothing."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from kb.errors import Changed, Invalid
from kb.ledger.actions import preview
from kb.ledger.describe import describe_conflicts, describe_violations
from kb.ledger.queries import find_violations
from kb.models import Identity
from tests.fixtures.ledger import Ledger
from tests.ledger.strategies import DAYS, dates, documents, seeded

pytestmark = pytest.mark.django_db
MARKS = (
    "property",
    "value",
    "valid_from",
    "valid_to",
    "holds_from",
    "holds_to",
    "confidence",
    "disputed",
    "stale",
    "derived",
)
ONTOLOGY_CHANGES = [
    {"key": "commands"},
    {"key": "commands", "functional": True, "sub_property_of": ["serves"]},
    {"key": "serves", "functional": True, "chains": [["inside", "serves"]]},
    {"key": "married", "symmetric": True, "functional": True},
    {"key": "inside", "transitive": True, "symmetric": True},
    {"key": "holds", "inverse_of": "inside"},
    {"key": "wage", "datatype": "text", "functional": True},
]


def picture(ledger):
    """Every answer, free of ids and of which spelling is shown."""
    names = {}
    for link in Identity.objects.current().filter(base=ledger.base).select_related("alias"):
        names.setdefault(link.entity_id, set()).add((link.folded, link.alias.class_key, link.alias.key, link.class_key))

    def fact(view):
        ends = [sorted(names[end["id"]]) for end in (view["subject"], view["object"]) if end]
        quotes = (
            []
            if view["derived"]
            else sorted((e["document"] or {}).get("name", "") + e["quote"] for e in view["evidence"])
        )
        return repr((ends, [view[mark] for mark in MARKS], quotes))

    conflicts = describe_conflicts(ledger.conflicts(), ledger.now())
    return (
        sorted(map(sorted, names.values())),
        sorted(map(fact, ledger.facts())),
        sorted((conflict["reason"], fact(conflict["old"]), fact(conflict["new"])) for conflict in conflicts),
    )


def answers(ledger, as_of):
    """Every answer exactly, ids too."""
    return (
        ledger.facts(as_of=as_of),
        ledger.facts("Ida", at="2021", as_of=as_of),
        [(entity.entity_id, entity.name, entity.class_key) for entity in ledger.entities(as_of=as_of)],
        [(conflict.id, conflict.old_id, conflict.new_id) for conflict in ledger.conflicts(as_of)],
        describe_violations(find_violations(ledger.base, as_of).order_by("id"), as_of),
    )


def draw_request(ledger, data):
    """An action on something that the base now holds."""

    def one_of(rows):
        return data.draw(st.sampled_from(rows))

    facts = [fact["id"] for fact in ledger.facts() if not fact["derived"]]
    conflicts = [conflict.id for conflict in ledger.conflicts()]
    entities = [entity.entity_id for entity in ledger.entities()]
    papers = list(ledger.base.documents.order_by("id").values_list("id", flat=True))
    arguments = {
        "delete_document": lambda: {"document": one_of(papers)},
        "redate_document": lambda: {"document": one_of(papers), "date": one_of(DAYS)},
    }
    if facts:
        arguments |= dict.fromkeys(("confirm", "reject"), lambda: {"fact": one_of(facts)})
        arguments["correct"] = lambda: {"fact": one_of(facts), one_of(["valid_from", "valid_to"]): data.draw(dates)}
    if conflicts:
        arguments |= dict.fromkeys(("close_old", "keep_both", "reject_new"), lambda: {"conflict": one_of(conflicts)})
        arguments["retime_new"] = lambda: {"conflict": one_of(conflicts), "valid_from": data.draw(dates)}
    if entities:
        arguments["merge"] = lambda: {"entity": one_of(entities), "into": one_of(entities)}
        arguments["keep_apart"] = lambda: {"entity": one_of(entities), "other": one_of(entities)}
        arguments["split"] = lambda: {"entity": one_of(entities), "documents": [one_of(papers)]}
    kind = one_of(sorted(arguments))
    return {"kind": kind, **arguments[kind]()}


def do_something(ledger, data, reverts):
    choice = data.draw(st.sampled_from(["act"] * 4 + ["add", "add", "declare", "subclass"] + ["revert"] * 2 * reverts))
    with suppress(Invalid, Changed):
        if choice == "act":
            ledger.act(**draw_request(ledger, data))
        elif choice == "add":
            date, statements = data.draw(documents())
            ledger.add(data.draw(st.sampled_from(["paper 0", "paper 1", "late paper"])), date, *statements)
        elif choice == "declare":
            ledger.declare(data.draw(st.sampled_from(ONTOLOGY_CHANGES)))
        elif choice == "subclass":
            ledger.declare(classes=[{"key": "cook", "parents": data.draw(st.sampled_from([[], ["pilot"]]))}])
        else:
            actions = list(ledger.base.actions.filter(active=True).order_by("-id").values_list("id", flat=True))
            ledger.revert(data.draw(st.sampled_from(actions)))


def filled(papers):
    ledger = Ledger()
    for number, (date, statements) in papers:
        ledger.add(f"paper {number}", date, *statements)
    return ledger


def libraries(**options):
    return st.lists(documents(**options), min_size=2, max_size=5).map(lambda papers: list(enumerate(papers)))


class TestPromises(TestCase):
    @seeded(30)
    @given(libraries(dated=True), st.data())
    def test_arrival_order_does_not_matter(self, papers, data):
        assert picture(filled(papers)) == picture(filled(data.draw(st.permutations(papers))))

    @seeded(20)
    @given(libraries(), st.data())
    def test_every_action_can_be_reverted_in_any_order_and_restored(self, papers, data):
        ledger = filled(papers)
        before, since = picture(ledger), ledger.now()
        for _ in range(5):
            do_something(ledger, data, reverts=False)
        after = picture(ledger)
        actions = list(ledger.base.actions.filter(at__gt=since).order_by("id").values_list("id", flat=True))
        reverts = [ledger.revert(action) for action in data.draw(st.permutations(actions))]
        assert picture(ledger) == before
        for revert in data.draw(st.permutations(reverts)):
            ledger.revert(revert)
        assert picture(ledger) == after

    @seeded(15)
    @given(libraries(), st.data())
    def test_the_past_does_not_change(self, papers, data):
        ledger, past = filled(papers), {}
        for _ in range(6):
            past[ledger.now()] = answers(ledger, ledger.now())
            do_something(ledger, data, reverts=True)
        assert {as_of: answers(ledger, as_of) for as_of in past} == past

    @seeded(25)
    @given(libraries(), st.data())
    def test_incremental_recomputation_equals_recomputation_from_nothing(self, papers, data):
        ledger = filled(papers)
        for _ in range(7):
            do_something(ledger, data, reverts=True)
            assert ledger.differences() == []

    @seeded(15)
    @given(libraries(), st.data())
    def test_a_preview_stores_nothing_and_tells_what_the_action_does(self, papers, data):
        ledger = filled(papers)
        request, since = draw_request(ledger, data), ledger.now()
        before = {fact["id"]: fact for fact in ledger.facts()}
        try:
            change = preview(ledger.base, ledger.actor, request)
        except Invalid:
            return
        assert (ledger.now(), ledger.facts()) == (since, list(before.values()))
        ledger.act(**request)
        after = {fact["id"]: fact for fact in ledger.facts()}

        def marks(facts):
            return sorted(repr([fact[mark] for mark in MARKS]) for fact in facts)

        assert change["removed"] == [before[gone] for gone in sorted(before.keys() - after.keys())]
        assert marks(change["added"]) == marks(after[new] for new in after.keys() - before.keys())
