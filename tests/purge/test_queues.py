"""What people and agents did about other sources can still be taken back once a purge has removed rows around it."""

import pytest
from django.db import connection

from governance.governor import decisions
from kb.errors import Changed
from kb.jobs import job_named
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.models import Base
from kb.ontology.store import ontology_of
from kb.purge import purge
from kb.review.answers import Seen, answer_item
from kb.review.queues.suggestions import survey
from kb.review.registry import queues
from tests.fixtures.phrases import phrased, post
from tests.fixtures.purging import tables_with


def erase(base, posted):
    purge(base, Actor(), posted.document.id)
    connection.check_constraints()


def test_an_accepted_merge_with_an_erased_name_can_be_reverted(governed):
    base = governed.base
    own = governed.add("own", "2024-01-05", "Una is with Tarn Oil Ltd.", "Una | works_for | Tarn Oil Ltd")
    governed.add("other", "2024-01-05", "Ida is with Tarn Oil.", "Ida | works_for | Tarn Oil")
    job_named("duplicates").finish(base)
    (proposal,) = governed.run(action="merge", confidence=0.5)
    merge = answer_item(base, governed.person, queues()["agent"], Seen(str(proposal.id)), "accept")
    erase(base, own)
    governed.act("revert", action=governed.act("revert", action=merge.id).id)
    assert governed.fact().object.name == "Tarn Oil"


def test_a_decision_on_a_row_that_it_had_ended_can_be_answered_and_undone(governed):
    base = governed.base
    governed.add("other", "2020-01-05", "Ida leads Elm.", "Ida | leads | Elm", confidence=0.6, valid_from="2020")
    own = governed.add("own", "2022-01-05", "Una leads Elm.", "Una | leads | Elm", valid_from="2022")
    (applied,) = governed.run(action="confirm")
    erase(base, own)
    agreed = answer_item(base, governed.person, queues()["applied"], Seen(str(applied.id)), "accept")
    governed.act("revert", action=agreed.id)
    with pytest.raises(Changed):
        decisions.override(base, governed.person, applied.id, "reject", {})
    decisions.revert(base, governed.person, applied.id)
    assert governed.fact().confidence == 0.6


def test_a_pair_loses_the_quote_of_what_was_asserted_in_place_of_its_fact(governed):
    own = governed.add("own", "2024-01-05", "Una is with Tarn Oil.", "Una | works_for | Tarn Oil")
    revised = phrased("Zorvax/person", "joined", "Tarn Oil/organization", property="works_for")
    governed.act("assert", replaces=governed.fact().id, statement=revised)
    for firm in ("Tarn Oil", "Tarn Oil Ltd"):
        governed.add(firm, "2024-01-05", f"Ida is with {firm}.", f"Ida | works_for | {firm}")
    job_named("duplicates").finish(governed.base)
    governed.run(action="merge", confidence=0.5)
    assert "governance_decision" in tables_with("Zorvax")
    erase(governed.base, own)
    assert tables_with("Zorvax") == set()


def test_a_decision_loses_the_name_that_a_split_had_borrowed(governed):
    own = governed.add("own", "2024-01-05", "Zorvax is with Fen Ltd.", "Zorvax | works_for | Fen Ltd")
    governed.doubt("Ida")
    doubted = governed.fact(subject__name="Ida").subject_id
    into, other = governed.fact(subject__name="Zorvax").subject_id, governed.base.documents.get(key="On Ida")
    governed.act("merge", entity=doubted, into=into)
    governed.act("split", entity=into, documents=[other.id])
    governed.run(action="confirm")
    assert "governance_decision" in tables_with("Zorvax")
    erase(governed.base, own)
    assert (tables_with("Zorvax"), governed.decisions()[0].status) == (set(), "applied")


def test_a_property_declared_from_its_phrase_can_be_withdrawn(base, actor):
    own = post(base, "own", *(phrased(f"Una {n}/person", "outranks", f"Ida {n}/person") for n in "ABCDE"))
    survey(base)
    accepted = answer_item(base, actor, queues()["suggestions"], Seen(str(base.offers.get().id)), "accept")
    erase(base, own)
    act(base, actor, {"kind": "revert", "action": accepted.id})
    assert "outranks" not in ontology_of(Base.objects.get(id=base.id)).properties
