import pytest

from bench.api import signed_in
from bench.reading import stamp_when_idle
from bench.temporal.answers import ask, scores
from bench.temporal.sheet import Question, Sheet
from bench.timeqa import answers as timeqa
from kb.models import Token

SHEET = Sheet(entities={}, documents=[], questions=[])


def reports(person, manager, start):
    ends = {"subject": {"name": person, "class": "person"}, "object": {"name": manager, "class": "person"}}
    return {**ends, "property": "reports_to", "valid_from": start, "quote": "chart"}


@pytest.fixture
def api(db):
    with signed_in() as client:
        api = client.new_base("scored", "business")
        statements = [reports("Ida", "Max", "2020"), reports("Ida", "Una", "2022"), reports("Tom", "Ida", "2020")]
        api.call("POST", "documents", {"name": "chart", "text": "chart", "statements": statements})
        yield api


def answer(api, subject="Ida", target="?", stamps=None, **fields):
    question = Question(id="q", case="case", ask=(subject, "reports_to", target), **fields)
    return ask(api, SHEET, question, stamps or {1: stamp_when_idle(api)})


def test_only_the_exact_set_is_right(api):
    assert answer(api, expect=["una", "Max"]).outcome == "right"
    for expect in ([], ["Max"], ["Max", "Tom"], ["Max", "Una", "Tom"]):
        assert answer(api, expect=expect).outcome == "wrong"


def test_only_facts_with_the_entity_at_the_asked_end_count(api):
    assert answer(api, at="2021", expect=[]).got == ["Max"]
    assert answer(api, "?", "Ida", at="2021", expect=[]).got == ["Tom"]


def test_an_entity_never_read_does_not_pass_an_empty_answer(api):
    assert answer(api, "Max", expect=[]).outcome == "right"
    assert answer(api, "Nobody", expect=[]).outcome == "never_read"
    assert timeqa.ask(api, ["Max"], "reports_to", "Who in 2021?", [""]).f1 == 1
    unread = timeqa.ask(api, ["Nobody"], "reports_to", "Who in 2021?", [""])
    assert (unread.outcome, unread.f1) == ("never_read", 0)


def test_an_http_failure_does_not_pass_an_empty_answer(api):
    stamps = {1: stamp_when_idle(api)}
    Token.objects.update(digest="gone")
    failed = answer(api, "Max", stamps=stamps, expect=[])
    assert failed.outcome == "http_failure"
    assert failed.error.startswith("HTTP 401")
    assert (scores([failed]).headline.right, scores([failed]).http_failures) == (0, 1)
    unasked = timeqa.ask(api, ["Max"], "reports_to", "Who in 2021?", [""])
    assert (unasked.outcome, unasked.f1) == ("http_failure", 0)


def test_known_gaps_stay_outside_the_headline_and_the_axes(api):
    scored = scores(
        [
            answer(api, at="2021", expect=["Max"]),
            answer(api, at="2021", as_of=1, expect=["Una"]),
            answer(api, at="2021", expect=["Max"], known_gap="not built"),
        ]
    )
    tallies = [scored.headline, scored.world, scored.record, scored.known_gap]
    assert [(tally.right, tally.asked) for tally in tallies] == [(1, 2), (1, 1), (0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("question", "got", "outcome"),
    [
        ("Who from 2020 to 2022?", "Max", "right"),
        ("Who from 2022 to 2024?", "Una", "wrong"),
        ("Who in 2019?", "", "unanswered"),
        ("Who afterwards?", "", "undated_question"),
    ],
)
def test_timeqa_answers_come_from_the_ledger_at_the_asked_date(api, question, got, outcome):
    answered = timeqa.ask(api, ["Ida (clerk)", "Ida"], "reports_to", question, ["Max"])
    assert (answered.got, answered.outcome) == (got, outcome)
