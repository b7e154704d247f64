import pytest

from kb.ledger.actions import act
from kb.ledger.declarations import declare
from kb.ledger.verify import differences
from kb.models import Fact
from tests.fixtures.phrases import phrased, post


class Offers:
    def __init__(self, client, base):
        self.client, self.base, self.url = client, base, f"/api/kbs/{base.id}"

    def get(self, path, **query):
        return self.client.get(f"{self.url}/{path}", query).json()

    def axioms(self):
        return {(each["kind"], each["property"]): each for each in self.get("suggestions")["uniqueness"]}

    def drafts(self):
        return {each["property"]: each for each in self.get("suggestions")["new_properties"]}

    def answer(self, answer, kind, key):
        body = {"answer": answer, "kind": kind, "property": key}
        return self.client.post(f"{self.url}/suggestions", body).status_code

    def declared(self, key):
        return next((each for each in self.get("ontology")["properties"] if each["key"] == key), None)


@pytest.fixture
def offers(api, admin, base):
    yield Offers(api(admin), base)
    assert list(differences(base)) == []


def advises(person, project, start=None, **more):
    return phrased(f"{person}/person", "advises", f"{project}/project", property="advises", valid_from=start, **more)


def test_unbound_statements_are_grouped_and_only_those_that_count(offers, base, actor):
    mentors = [phrased("Ida/person", "Mentors", f"{name}/person") for name in ("Bo", "Cy")]
    post(base, "one", *mentors, advises("Ida", "Fen"))
    post(base, "one", *mentors, advises("Ida", "Moor"))
    gone = post(base, "two", phrased("Al/person", "mentors", "Di/person"), phrased("Al/person", "met", "Di/person"))
    act(base, actor, {"kind": "delete_document", "document": gone.document.id})
    (found,) = offers.get("signatures")["results"]
    assert (found["phrase"], found["statements"], found["binding"]) == ("mentors", 2, None)
    assert [example["quote"] for example in found["examples"]] == ["Ida Mentors Bo.", "Ida Mentors Cy."]

    act(base, actor, {"kind": "bind", "signature": found["id"], "property": None})
    assert offers.get("signatures")["results"] == []
    assert offers.get("signatures", standing="bound")["results"][0]["binding"]["property"] is None
    assert len(offers.get("signatures", standing="all")["results"]) == 2


def test_a_frequent_phrase_becomes_a_property_and_back(offers, base):
    targets = ["Bo/person", "Cy/person", "Acme/organization"]
    post(base, "one", *(phrased("Ida/person", "looks after", target) for target in targets))
    post(base, "rare", phrased("Ida/person", "met", "Bo/person"), *(phrased("Ida/person", "–", t) for t in targets))
    assert {key: draft["declaration"]["range"] for key, draft in offers.drafts().items()} == {
        "looks_after": ["organization", "person"]
    }
    assert [offers.answer("accept", "new_property", "looks_after") for _ in range(2)] == [200, 409]
    assert Fact.objects.current().filter(property="looks_after").count() == 3

    assert [offers.answer("revert", "new_property", "looks_after") for _ in range(2)] == [200, 409]
    assert not Fact.objects.current().exists()
    assert offers.declared("looks_after") is None
    offers.answer("dismiss", "new_property", "looks_after")
    assert offers.drafts() == {}
    offers.answer("revert", "new_property", "looks_after")
    assert list(offers.drafts()) == ["looks_after"]


@pytest.mark.parametrize(
    ("values", "datatype"),
    [
        (["€2m", "1500", "12"], "number"),
        (["Room 12", "Room 14", "Hall 2"], "text"),
        (["4 May 2020", "2021", "June 2019"], "date"),
        (["1999", "2004", "2021"], "date"),
        (["19", "20", "1999"], "number"),
    ],
)
def test_a_new_property_takes_the_datatype_of_its_values(offers, base, values, datatype):
    post(base, "one", *(phrased("Ida/person", "has", value) for value in values))
    assert offers.drafts()["has"]["declaration"]["datatype"] == datatype


def test_uniqueness_is_offered_in_either_direction_and_changes_nothing_unasked(offers, base):
    post(base, "one", advises("Ida", "Fen", "2020"), advises("Bo", "Fen", "2022"), advises("Bo", "Moor", "2023"))
    axioms = offers.axioms()
    assert set(axioms) == {("functional", "advises"), ("inverse_functional", "advises")}
    (turn,) = axioms["inverse_functional", "advises"]["examples"]
    assert (turn["old"]["subject"]["name"], turn["old"]["holds_to"], turn["new"]["subject"]["name"]) == (
        "Ida",
        None,
        "Bo",
    )

    def closed():
        return sorted(Fact.objects.current().exclude(holds_to=None).values_list("subject__name", flat=True))

    offers.answer("accept", "inverse_functional", "advises")
    offers.answer("accept", "functional", "advises")
    assert (closed(), offers.axioms()) == (["Bo", "Ida"], {})
    # The earlier one, though the later declaration repeats its axiom.
    offers.answer("revert", "inverse_functional", "advises")
    assert closed() == ["Bo"]
    offers.answer("revert", "functional", "advises")
    assert (closed(), len(offers.axioms())) == ([], 2)


@pytest.mark.parametrize(
    "documents",
    [
        {"2024": [advises("Ida", "Fen"), advises("Bo", "Fen")]},
        {"2024": [advises("Ida", "Fen", "2020", valid_to="2023"), advises("Bo", "Fen", "2021")]},
        {"2021": [advises("Ida", "Fen", "2020"), advises("Bo", "Fen", "2021")], "2024": [advises("Ida", "Fen")]},
    ],
    ids=["together", "overlapping", "restated"],
)
def test_values_that_hold_side_by_side_are_not_taken_for_turns(offers, base, documents):
    for date, statements in documents.items():
        post(base, date, *statements, date=date)
    assert offers.axioms() == {}
    assert offers.answer("accept", "inverse_functional", "advises") == 409


def test_many_steady_timelines_are_enough(offers, base, actor):
    declare(base, actor, {"properties": [{"key": "badge", "datatype": "text"}]})
    post(base, "one", *(phrased(f"P{n}/person", "wears", f"B{n}", property="badge") for n in range(10)))
    assert [(key, offer["closing"]) for key, offer in offers.axioms().items()] == [(("functional", "badge"), 0)]
