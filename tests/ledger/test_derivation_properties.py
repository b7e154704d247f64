"""Derived facts against the plainest possible reading of the axioms: one day at a time, until nothing is new."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from tests.fixtures.ledger import Ledger, said
from tests.ledger.strategies import seeded

pytestmark = pytest.mark.django_db
YEARS = ["2020", "2021", "2022"]
PROPERTIES = [
    {"key": "inside", "transitive": True},
    {"key": "holds", "inverse_of": "inside"},
    {"key": "under", "sub_property_of": ["inside"]},
    {"key": "beside", "symmetric": True},
    {"key": "near", "chains": [["inside", "beside"], ["near", "inside"]]},
]
places = st.sampled_from("ABCDE")
edges = st.tuples(
    places,
    st.sampled_from(["inside", "inside", "holds", "under", "beside"]),
    places,
    st.lists(st.sampled_from(YEARS), min_size=2, max_size=2).map(sorted),
)


def closure(known):
    joins = {("inside", "inside"): "inside", ("inside", "beside"): "near", ("near", "inside"): "near"}
    turned = {"inside": "holds", "holds": "inside", "beside": "beside"}
    while True:
        found = known | {(b, turned[key], a) for a, key, b in known if key in turned}
        found |= {(a, "inside", b) for a, key, b in known if key == "under"}
        found |= {
            (a, joins[p, q], d) for a, p, b in known for c, q, d in known if b == c and a != d and (p, q) in joins
        }
        if found == known:
            return known
        known = found


def triple(fact):
    return fact["subject"]["name"], fact["property"], fact["object"]["name"]


class TestDerivation(TestCase):
    @seeded(25)
    @given(st.lists(edges, min_size=2, max_size=7), st.data())
    def test_each_day_holds_exactly_what_follows_from_that_day(self, drawn, data):
        ledger = Ledger(PROPERTIES)
        posted = [ledger.add(f"map {n}", "2024-01-01", said(*edge, *years)) for n, (*edge, years) in enumerate(drawn)]
        for gone in data.draw(st.sets(st.integers(0, len(posted) - 1), max_size=2)):
            ledger.act("delete_document", document=posted[gone].document.id)
        for year in YEARS:
            facts = ledger.facts(at=f"{year}-07-01")
            asserted = {fact["id"]: triple(fact) for fact in facts if not fact["derived"]}
            assert sorted(map(triple, facts)) == sorted(closure(set(asserted.values())))
            for fact in (fact for fact in facts if fact["derived"]):
                assert triple(fact) in closure({asserted[premise] for premise in fact["premises"]})
        assert ledger.differences() == []
