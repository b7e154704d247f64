import html
import re

import pytest

from kb.models import Alias, Fact


def entity(name):
    return Alias.objects.get(name=name).id


def fact(name):
    return Fact.objects.current().get(subject__name=name)


def link(response, text):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{text}', response.text)[1])


@pytest.fixture
def handover(base, tell):
    tell(base, "charter", "Ines", valid_from="2023-01")
    return tell(base, "handover", "Omar", date="2024-07-08", valid_from="2024-07-05")


def test_an_entity_answers_on_both_clocks(pages, handover):
    project = entity("Project Reed")
    everything = pages.get("entity", project).words
    assert "Ines leads Project Reed January 2023 to 4 July 2024" in everything
    assert "Omar is in charge." in everything

    then = pages.get("entity", project, at="2023").words
    assert "Ines leads" in then
    assert "Omar leads" not in then

    before = pages.open(pages.url("entity", project) + link(pages.get("entity", project, at="2025"), "before"))
    assert "Ines leads Project Reed From January 2023 onwards" in before.words
    assert "Omar leads" not in before.words
    assert "You are looking at the past" in before.words
    assert "Reject" not in before.words
    assert "at=2025&as_of=" in link(before, "Ines")
    assert "Omar leads" in pages.open(pages.url("entity", project) + link(before, "Step forward")).words


def test_the_log_and_a_document_lead_to_what_was_believed_before(pages, handover):
    for url in (link(pages.get("log"), "before"), link(pages.get("document", handover.document.id), "What did")):
        words = pages.open(url).words
        assert "From January 2023 onwards" in words
        assert "Omar leads" not in words


@pytest.mark.parametrize("query", [{"at": "last year"}, {"as_of": "2024-13-01"}, {"property": "nothing"}])
def test_a_bad_filter_is_refused_rather_than_ignored(pages, handover, query):
    response = pages.get("facts", **query)
    assert response.status_code == 400
    assert next(iter(query.values())) in response.words
    assert "Ines" not in response.words


def test_a_quote_opens_marked_in_the_version_that_had_it(pages, base, tell):
    tell(base, "charter", "Ines")
    tell(base, "charter", "Pia", project=None)
    page = pages.get("entity", entity("Ines"))
    assert "stale" in page.words
    document = pages.open(link(page, "charter"))
    assert re.search(r'<mark id="quote"[^>]*>Ines is in charge.</mark>', document.text)
    assert "not the current version" in document.words


def test_confirming_a_doubtful_fact_returns_to_the_page_it_came_from(pages, base, tell):
    tell(base, "rumour", "Ines", confidence=0.5)
    page = pages.get("entity", entity("Project Reed"), at="2024")
    assert "doubtful" in page.words
    response = pages.client.post(link(page, "Confirm"), {"why": "I asked her"})
    assert response.url == pages.url("entity", entity("Project Reed"), at="2024")
    assert fact("Ines").confidence == 1
    assert "Reason: I asked her" in pages.get("log").words


@pytest.mark.parametrize("target", ["https://example.org/", "//example.org/", "login"])
def test_a_decision_only_returns_to_a_path_of_this_site(pages, handover, target):
    response = pages.client.post(pages.url("confirm", fact("Omar").id, next=target))
    assert response.url == pages.url("entity", entity("Omar"))


def test_a_correction_sends_only_what_was_changed(pages, base, handover):
    pages.post("correct", fact("Omar").id, valid_from="2024-07-05", valid_to="unknown")
    assert base.actions.latest("id").arguments == {"valid_from": None, "valid_to": "unknown"}
    pages.post("correct", fact("Omar").id, valid_from="2024-07-05", valid_to="")
    assert fact("Omar").holds_to is None


def test_a_refused_correction_keeps_what_was_typed(pages, handover):
    response = pages.post("correct", fact("Omar").id, valid_from="2024-07-05", valid_to="2001", why="from payroll")
    assert response.status_code == 400
    assert "before it starts" in response.words
    assert 'value="2001"' in response.text
    assert 'value="from payroll"' in response.text


def test_the_second_person_to_decide_is_told(pages, handover):
    omar = fact("Omar").id
    pages.post("reject", omar)
    response = pages.post("reject", omar, why="me too")
    assert response.status_code == 409
    assert "has changed" in response.words
    assert 'value="me too"' in response.text


def test_a_preview_shows_the_change_and_stores_nothing(pages, base, handover):
    actions = base.actions.count()
    stops, starts = pages.post("reject", fact("Omar").id, query={"preview": 1}).words.split("It would start saying")
    assert "Omar leads" in stops
    assert "Ines leads Project Reed From January 2023 onwards" in starts
    assert base.actions.count() == actions


def test_a_merged_entity_leads_to_the_one_it_joined_until_that_is_reverted(pages, base, tell):
    tell(base, "note", "Ines", "I. Moss", project=None)
    assert f'?into={entity("Ines")}"' in pages.get("merge", entity("I. Moss"), q="ine").text
    merged = pages.post("merge", entity("I. Moss"), query={"into": entity("Ines")})
    assert "Ines leads Project of I. Moss" in merged.words
    assert "Also known as I. Moss" in merged.words
    pages.post("revert", base.actions.latest("id").id)
    assert "I. Moss leads Project of I. Moss" in pages.get("entity", entity("I. Moss")).words


def test_what_changed_pairs_a_fact_with_its_successor_and_reverts_from_there(pages, base, tell):
    since = tell(base, "charter", "Ines", valid_from="2023-01").action.at.isoformat()
    tell(base, "handover", "Omar", valid_from="2024-07-05")
    tell(base, "elsewhere", "Pia", project=None)
    assert "Pia" in pages.get("changes", since=since).words
    page = pages.get("changes", since=since, entity=entity("Project Reed"))
    assert "Pia" not in page.words
    assert "changed Ines leads Project Reed From January 2023 onwards January 2023 to 4 July 2024" in page.words
    assert "new Omar leads" in page.words
    assert "No difference" in pages.open(pages.client.post(link(page, "Revert")).url).words
