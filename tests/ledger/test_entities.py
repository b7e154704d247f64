import pytest

from kb.errors import Changed, Invalid
from tests.fixtures.ledger import said

TERN, SKUA = "Tern/ship", "Skua/ship"


def test_a_class_and_its_ancestor_are_one_entity_of_the_more_specific_class(ledger):
    ledger.add("a", "2020-01-01", said("Zoë  Ek", "serves", TERN))
    first = ledger.entity("zoë ek")
    ledger.add("b", "2020-01-01", said("ZOE\u0308 EK/pilot", "serves", SKUA))
    assert [(entity.entity_id, entity.class_key) for entity in ledger.entities("Zoë Ek")] == [(first, "pilot")]


@pytest.mark.parametrize(("one", "other"), [("Ida/pilot", "Ida/cook"), ("Ida/person/17", "Ida/person/18")])
def test_a_mention_that_fits_two_entities_joins_neither(ledger, one, other):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN), said(one, "serves", TERN))
    assert len(ledger.entities("Ida")) == len(ledger.facts()) == 1
    namesake = ledger.add("b", "2020-01-01", said(other, "serves", TERN))
    assert len(ledger.entities("Ida")) == len(ledger.facts()) == 3
    ledger.act("delete_document", document=namesake.document.id)
    assert len(ledger.entities("Ida")) == 1


def test_one_key_is_one_entity_whatever_its_names_and_two_keys_never_are(ledger):
    ledger.add(
        "a",
        "2020-01-01",
        *(said(name, "serves", TERN) for name in ("Ida/person/17", "I. Ek/person/17", "Jon/person/18")),
    )
    assert ledger.entity("Ida") == ledger.entity("I. Ek")
    with pytest.raises(Invalid, match="different keys"):
        ledger.act("merge", entity=ledger.entity("Ida"), into=ledger.entity("Jon"))


def test_another_name_finds_an_entity_while_its_document_counts(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN))
    statement = said("Ida", "serves", SKUA)
    statement["subject"]["other_names"] = ["the Skipper"]
    posted = ledger.add("b", "2020-01-01", statement)
    before = ledger.now()
    ledger.act("delete_document", document=posted.document.id)
    assert (len(ledger.facts("The Skipper", as_of=before)), ledger.facts("The Skipper")) == (2, [])
    assert (len(ledger.entities("Skua", as_of=before)), ledger.entities("Skua")) == (1, [])


def test_merges_in_a_row_come_apart_one_by_one(ledger):
    ledger.add("a", "2020-01-01", *(said(name, "serves", TERN) for name in ("Ida", "Jon", "Kai")))
    ida, jon, kai = map(ledger.entity, ("Ida", "Jon", "Kai"))
    first = ledger.act("merge", entity=ida, into=jon)
    ledger.act("merge", entity=jon, into=kai)
    assert ledger.fact()["subject"]["id"] == kai
    with pytest.raises(Changed):
        ledger.act("merge", entity=kai, into=ida)
    ledger.revert(first)
    assert sorted(span[0] for span in ledger.spans()) == ["Ida", "Kai"]


def test_opposite_merges_form_no_cycle(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN), said("Jon", "serves", TERN))
    ida, jon = ledger.entity("Ida"), ledger.entity("Jon")
    undone = ledger.revert(ledger.act("merge", entity=ida, into=jon))
    ledger.act("merge", entity=jon, into=ida)
    ledger.revert(undone)
    assert ledger.fact()["subject"]["name"] == "Jon"


def test_a_split_moves_chosen_documents_to_another_entity(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "born", "1961"))
    namesake = ledger.add("b", "2020-01-01", said("Ida", "born", "1988"))
    original = ledger.entity("Ida")
    split = ledger.act("split", entity=original, documents=[namesake.document.id])
    ledger.add("c", "2021-01-01", said("Ida", "serves", TERN))
    assert ledger.conflicts() == []
    assert [fact["value"] for fact in ledger.facts() if fact["subject"]["id"] != original] == ["1988"]
    ledger.revert(split)
    assert (len(ledger.entities("Ida")), len(ledger.conflicts())) == (1, 1)


def test_keys_that_differ_only_in_letter_case_are_different(ledger):
    ledger.add("a", "2020-01-01", said("Ida/person/a0B", "wage", "10"), said("Jon/person/a0b", "wage", "20"))
    assert ledger.entity("Ida") != ledger.entity("Jon")


def test_a_general_mention_does_not_fuse_unrelated_namesakes(ledger):
    ledger.add("a", "2020-01-01", *(said(name, "wage", "10") for name in ("Ida/thing/7", "Ida/person", "Ida/ship")))
    assert sorted(entity.class_key for entity in ledger.entities("Ida")) == ["person", "ship"]


def test_merged_entities_stay_one_when_the_link_between_them_is_deleted(ledger):
    posted = [ledger.add(name, "2020-01-01", said(name, "serves", TERN)) for name in ("Ida", "Jon", "Kai")]
    ledger.act("merge", entity=ledger.entity("Ida"), into=ledger.entity("Jon"))
    ledger.act("merge", entity=ledger.entity("Jon"), into=ledger.entity("Kai"))
    ledger.act("delete_document", document=posted[1].document.id)
    assert (ledger.fact()["subject"]["name"], ledger.fact()["evidence_count"]) == ("Kai", 2)
