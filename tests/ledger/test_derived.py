import pytest

from kb.errors import Invalid
from kb.ledger.describe import describe_violations
from kb.ledger.queries import find_violations
from kb.models import Fact
from tests.fixtures.ledger import said

COUNTRY = {"key": "country", "functional": True, "chains": [["inside", "country"]]}


def derived(ledger, **when):
    return [fact for fact in ledger.facts(**when) if fact["derived"]]


def test_a_proof_goes_down_to_quotes_on_both_clocks(ledger):
    steps = [
        said("A", "inside", "B", "2010"),
        said("B", "inside", "C", "2015", confidence=0.8),
        said("C", "inside", "D", "2012"),
    ]
    ledger.add("map", "2020-01-01", *steps)
    (fact,) = [fact for fact in ledger.facts("D") if fact["subject"]["name"] == "A"]
    assert [evidence["quote"] for evidence in fact["evidence"]] == [step["quote"] for step in steps]
    assert (fact["holds_from"], fact["confidence"], fact["axiom"]) == ("2015-01-01", 0.8, "transitive")
    with pytest.raises(Invalid, match="derived"):
        ledger.act("reject", fact=fact["id"])
    before = ledger.now()
    ledger.act("reject", fact=fact["premises"][1])
    assert derived(ledger) == []
    assert fact in derived(ledger, as_of=before)


def test_it_holds_only_on_days_on_which_it_is_not_asserted(ledger):
    ledger.add(
        "map",
        "2020-01-01",
        said("A", "inside", "B", "2010"),
        said("B", "inside", "C", "2010"),
        said("A", "inside", "C", "2012", "2013"),
    )
    assert [(fact["holds_from"], fact["holds_to"]) for fact in derived(ledger)] == [
        ("2010-01-01", "2011-12-31"),
        ("2014-01-01", None),
    ]


def test_a_cycle_does_not_keep_itself_alive(ledger):
    ledger.declare({"key": "inside", "transitive": True, "symmetric": True})
    ledger.add("ring", "2020-01-01", said("A", "inside", "B"), said("B", "inside", "C"), said("C", "inside", "A"))
    link = ledger.add("link", "2020-01-01", said("C", "inside", "D"))
    assert len(ledger.facts("D")) == 6
    ledger.act("delete_document", document=link.document.id)
    assert len(ledger.facts()) == 6


def test_what_would_contradict_an_asserted_fact_is_a_violation_and_supports_nothing(ledger):
    ledger.declare(COUNTRY)
    ledger.add(
        "map",
        "2020-01-01",
        said("Pier", "inside", "Town"),
        said("Town", "inside", "Shire"),
        said("Shire", "country", "North"),
    )
    rival = ledger.add("atlas", "2020-01-01", said("Town", "country", "South"))
    assert ledger.spans("Town", "country") == [("Town", "South", "2020-01-01", "")]
    (violation,) = describe_violations(find_violations(ledger.base, ledger.now()), ledger.now())
    assert (violation["object"]["name"], violation["contradicts"]["object"]["name"]) == ("North", "South")
    assert sorted((f["object"]["name"], f["disputed"]) for f in ledger.facts("Pier", "country")) == [
        ("North", True),
        ("South", True),
    ]
    ledger.act("delete_document", document=rival.document.id)
    assert not find_violations(ledger.base, ledger.now()).exists()
    assert [ledger.fact(name, "country")["disputed"] for name in ("Pier", "Town")] == [False, False]


def test_an_axiom_declared_late_derives_and_its_revert_withdraws(ledger):
    ledger.add("pay", "2020-01-01", said("Ida", "wage", "10"))
    wage = {"key": "wage", "datatype": "number", "sub_property_of": ["income"]}
    declaration = ledger.declare(wage, {"key": "income", "datatype": "number"})
    assert ledger.fact("Ida", "income")["value"] == "10"
    ledger.revert(declaration)
    assert derived(ledger) == []


def test_a_new_leaf_touches_only_its_own_facts(ledger):
    ledger.declare({"key": "holds", "inverse_of": "inside", "transitive": True})
    ledger.add("tree", "2020-01-01", *(said(f"N{n}", "inside", f"N{n // 2}") for n in range(2, 32)))
    at = ledger.add("leaf", "2020-01-01", said("Leaf", "inside", "N31")).action.at
    assert Fact.objects.filter(recorded_from=at).count() == len(ledger.facts("Leaf")) == 10
    assert not Fact.objects.filter(recorded_to=at).exists()
