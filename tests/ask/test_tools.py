import re

import pytest

from kb.ask.answers import named_in_answers, store_answer
from kb.ask.tools import TOOLS
from kb.errors import Invalid, NotFound
from kb.ledger.bases import create_base
from tests.fixtures.ledger import said
from tests.fixtures.talk import MILL, REED, post


def call(base, tool, **arguments):
    return next(one for one in TOOLS if one.name == tool).call(base, arguments)


def test_every_tool_takes_both_clocks():
    assert len(TOOLS) == 6
    assert all({"at", "as_of"} <= set(tool.input.model_fields) for tool in TOOLS)


def test_a_fact_line_has_value_unit_precision_and_dispute(firm):
    post(firm, "report", "2021-03-01", said(REED, "budget", "95000", "2021-01", unit="EUR"))
    text = call(firm, "entity_facts", entity="project reed", property="budget", at=2022).text
    assert "Project Reed | budget | 90000 EUR | From January 2021 onwards [disputed]" in text
    fact = int(re.search(r"fact (\d+)", text)[1])
    explained = call(firm, "explain_fact", fact=fact, at="2019").text
    assert all(
        words in explained for words in ("conflicts (simultaneous) with", "(charter, 2021-02-01)", "does not hold")
    )


def test_the_moments_of_changes_can_be_passed_back(firm):
    text = call(firm, "changes", entity="Project Reed", property="leads").text
    after, before = re.search(r"^(\S+) add_document: .*handover.*before it: (\S+)\)", text, re.MULTILINE).groups()

    def leads(as_of):
        return [
            fact["subject"]["name"]
            for fact in call(firm, "timeline", entity="Project Reed", at="2024", as_of=as_of, property="leads").facts
        ]

    assert (leads(before), leads(after)) == (["Ines Okoro"], ["Omar Haddad"])
    events = call(firm, "changes", since=before, at="2024").events
    assert sorted((event.added, event.fact["subject"]["name"]) for event in events) == [
        (False, "Ines Okoro"),
        (True, "Omar Haddad"),
    ]
    assert call(firm, "changes", since="2999").lines == ["Nothing changed."]
    assert "was believed from" in call(firm, "explain_fact", fact=events[-1].fact["id"]).text


def test_output_is_bounded_and_says_so(firm, django_assert_max_num_queries):
    post(firm, "staff", "2024", *(said(f"Hand {n}", "works_for", MILL, "2024") for n in range(40)))
    with django_assert_max_num_queries(7):
        result = call(firm, "entity_facts", entity="Corvid Mills", limit=5, count=True)
    assert (len(result.facts), result.count, "Cut short" in result.text) == (5, 42, True)
    assert call(firm, "changes", limit=5).is_cut
    assert not call(firm, "entity_facts", entity="Corvid Mills", at="..2023").is_cut


def test_a_typo_finds_the_entity_and_a_past_moment_does_not(firm):
    assert [entity.name for entity in call(firm, "find_entity", name="Ines Okorro").entities] == ["Ines Okoro"]
    assert call(firm, "find_entity", name="Ines Okoro", as_of="2001").entities == []


@pytest.mark.parametrize(
    ("tool", "arguments", "where"),
    [
        ("entity_facts", {}, "give an entity"),
        ("entity_facts", {"entity": "X", "property": "flies"}, "property"),
        ("timeline", {"entity": "X", "at": "2024..2020"}, "at"),
        ("changes", {"since": "soon"}, "since"),
        ("search", {"q": "x", "asof": "2020"}, "asof"),
    ],
)
def test_bad_input_names_its_field(base, tool, arguments, where):
    with pytest.raises(Invalid, match=f"^{where}"):
        call(base, tool, **arguments)


def test_nothing_of_another_base_shows(firm, admin):
    result, other = call(firm, "entity_facts", entity="Project Reed"), create_base(admin, "Other")
    reed = result.entities[0].id
    assert call(other, "entity_facts", entity_id=reed).facts == call(other, "changes", entity_id=reed).facts == []
    with pytest.raises(NotFound):
        call(other, "explain_fact", fact=result.facts[0]["id"])
    assert not named_in_answers(firm, [reed])
    stored = store_answer(firm, admin, "entity_facts", result)
    assert (named_in_answers(firm, [reed]), named_in_answers(other, [reed])) == (True, False)
    assert set(stored.documents) == set(firm.documents.values_list("id", flat=True))


@pytest.mark.parametrize(("tool", "more"), [("entity_facts", {"other_id": 1}), ("timeline", {})])
def test_what_needs_an_entity_is_refused_without_one(firm, tool, more):
    with pytest.raises(Invalid, match="needs an entity"):
        call(firm, tool, property="leads", **more)
