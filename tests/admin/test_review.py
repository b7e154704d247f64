import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kb.ledger.bases import create_base
from kb.ledger.declarations import declare
from kb.models import Fact, ProposedRule
from kb.review.cards import RESERVED_KEYS, Proposal
from kb.review.registry import queue_named
from tests.fixtures.phrases import phrased, post

HOSTILE = "<img src=x onerror=alert(1)>"
HTMX = {"HX-Request": "true"}


def answer(pages, shown, choice, **fields):
    body = {"choice": choice, "stamp": shown.context["card"].stamp, **fields}
    return pages.client.post(shown.context["answer_url"], body, headers=HTMX)


def subject(response):
    return response.context["card"].facts[0]["subject"]["name"]


@pytest.fixture
def fill(base, actor, tell):
    """Adds one item, or more, to each queue that needs no agent."""
    declare(base, actor, {"properties": [{"key": "runs", "range": ["place"], "sub_property_of": ["leads"]}]})

    def add(name):
        tell(base, f"{name} note", f"{name} one", project=f"{name} project", valid_from="2023")
        tell(base, f"{name} hint", f"{name} two", project=f"{name} project", valid_from="2024", confidence=0.6)
        tell(base, f"{name} talk", f"{name} three", project=f"{name} project", valid_from="2023", property="runs")
        tell(base, f"{name} list", f"{name} four", project=None)
        post(base, f"{name} list", *(phrased(f"{name} {n}/person", f"{name} aids", "Bo/person") for n in range(3)))
        ProposedRule.objects.create(signature=base.signatures.latest("id"), property="reports_to")

    return add


def test_a_card_shows_the_quote_in_its_passage_and_what_each_choice_would_leave(pages, base, tell):
    tell(base, "first", "Ines", valid_from="2022", valid_to="2025")
    tell(base, "second", "Omar", valid_from="2024")
    shown, head = pages.get("review"), base.head
    assert "Staff note. <mark>Ines is in charge.</mark>" in shown.text
    assert "Their stated dates overlap" in shown.words
    drawn = pages.client.post(shown.context["outcomes_url"], {"retime_new/valid_from": "2026"}).text
    bars = [re.findall(r"<title>(\w+) · .*?\. (.*?)</title>", part) for part in drawn.split('id="after-')]
    assert bars == [
        [("Ines", "2022 to 2025 · disputed"), ("Omar", "From 2024 onwards · disputed")],
        [("Ines", "2022 to 31 December 2023"), ("Omar", "From 2024 onwards")],
        [("Ines", "2022 to 2025"), ("Omar", "From 2026 onwards")],
        [("Ines", "2022 to 2025"), ("Omar", "From 2024 onwards")],
        [("Omar", "From 2024 onwards")],
        [("Ines", "2022 to 2025")],
    ]
    base.refresh_from_db()
    assert base.head == head


def test_an_answer_brings_the_next_card_and_undo_brings_it_back(pages, base, tell):
    tell(base, "rumours", "Ana", "Bo", "Cy", project=None, confidence=0.6)
    second = pages.open(pages.get("review", tab="doubtful").context["skip_url"])
    third = answer(pages, second, "reject", why="She denies it")
    assert (subject(second), subject(third), third.context["last"].why) == ("Bo", "Cy", "She denies it")
    again = pages.client.post(third.context["undo_url"], {"action": third.context["last"].id}, headers=HTMX)
    assert subject(again) == "Bo"
    wrapped = answer(pages, answer(pages, again, "confirm"), "confirm")
    assert subject(wrapped) == "Ana" and "those you skipped" in wrapped.text
    assert "Nothing waits for review" in answer(pages, wrapped, "confirm").text


def test_the_second_person_is_told_and_moves_on(pages, pages_of, editor, base, tell):
    tell(base, "rumours", "Ana", "Bo", project=None, confidence=0.6)
    shown = pages.get("review")
    answer(pages, shown, "confirm")
    late = answer(pages_of(editor), shown, "reject")
    assert "amara has already answered this" in late.text
    assert (subject(late), Fact.objects.current().count()) == ("Bo", 2)


def test_two_people_who_meet_in_a_long_queue_are_parted(pages, pages_of, editor, base, tell):
    tell(base, "rumours", *(f"Ana {n:02}" for n in range(12)), project=None, confidence=0.6)
    shown = pages.get("review")
    first, second = answer(pages, shown, "confirm"), answer(pages_of(editor), shown, "confirm")
    assert (subject(first), subject(second)) == ("Ana 01", "Ana 06")


def test_a_bad_date_keeps_the_card_and_what_was_typed(pages, base, tell):
    tell(base, "two leads", "Ines", "Omar", valid_from="2024")
    refused = answer(pages, pages.get("review"), "close_old", why="Minutes", **{"close_old/valid_to": "2020"})
    assert "would end (2020) before it starts" in refused.text
    assert 'value="2020"' in refused.text and 'value="Minutes"' in refused.text


def test_what_a_filter_lists_is_decided_and_reverted_from_the_log_as_one(pages, base, tell):
    tell(base, "rumours", "Ana 1", "Ana 2", "Bo", project=None, confidence=0.6)
    listed = pages.get("review", queue="doubtful", words="ana", view="list")
    items = re.findall(r'name="items" value="(.*?)"', listed.text)
    tell(base, "later", "Ana 3", project=None, confidence=0.6)
    pages.client.post(listed.context["bulk_url"], {"choice": "reject", "items": items})
    assert sorted(fact.subject.name for fact in Fact.objects.current()) == ["Ana 3", "Bo"]
    assert "It would start saying (2)" in pages.post("revert", base.actions.latest("id").id, query={"preview": 1}).words
    pages.post("revert", base.actions.latest("id").id)
    assert Fact.objects.current().count() == 4


def test_an_agents_proposal_shows_on_the_items_own_card(pages, base, tell, monkeypatch):
    tell(base, "two leads", "Ines", "Omar", valid_from="2024")
    proposal = Proposal("Agent", "Move it", held="It is unsure.", choice="retime_new", values={"valid_from": "2025"})
    monkeypatch.setattr(queue_named("rules"), "proposals", lambda base, queue, keys: dict.fromkeys(keys, proposal))
    shown = pages.get("review", tab="conflicts")
    assert "Agent proposes: Move it It is unsure." in shown.words
    assert 'name="retime_new/valid_from" value="2025"' in shown.text


def test_an_item_of_another_base_is_neither_shown_nor_answered(pages, admin, tell):
    tell(create_base(admin, "Other"), "rumour", "Ana", confidence=0.6)
    place = {"queue": "doubtful", "item": Fact.objects.get().id}
    assert "Ana" not in pages.get("review", **place).words
    assert pages.post("review_answer", query=place, choice="reject").status_code == 404
    assert (
        pages.post("review_undo", query=place, action=Fact.objects.get().base.actions.latest("id").id).status_code
        == 404
    )
    assert Fact.objects.current().count() == 1


@pytest.mark.parametrize("query", [{"queue": "x"}, {"tab": "x"}, {"skipped": "-1"}, {"words": "\0"}, {"item": "x"}])
def test_a_bad_address_is_refused(pages, query):
    assert pages.get("review", **query).status_code in (400, 404)


# For a card and for the list, beyond those of an empty queue's page.
QUERIES = {
    "conflicts": (5, 4),
    "doubtful": (7, 4),
    "stale": (5, 4),
    "phrases": (4, 4),
    "rules": (4, 4),
    "suggestions": (6, 6),
    "violations": (4, 4),
    "flagged": (3, 3),
}


def test_no_queue_makes_more_queries_as_it_grows(pages, fill):
    def count(**query):
        with CaptureQueriesContext(connection) as queries:
            response = pages.get("review", **query)
        assert bool(response.context["found"]) == (query["queue"] in QUERIES)
        return len(queries)

    for names in (["a"], ["b", "c"]):
        for name in names:
            fill(name)
        pages.get("review", queue="suggestions")
        frame = count(queue="pending")
        counted = {name: (count(queue=name) - frame, count(queue=name, view="list") - frame) for name in QUERIES}
        assert counted == QUERIES


def test_in_every_queue_text_stays_text_keys_differ_and_a_viewer_only_looks(pages, pages_of, viewer, fill):
    fill(HOSTILE)
    for name in QUERIES:
        shown, looked_at = pages.get("review", queue=name), pages_of(viewer).get("review", queue=name)
        drawn = pages.client.post(shown.context["outcomes_url"], {"costly": "accept"})
        for response in (shown, looked_at, pages.get("review", queue=name, view="list")):
            assert "&lt;img src=x" in response.text and "<img src=x" not in response.text, name
        assert drawn.status_code == 200 and "<img src=x" not in drawn.text
        keys = [choice.key for choice in shown.context["card"].choices]
        assert len(set(keys) - RESERVED_KEYS) == len(keys)
        assert "/review/answer" in shown.text and "/review/answer" not in looked_at.text
