"""A purge leaves a base as one that never had the document, now and at every earlier moment."""

from contextlib import suppress

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from kb.ask import feed
from kb.ask.changes import changes_between
from kb.errors import Invalid
from kb.ledger.describe import describe_conflicts, describe_violations
from kb.ledger.queries import find_violations
from kb.purge import purge
from tests.fixtures.ledger import Ledger
from tests.ledger.strategies import DAYS, documents, seeded
from tests.ledger.test_promises import MARKS, ONTOLOGY_CHANGES, do_something, filled, libraries, picture

pytestmark = pytest.mark.django_db
PAPERS = st.sampled_from(["a", "b", "c", "d"])
# Names that are one entity or two whoever else is mentioned, so that the past's entities are comparable.
PLAIN = {"Ida/pilot": "Lea", "Ida/cook": "Max", "Jon/person/17": "Ned", "Kai/person/17": "Ola", "Jon/person/18": "Pia"}


def with_plain_names(statement):
    def plain(end):
        spelled = "/".join(end.values())
        return {"name": PLAIN[spelled], "class": "person"} if spelled in PLAIN else end

    return statement | {end: plain(statement[end]) for end in ("subject", "object") if end in statement}


def steps():
    return st.one_of(
        *[st.tuples(st.just("add"), PAPERS, documents(dated=True))] * 3,
        st.tuples(st.just("delete_document"), PAPERS, st.just({})),
        st.tuples(st.just("redate_document"), PAPERS, st.fixed_dictionaries({"date": st.sampled_from(DAYS)})),
        st.tuples(st.just("declare"), st.none(), st.sampled_from(ONTOLOGY_CHANGES)),
    )


def take(ledger, kind, paper, details, respell=lambda statement: statement):
    with suppress(Invalid):
        if kind == "add":
            ledger.add(paper, details[0], *map(respell, details[1]))
        elif kind == "declare":
            ledger.declare(details)
        elif document := ledger.base.documents.filter(key=paper, current__counts=True).first():
            ledger.act(kind, document=document.id, **details)


def seen(ledger, moment, derived):
    def fact(view):
        ends = [end["name"].casefold() for end in (view["subject"], view["object"]) if end]
        quotes = sorted((one["document"]["name"], one["document"]["date"], one["quote"]) for one in view["evidence"])
        return repr((ends, *([view[mark] for mark in MARKS], quotes) * (not derived), view["property"]))

    conflicts = [] if derived else describe_conflicts(ledger.conflicts(moment), moment)
    return sorted(
        [fact(view) for view in ledger.facts(as_of=moment) if view["derived"] == derived]
        + [repr((one["reason"], fact(one["old"]), fact(one["new"]))) for one in conflicts]
    )


def assert_sound(ledger, moments):
    connection.check_constraints()
    assert ledger.differences() == []
    for moment in moments:
        facts = ledger.facts(as_of=moment)
        entities = {entity.entity_id: entity.name for entity in ledger.entities(as_of=moment)}
        ids = {fact["id"] for fact in facts}
        for fact in facts:
            assert fact["evidence"] and ids.issuperset(fact["premises"])
            assert all(entities[end["id"]] == end["name"] for end in (fact["subject"], fact["object"]) if end)
        assert all(ids >= {conflict.old_id, conflict.new_id} for conflict in ledger.conflicts(moment))
        describe_violations(find_violations(ledger.base, moment), moment)
        assert all(change.action for change in changes_between(ledger.base, moment, ledger.now()))
    held = set()
    for change in feed.changes(ledger.base, feed.START, ledger.now(), 10_000)[0]:
        (held.add if change["change"] == "added" else held.remove)(change["fact"]["id"])
    assert held == {fact["id"] for fact in ledger.facts()}


def twins(history, paper, **options):
    """A base that purges the paper and one that never had it, with the moment after each step in both."""
    ledger, twin, moments = Ledger(), Ledger(), []
    for step in history:
        take(ledger, *step, **options)
        if step[1] != paper:
            take(twin, *step, **options)
        moments.append((ledger.now(), twin.now()))
    purge(ledger.base, ledger.actor, ledger.base.documents.get(key=paper).id)
    return ledger, twin, moments


@st.composite
def histories(draw):
    before, after = (draw(st.lists(steps(), min_size=1, max_size=4)) for _ in range(2))
    return [*before, ("add", "a", draw(documents(dated=True))), *after]


class TestPurging(TestCase):
    @seeded(5)
    @given(histories())
    def test_today_is_as_if_the_document_had_never_come(self, history):
        ledger, twin, moments = twins(history, "a")
        assert picture(ledger) == picture(twin)
        assert_sound(ledger, [moment for moment, _ in moments])

    @seeded(6)
    @given(histories())
    def test_so_is_every_earlier_moment_but_for_some_derived_facts(self, history):
        ledger, twin, moments = twins(history, "a", respell=with_plain_names)
        for own, others in moments:
            assert seen(ledger, own, derived=False) == seen(twin, others, derived=False)
            assert set(seen(ledger, own, derived=True)) <= set(seen(twin, others, derived=True))

    @seeded(3)
    @given(libraries(), st.data())
    def test_after_any_actions_the_base_is_sound_and_the_rest_can_be_reverted(self, papers, data):
        ledger, moments = filled(papers), []
        for count in (7, 2):
            for _ in range(count):
                do_something(ledger, data, reverts=True)
                moments.append(ledger.now())
            left = list(ledger.base.documents.order_by("id").values_list("id", flat=True))
            purge(ledger.base, ledger.actor, data.draw(st.sampled_from(left)))
            assert_sound(ledger, moments)
        standing = ledger.base.actions.filter(active=True).exclude(kind__in=("purge", "purged", "declare"))
        for action in standing.exclude(kind="revert", summary__contains="Declared").order_by("id"):
            action.refresh_from_db()
            if action.active:
                ledger.revert(action.id)
        assert ledger.differences() == []
