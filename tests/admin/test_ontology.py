import re

import pytest

from kb.admin.term_forms import MOST_CHECKBOXES, ClassForm, PropertyForm
from kb.ledger.declarations import declare
from kb.models import Base, Fact
from kb.ontology.schema import Class, Property
from kb.ontology.store import ontology_of


def ontology(base):
    return ontology_of(Base.objects.get(id=base.id))


def test_the_forms_have_every_field_since_a_declaration_replaces_its_term_whole():
    assert set(ClassForm.base_fields) == set(Class.model_fields)
    assert set(PropertyForm.base_fields) == set(Property.model_fields)


def test_classes_and_properties_are_declared(pages, base):
    pages.post("new_class", key="team", parents=["organization", "project"])
    pages.post("new_property", key="size", domain=["team"], datatype="number", temporal="state", functional="on")
    declared = ontology(base)
    assert declared.classes["team"].parents == ("organization", "project")
    assert (declared.properties["size"].datatype, declared.properties["size"].functional) == ("number", True)


@pytest.mark.parametrize("more_classes", [0, MOST_CHECKBOXES])
def test_saving_a_form_as_it_was_shown_loses_nothing(pages, base, actor, more_classes):
    full = {
        "key": "inside",
        "iri": "urn:x:inside",
        "domain": ["organization", "place"],
        "range": ["place"],
        "transitive": True,
        "inverse_of": "supplies",
        "sub_property_of": ["located_in"],
        "chains": [["part_of", "headquarters"], ["works_for", "inside"]],
        "ends_with": "works_for",
    }
    declare(base, actor, {"classes": [{"key": f"c{n}"} for n in range(more_classes)], "properties": [full]})
    fields = {}
    for box in re.findall(r"<input [^>]*>", pages.get("edit_property", "inside").text):
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', box))
        if attributes.get("type") == "text" or " checked" in box:
            fields.setdefault(attributes["name"], []).append(attributes.get("value", "on" * (" checked" in box)))
    assert "Declared inside" in pages.post("edit_property", "inside", **fields | {"key": "other"}).words
    assert ontology(base).properties["inside"] == Property(**full)


def test_a_preview_counts_the_facts_that_would_change_and_saves_nothing(pages, base, tell):
    tell(base, "roster", *(f"Person {n}" for n in range(25)), project=None)
    response = pages.post("new_property", key="led_by", inverse_of="leads", temporal="state", preview="")
    assert "It would start saying (25)" in response.words
    assert "And 5 more." in response.words
    assert 'value="led_by"' in response.text
    assert "led_by" not in ontology(base).properties


@pytest.mark.parametrize(
    ("route", "fields", "cause"),
    [
        (("new_class",), {"key": "person"}, "This key is taken"),
        (("new_class",), {"key": "two words"}, "no spaces"),
        (("new_class",), {"key": "x", "parents": ["ghost"]}, "'ghost', which is not declared"),
        (("edit_class", "person"), {"parents": ["person"]}, "its own ancestor"),
        (("new_property",), {"key": "x", "datatype": "text", "range": ["place"]}, "cannot have range"),
        (("new_property",), {"key": "x", "chains": ["leads", ""]}, "both of its properties"),
    ],
)
def test_a_bad_declaration_is_refused_and_kept_on_the_page(pages, base, route, fields, cause):
    response = pages.post(*route, description="Typed with care.", temporal="state", **fields)
    assert response.status_code == 400
    assert cause in response.words
    assert "Typed with care." in response.words
    assert base.actions.count() == 1


def test_a_derived_fact_has_no_actions_and_leads_to_its_proof(pages, base, actor, tell):
    tell(base, "note", "Ines", valid_from="2023-02-03")
    declare(base, actor, {"properties": [{"key": "led_by", "inverse_of": "leads"}]})
    derived = Fact.objects.get(derived=True)
    listed = pages.get("facts", property="led_by")
    assert "Project Reed led by Ines derived From 3 February 2023 onwards" in listed.words
    assert "Reject" not in listed.words
    assert '<option value="led_by" selected>' in listed.text
    assert pages.url("fact", derived.id) in listed.text
    premises = pages.get("fact", derived.id).words.partition("It follows from")[2]
    assert "Ines leads Project Reed" in premises
    assert "Ines is in charge." in premises
    assert "It follows from" not in pages.get("fact", Fact.objects.get(derived=False).id).words


def test_a_preview_shows_violations_that_would_come_or_go_though_no_fact_changes(pages, base, actor, tell):
    declare(base, actor, {"properties": [{"key": "runs"}]})
    tell(base, "one", "Ines", valid_from="2023")
    tell(base, "two", "Omar", valid_from="2023", property="runs")
    words = pages.post("edit_property", "runs", temporal="state", sub_property_of=["leads"], preview="").words
    assert "New violations (1) Not added: Omar leads Project Reed" in words
    assert "It cannot hold together with Ines leads Project Reed" in words
    assert "would change." not in words
    pages.post("edit_property", "runs", temporal="state", sub_property_of=["leads"])
    assert "Violations that would go (1)" in pages.post("edit_property", "runs", temporal="state", preview="").words
