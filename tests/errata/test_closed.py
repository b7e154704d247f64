"""The local model's questions, on scripted probabilities."""

import pytest

from errata import closed
from kb.documents.versions import post_document
from kb.ledger.drafts import DocumentDraft
from kb.ledger.write import Actor
from kb.llm import config
from tests.fixtures.ledger import said

SURE, DOUBT = {"st": 0.9, "gu": 0.1}, {"st": 0.1, "gu": 0.9}


@pytest.fixture
def ask(rereader, endpoint, monkeypatch):
    """Runs the agent with those odds for each question, and gives its changes."""
    scripted = config.endpoint(print)
    monkeypatch.setattr(config, "is_local", lambda: True)
    monkeypatch.setattr(config, "endpoint", lambda report: scripted)

    def run(odds):
        endpoint.default = lambda request: endpoint.odds(odds.get(request.text.splitlines()[-1], SURE))
        rereader.once()
        return [(each.old, each.status) for each in rereader.changes()]

    return run


@pytest.mark.parametrize(
    ("blank", "status"),
    [
        ({"unknown": 0.9, "G": 0.01}, "applied"),
        ({"unknown": 0.9, " gu": 0.1}, "held"),
        ({"The": 0.4, '"': 0.3, "unknown": 0.3}, "held"),
    ],
)
def test_a_guess_is_retracted_only_when_it_does_not_fill_its_blank(ledger, rereader, ask, blank, status):
    ledger.add("log", "2024", said("Ida", "serves", "Gull/ship"), said("Bo", "wage", "9"))
    odds = {
        "Stated or guessed: Ida serves Gull.": DOUBT,
        "Stated or guessed: The wage of Bo is 9.": {"st": 0.4, "gu": 0.6},
        "Fill in: Ida serves ___.": blank,
    }
    assert ask(odds) == [("Ida · serves · Gull", status)]
    assert (len(ledger.facts("Ida")), rereader.account().requests) == (status == "held", 3)


def test_one_of_several_values_is_not_retracted_for_coming_second(ledger, ask):
    ledger.add("log", "2024", said("Ida", "serves", "Gull/ship"), said("Ida", "serves", "Tern/ship"))
    odds = {
        "Stated or guessed: Ida serves Tern.": DOUBT,
        "Fill in: Ida serves ___.": {"Gull": 1},
        "Fill in: ___ serves Tern.": {"Ida": 1},
    }
    assert ask(odds) == [("Ida · serves · Tern", "held")]


def test_each_question_has_its_tense_and_a_passage_with_its_quote(ledger, endpoint, ask):
    statements = [said("Ida", "serves", "Gull/ship", None, "2020"), said("Bo", "serves", "Gull/ship", "2030")]
    text = "".join("Calm seas. " * 900 + each["quote"] for each in statements)
    post_document(ledger.base, Actor(), DocumentDraft(name="log", date="2024", text=text, statements=statements))
    assert ask({}) == []
    asked = [request.body["messages"][-1]["content"] for request in endpoint.requests]
    assert [each.rpartition(": ")[2] for each in asked] == ["Ida served Gull.", "Bo will serve Gull."]
    assert all(one["quote"] in each for one, each in zip(statements, asked, strict=True))
    assert max(map(len, asked)) < closed.MOST_CHARACTERS + 100


def test_a_pushed_number_is_asked_in_the_documents_words(ledger, ask):
    ledger.add("log", "2024", said("Bo", "wage", "1200000", quote="Bo earns 1.2 million."))
    odds = {"Stated or guessed: The wage of Bo is 1.2 million.": DOUBT, "Fill in: The wage of Bo is ___.": {"1": 1}}
    assert ask(odds) == [("Bo · wage · 1200000", "held")]
