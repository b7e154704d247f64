"""Bindings and implications in the ledger. The `ledger` fixture verifies each base from nothing."""

import pytest

from kb.errors import Changed, Forbidden, Invalid
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.models import Rule
from tests.fixtures.phrases import phrased

AGENT = Actor(agent="aligner")


def signature(ledger, phrase):
    return ledger.base.signatures.get(phrase=phrase).id


def ends(ledger, key):
    return [span[:2] for span in ledger.spans(key=key)]


@pytest.fixture
def crewed(ledger):
    ledger.add("roll", "2020", phrased("Gull/ship", "Is crewed by", "Ida/person", valid_from="2019"))
    return signature(ledger, "is crewed by")


def test_a_binding_makes_facts_of_earlier_and_later_statements_until_it_is_reverted(ledger, crewed):
    assert ledger.facts() == []
    bound = ledger.act("bind", signature=crewed, property="serves", reversed=True)
    ledger.add("later", "2021", phrased("Gull/ship", "is  crewed by", "Bo/person"))
    assert ledger.spans() == [("Bo", "Gull", "2021-01-01", ""), ("Ida", "Gull", "2019-01-01", "")]
    assert not any(fact["implied"] for fact in ledger.facts())

    reverted = ledger.revert(bound)
    ledger.add("meanwhile", "2022", phrased("Tern/ship", "is crewed by", "Cy/person"))
    assert ledger.facts() == []
    ledger.revert(reverted)
    assert [fact["evidence_count"] for fact in ledger.facts()] == [1, 1, 1]


def test_a_retraction_holds_whichever_rule_makes_the_pair_again(ledger, crewed):
    rule = {"signature": crewed, "property": "serves", "reversed": True}
    ledger.act("bind", **rule)
    rejected = ledger.act("reject", fact=ledger.fact()["id"])
    ledger.act("bind", **rule)
    ledger.act("imply", **rule)
    ledger.add("roll", "2020", phrased("Gull/ship", "Is crewed by", "Ida/person", valid_from="2019"), text="Amended.")
    assert ledger.facts() == []
    ledger.act("bind", **rule | {"property": "commands"})
    assert [fact["property"] for fact in ledger.facts()] == ["commands"]
    ledger.revert(rejected)
    assert {fact["property"]: fact["implied"] for fact in ledger.facts()} == {"commands": False, "serves": True}


def test_a_deleted_document_takes_its_copies_with_it(ledger, crewed):
    ledger.act("bind", signature=crewed, property="serves")
    deleted = ledger.act("delete_document", document=ledger.base.documents.get().id)
    assert ledger.facts() == []
    ledger.revert(deleted)
    assert ends(ledger, "serves") == [("Gull", "Ida")]


def test_a_persons_word_is_final(ledger, crewed):
    body = {"kind": "bind", "signature": crewed, "property": "serves"}
    ledger.revert(act(ledger.base, AGENT, body).id)
    with pytest.raises(Changed, match="reverted"):
        act(ledger.base, AGENT, body)
    ledger.act("bind", signature=crewed, property=None)
    with pytest.raises(Changed, match="final"):
        act(ledger.base, AGENT, body | {"property": "commands"})
    with pytest.raises(Forbidden):
        act(ledger.base, AGENT, body | {"kind": "imply"})


def test_values_take_their_propertys_datatype(ledger):
    ledger.add("pay", "2020", phrased("Ida/person", "draws", "€2.5k"), phrased("Ida/person", "arrived", "4 May 1980"))
    ledger.act("bind", signature=signature(ledger, "draws"), property="wage")
    ledger.act("bind", signature=signature(ledger, "arrived"), property="born")
    assert {(f["value"], f["unit"], *f["flags"]) for f in ledger.facts()} == {("2500", "EUR"), ("1980-05-04", None)}
    with pytest.raises(Invalid, match="takes an entity"):
        ledger.act("bind", signature=signature(ledger, "draws"), property="serves")


def test_a_value_that_arrives_while_its_property_is_undeclared_is_typed_all_the_same(ledger):
    declared = ledger.declare({"key": "price", "datatype": "number"})
    ledger.add("one", "2020", phrased("Gull/ship", "cost", "€2m"))
    ledger.act("bind", signature=signature(ledger, "cost"), property="price")
    withdrawn = ledger.revert(declared)
    ledger.add("two", "2020", phrased("Tern/ship", "cost", "€3m"))
    ledger.revert(withdrawn)
    assert ends(ledger, "price") == [("Gull", "2000000"), ("Tern", "3000000")]


def test_a_fixed_target_is_an_entity_while_the_rule_stands(ledger, crewed):
    rule = {"signature": crewed, "property": "inside", "object": {"name": "The Fleet", "class": "thing"}}
    implied = ledger.act("imply", **rule)
    assert ends(ledger, "inside") == [("Gull", "The Fleet")]
    with pytest.raises(Changed, match="already in force"):
        ledger.act("imply", **rule)
    ledger.revert(implied)
    assert ledger.entities("The Fleet") == []


def test_glosses_give_targets_and_a_persons_beats_an_agents(ledger):
    ledger.add("list", "2020", *(phrased(f"{name}/ship", "is a", "Navy  Cutter") for name in ("Gull", "Tern")))
    implied = ledger.act("imply", signature=signature(ledger, "is a"), property="serves", reads=True)
    assert ledger.facts() == []
    body = {"kind": "gloss", "implication": Rule.objects.get(action=implied).id, "words": "navy cutter"}
    corrected = act(ledger.base, Actor(), body | {"object": {"name": "Navy", "class": "thing"}})
    act(ledger.base, AGENT, body | {"object": {"name": "Army", "class": "thing"}})
    assert ends(ledger, "serves") == [("Gull", "Navy"), ("Tern", "Navy")]
    assert all(fact["implied"] for fact in ledger.facts())
    ledger.revert(corrected.id)
    assert ends(ledger, "serves") == [("Gull", "Army"), ("Tern", "Army")]
    ledger.revert(implied)
    assert ledger.facts() == []
