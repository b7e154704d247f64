"""An entity's timeline and graph, a fact's own page, and stating facts from there."""

import pytest

from kb.admin import lanes
from kb.ledger.actions import act
from kb.models import Alias, Fact


def entity(name):
    return Alias.objects.get(name=name).id


def neighbours(response):
    return {node.label: node for branch in response.context["graph"].branches for node, *_ in branch.nodes}


def said(base):
    return set(
        Fact.objects.current().filter(base=base).values_list("subject__name", "property", "object__name", "value")
    )


def test_the_graph_follows_both_clocks_and_its_links_keep_them(pages, base, tell):
    first = tell(base, "charter", "Ines", valid_from="2023-01").action.at.isoformat()
    tell(base, "handover", "Omar", date="2024-07-08", valid_from="2024-07-05")
    project = entity("Project Reed")
    assert {name: node.classes for name, node in neighbours(pages.get("entity", project)).items()} == {
        "Ines": "ended",
        "Omar": "",
    }
    assert set(neighbours(pages.get("entity", project, at="2025"))) == {"Omar"}
    (then,) = neighbours(pages.get("entity", project, at="2025", as_of=first)).values()
    assert then.link == pages.url("entity", entity("Ines"), at="2025", as_of=first)


def test_a_crowded_lane_leaves_room_for_the_others_and_pages_through_all_its_facts(pages, base, tell, monkeypatch):
    monkeypatch.setattr(lanes, "MOST_FACTS", 4)
    tell(base, "lead", "Ines", valid_from="2001")
    crew = [f"Crew {number}" for number in range(15)]
    for number in (14, 13, 12):
        tell(base, crew[number], crew[number], property="works_on", valid_from=str(2000 + number))
    tell(base, "team", *crew[:12], property="works_on", valid_from="2005")
    response = pages.get("entity", entity("Project Reed"))
    leads, works_on = response.context["picture"].lanes
    assert [(len(lane.bars), lane.left_out) for lane in (leads, works_on)] == [(1, 0), (3, 12)]
    assert [bar.label for bar in works_on.bars] == ["Crew 12", "Crew 13", "Crew 14"]
    assert neighbours(response)["and 12 more"].link == works_on.link
    seen, link = [], works_on.link
    while link:
        response = pages.open(link)
        seen += [bar.label for bar in response.context["picture"].lanes[0].bars]
        link = response.context["page"].next_link
    assert sorted(seen) == sorted(crew)


def test_stepping_forward_skips_what_did_not_touch_the_entity(pages, base, tell):
    start = tell(base, "charter", "Ines").action.at.isoformat()
    tell(base, "elsewhere", "Pia", project=None)
    handover = tell(base, "handover", "Omar", date="2025").action
    assert pages.get("entity", entity("Project Reed"), as_of=start).context["following"] == handover


def test_a_fact_shows_its_quote_in_place_its_rival_and_who_changed_it(pages, base, actor, tell):
    tell(base, "one", "Ines", valid_from="2023", valid_to="2025")
    tell(base, "two", "Omar", valid_from="2024-06")
    disputed = Fact.objects.current().get(subject__name="Ines")
    response = pages.get("fact", disputed.id)
    assert "Staff note. <mark>Ines is in charge.</mark>" in response.text
    assert "Omar leads" in response.words.partition("It is contradicted by")[2]

    act(base, actor, {"kind": "correct", "fact": disputed.id, "valid_to": "2024-05", "why": "payroll"})
    words = pages.get("fact", disputed.id).words
    assert "The base stopped saying this" in words
    assert "It now says: Ines leads Project Reed 2023 to May 2024" in words
    assert "Correct the dates" not in words
    current = pages.get("fact", Fact.objects.current().get(subject__name="Ines").id)
    assert [event.action.kind for event in current.context["events"]] == ["correct", "add_document", "add_document"]
    assert "Reason: payroll" in current.words


def test_an_end_that_no_document_states_is_shown_with_the_fact_that_draws_it(pages, base, tell):
    for year, name in enumerate(("Ines", "Omar", "Pia"), 2020):
        tell(base, name, name, date=str(year), valid_from=str(year))
    (lane,) = pages.get("fact", Fact.objects.current().get(subject__name="Ines").id).context["picture"].lanes
    assert [bar.label for bar in lane.bars] == ["Ines → Project Reed", "Omar → Project Reed"]


def test_a_fact_is_added_at_either_end_and_joins_the_entity_of_that_name(pages, base, tell):
    tell(base, "note", "Ines")
    project = entity("Project Reed")
    assert '<option value="Ines">' in pages.get("add_fact", project, value="ine").text
    assert (
        "It would start saying"
        in pages.post("add_fact", project, query={"preview": 1}, relation="budget", value="9").words
    )
    pages.post("add_fact", project, relation="budget", value="1200", unit="EUR", valid_from="2024")
    pages.post("add_fact", project, relation="<advises", value="ines")
    pages.post("add_fact", entity("Ines"), relation="works_for", value="Moss Ltd")
    assert said(base) == {
        ("Ines", "leads", "Project Reed", ""),
        ("Project Reed", "budget", None, "1200"),
        ("Ines", "advises", "Project Reed", ""),
        ("Ines", "works_for", "Moss Ltd", ""),
    }


@pytest.mark.parametrize(
    ("fields", "field"),
    [({"relation": "salary", "value": "plenty"}, "value"), ({"relation": "advises", "value": "Rush"}, "class_key")],
)
def test_a_fact_that_cannot_be_added_names_the_field(pages, base, tell, fields, field):
    tell(base, "note", "Ines")
    response = pages.post("add_fact", entity("Ines"), **fields)
    assert (response.status_code, list(response.context["form"].errors)) == (400, [field])


def test_a_wrong_fact_is_replaced_in_one_action(pages, base, tell):
    tell(base, "note", "Ines")
    pages.post("revise", Fact.objects.get().id, relation="works_on", value="Project Reed")
    assert said(base) == {("Ines", "works_on", "Project Reed", "")}
    pages.post("revert", base.actions.latest("id").id)
    assert said(base) == {("Ines", "leads", "Project Reed", "")}
