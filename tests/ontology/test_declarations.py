import pytest

from kb.errors import Invalid
from kb.ledger.actions import preview_declaration
from kb.ontology.store import ontology_of
from tests.fixtures.ledger import said


@pytest.mark.parametrize(
    ("properties", "classes", "reason"),
    [
        ([], [{"key": "thing", "parents": ["pilot"]}], "its own ancestor"),
        ([], [{"key": "raft", "parents": ["boat"]}], "'boat', which is not declared"),
        ([{"key": "a", "inverse_of": "b"}, {"key": "b", "inverse_of": "serves"}], [], "the inverse of that is serves"),
        ([{"key": "a", "inverse_of": "wage"}], [], "has values"),
        ([{"key": "a", "datatype": "text", "transitive": True}], [], "cannot have transitive"),
        ([{"key": "a", "chains": [["wage", "serves"]]}], [], "cannot begin a chain"),
        ([{"key": "a", "sub_property_of": ["wage"]}], [], "cannot follow"),
        ([{"key": "serves", "ends_with": "wage"}], [], "end with itself"),
        ([{"key": "a"}, {"key": "a"}], [], "twice"),
        ([{"key": "a", "functionl": True}], [], r"properties\[0\].functionl"),
    ],
)
def test_an_unusable_ontology_is_refused_with_the_reason(ledger, properties, classes, reason):
    before = ledger.now()
    with pytest.raises(Invalid, match=reason):
        ledger.declare(*properties, classes=classes)
    assert ledger.now() == before


def test_a_revert_that_would_leave_a_cycle_is_refused(ledger):
    loosened = ledger.declare(classes=[{"key": "pilot"}])
    ledger.declare(classes=[{"key": "person", "parents": ["pilot"]}])
    with pytest.raises(Invalid, match="its own ancestor"):
        ledger.revert(loosened)


def test_a_preview_shows_the_facts_that_would_change_and_declares_nothing(ledger):
    ledger.add(
        "a", "2020-01-01", said("Ida", "serves", "Tern/ship", "2018"), said("Ida", "serves", "Skua/ship", "2020")
    )
    change = preview_declaration(ledger.base, ledger.actor, {"properties": [{"key": "serves", "functional": True}]})
    assert [[fact["holds_to"] for fact in change[side]] for side in ("removed", "added")] == [[None], ["2019-12-31"]]
    assert not ontology_of(ledger.base).properties["serves"].functional


def test_a_long_preview_lists_the_first_and_counts_all(ledger, monkeypatch):
    monkeypatch.setattr("kb.ledger.actions.MOST_LISTED", 2)
    ledger.add("a", "2020-01-01", *(said("Ida", "serves", f"Ship {n}/ship", f"201{n}") for n in range(4)))
    change = preview_declaration(ledger.base, ledger.actor, {"properties": [{"key": "serves", "functional": True}]})
    assert [fact["object"]["name"] for fact in change["removed"]] == ["Ship 0", "Ship 1"]
    assert change["totals"] == {"added": 3, "removed": 3, "violations_added": 0, "violations_removed": 0}


def test_claims_count_only_while_their_property_is_declared(ledger):
    declaration = ledger.declare({"key": "likes"})
    ledger.add("a", "2020-01-01", said("Ida", "likes", "Jon"))
    undone = ledger.revert(declaration)
    assert ledger.facts() == []
    ledger.revert(undone)
    assert ledger.fact()["property"] == "likes"


def test_the_business_pack_closes_successions_and_ends_pay_with_employment(base):
    properties = ontology_of(base).properties
    assert properties["leads"].inverse_functional and properties["salary"].functional
    assert properties["salary"].ends_with == properties["job_title"].ends_with == "works_for"


def test_values_take_a_new_datatype_without_a_second_reading(ledger):
    ledger.declare({"key": "prize", "datatype": "text"})
    ledger.add("a", "2020-01-01", said("Ida", "prize", "2 million euros"), said("Jon", "prize", "1st and 2nd"))
    ledger.declare({"key": "prize", "datatype": "number"})
    assert (ledger.fact("Ida")["value"], ledger.fact("Ida")["unit"]) == ("2000000", "EUR")
    assert (ledger.fact("Jon")["value"], ledger.fact("Jon")["flags"]) == ("1st and 2nd", ["no_number"])


def test_a_reverted_term_leaves_no_dangling_name(ledger):
    declaration = ledger.declare({"key": "owns"}, classes=[{"key": "boat"}])
    ledger.declare(
        {"key": "owner", "inverse_of": "owns", "domain": ["boat"]}, classes=[{"key": "raft", "parents": ["boat"]}]
    )
    undone = ledger.revert(declaration)
    ontology = ontology_of(ledger.base)
    assert (ontology.classes["raft"].parents, ontology.properties["owner"].other_properties) == ((), ())
    ledger.revert(undone)
    assert ontology_of(ledger.base).properties["owner"].domain == ("boat",)
