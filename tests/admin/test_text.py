"""A document's text, with its facts beside it."""

import pytest

from kb.admin import passages
from kb.documents.versions import post_document
from kb.inputs import parse
from kb.ledger.actions import act
from kb.ledger.drafts import DocumentDraft
from kb.models import Fact


@pytest.fixture
def post(base, actor):
    def posted(text, **quotes):
        statements = [
            {"subject": {"name": name, "class": "person"}, "property": "job_title", "value": "Pilot", "quote": quote}
            for name, quote in quotes.items()
        ]
        draft = parse(DocumentDraft, {"name": "crew", "date": "2024", "text": text, "statements": statements})
        return post_document(base, actor, draft).document

    return posted


def beside(response):
    """Each subject in the margin, with the words that are marked for it."""
    return {
        row.fact["subject"]["name"]: "".join(piece.text for piece in block.pieces if note.number in piece.notes)
        for block in response.context["margin"].blocks
        for note in block.notes
        for row in note.facts.values()
    }


def test_quotes_that_overlap_are_each_marked_whole(pages, post):
    quotes = {"Ines": "Ines and Omar fly", "Omar": "Omar fly 🛩 daily.\nSo", "Pia": "does Pia"}
    response = pages.get("document", post("Crew 🛩\n\nInes and Omar fly 🛩 daily.\nSo does Pia.\n\nEnd", **quotes).id)
    assert beside(response) == quotes
    assert ["".join(piece.text for piece in block.pieces) for block in response.context["margin"].blocks] == [
        "Crew 🛩",
        "Ines and Omar fly 🛩 daily.\nSo does Pia.",
        "End",
    ]


def test_a_new_version_marks_what_carried_over_and_lists_what_it_lost(pages, post):
    post("Ines flies. Omar flies.", Ines="Ines flies.", Omar="Omar flies.")
    response = pages.get("document", post("Pia flies. Ines flies.", Pia="Pia flies.").id)
    assert beside(response) == {"Pia": "Pia flies.", "Ines": "Ines flies."}
    assert {row.fact["subject"]["name"] for row in response.context["rows"]} == {"Omar"}


def test_a_rejected_statement_is_not_shown_as_a_fact(pages, base, actor, post):
    document = post("Ines flies.", Ines="Ines flies.")
    act(base, actor, {"kind": "reject", "fact": Fact.objects.get().id})
    response = pages.get("document", document.id)
    assert beside(response) == {}
    assert "It does not count now" in response.words


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_paging_either_way_meets_every_quote(pages, post, monkeypatch, gap):
    monkeypatch.setattr(passages, "MOST_QUOTES", 9)
    quotes = {f"Crew {number}": f"Number {number} flies." for number in range(22)}
    response = pages.get("document", post(gap.join(quotes.values()), **quotes).id)
    for direction in ("next_link", "previous_link"):
        seen = set(beside(response))
        while link := response.context["windows"][direction]:
            response = pages.open(link)
            seen |= set(beside(response))
        assert seen == set(quotes)


def test_words_and_passages_are_found_far_into_a_text(pages, post):
    filler = "Nothing here.\n" * passages.WINDOW
    document = post(f"{filler}A Heron. {filler}A heron.")

    def sought(**query):
        return pages.get("document", document.id, **query).context["sought"]

    first = sought(q="HERON")
    assert first == (len(filler) + 2, len(filler) + 7)
    second = sought(q="heron", after=first[1])
    assert second[0] > 2 * len(filler)
    assert sought(q="heron", after=second[1]) == first
    assert ">Heron</mark>" in pages.get("document", document.id, start=first[0], end=first[1]).text
    assert "does not have those words" in pages.get("document", document.id, q="crane").words
    assert pages.get("document", document.id, **{"from": 10**14}).status_code == 200
