"""The route, the page and the command."""

from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from kb.ask.search.excerpts import excerpt
from kb.errors import Invalid
from kb.ledger.queries import moment, spell_instant

HOSTILE = "Omar <script>\x1b[2J"


@pytest.fixture
def before(base, tell):
    """The moment before Omar took over from Inés."""
    tell(base, "charter", "Inés Vidal", date="2020-01-15", valid_from="2020")
    then = spell_instant(moment(base))
    tell(base, "handover", HOSTILE, valid_from="2024")
    return then


def test_the_route_answers_on_both_clocks(base, before, indexed, api, viewer):
    indexed(base)

    def ask(**query):
        return api(viewer).get(f"/api/kbs/{base.id}/search", query)

    def leads(**query):
        return [(one["subject"]["name"], one["tense"]) for one in ask(kind="fact", **query).json()["results"]]

    assert leads(q="who leads Project Reed") == [(HOSTILE, "present"), ("Inés Vidal", "ended")]
    assert leads(q="reed", at="2021") == [("Inés Vidal", "ended")]
    assert leads(q="reed", as_of=before) == [("Inés Vidal", "present")]
    answer = ask(q="ines").json()
    assert [one["kind"] for one in answer["results"]] == ["fact", "passage"] and answer["notes"] == []
    for where, query in {"q": {}, "at": {"q": "x", "at": "soon"}, "limit": {"q": "x", "limit": 101}}.items():
        assert (ask(**query).status_code, ask(**query).json()["where"]) == (400, where)


def test_like_forgives_what_name_does_not(base, before, api, viewer):
    def ask(**query):
        return api(viewer).get(f"/api/kbs/{base.id}/entities", query)

    assert ask(name="Ines Vidla").json()["results"] == []
    assert [one["name"] for one in ask(like="Ines Vidla").json()["results"]] == ["Inés Vidal"]
    assert ask(like="Omar", as_of=before).json()["results"] == []
    assert ask(like="Omar", name="Omar").status_code == 400


def test_the_page_marks_what_ended_and_keeps_text_as_text(base, before, indexed, signed_in, viewer):
    indexed(base)
    client, url = signed_in(viewer), reverse("admin:search", args=[base.id])
    page = client.get(url, {"q": "Reed in charge"}).text
    assert page.count(">ended<") == 1 and "<mark>charge</mark>" in page
    assert "Omar &lt;script&gt;" in page and "Omar <script>" not in page
    assert "Omar &lt;" not in client.get(url, {"q": "Reed in charge", "as_of": before}).text
    assert "Nothing matches" in client.get(url, {"q": "volcano"}).text
    assert "Type a name" in client.get(url).text
    assert client.get(url, {"q": "Reed", "at": "soon"}).status_code == 400


def test_the_command_indexes_first_and_prints_safely(base, before):
    out = StringIO()
    call_command("search", "reed", "charge", stdout=out, stderr=StringIO())
    printed = out.getvalue()
    assert "Inés Vidal · leads · Project Reed" in printed and "[ended]" in printed
    assert 'charter, 2020-01-15\n    "Staff note. Inés Vidal is in charge."' in printed
    assert "Omar" in printed and "\x1b" not in printed
    with pytest.raises(Invalid, match="--limit"):
        call_command("search", "reed", "--limit", "0")


def test_an_excerpt_marks_the_words_that_matched():
    text = "José's salary of 1,200 is rented, not a rental car. 李伟"
    pieces = excerpt(text, {"jose", "salari", "1200", "rent", "ca", "伟"})
    assert "".join(piece for piece, _ in pieces) == text
    assert [piece for piece, matched in pieces if matched] == ["José", "salary", "1,200", "rented", "rental", "伟"]
