import json
from io import StringIO

import pytest
from django.core.management import call_command

from bench.temporal.claims import claimed, declines, invented
from tests.fixtures.talk import picks

NAMES = ["Bo", "Bo Lind", "Ada Moss", "Project Reed", "No. 1 Works"]


@pytest.mark.parametrize(
    ("reply", "datatype", "claim"),
    [
        ("There is no evidence that Bo advised it.", None, set()),
        ("Bo didn't advise Project Reed.", None, set()),
        ("Bo Lind advised Project Reed.", None, {"Bo Lind"}),
        ("It was Ada Moss, not Bo.", None, {"Ada Moss"}),
        ("Bo never did, but Ada Moss did.", None, {"Ada Moss"}),
        ("Ada Moss did. Nothing says that Bo did.", None, {"Ada Moss"}),
        ("In 2023: Ada Moss; Bo.", None, {"Ada Moss", "Bo"}),
        ("No. 1 Works supplies it.", None, {"No. 1 Works"}),
        ("The Board advised it.", None, set()),
        ("The base has no record of that.\nAt other times, it has:\n[1] Bo · leads · Project Reed (2020)", None, set()),
        ("In 2023: 52,000 GBP.\n[1] Project Reed · budget · 52,000 GBP (From 2021 onwards)", "number", {"52000"}),
        ("It was £152,000 on 3 May 2021.", "number", {"152000"}),
        ("No source gives 52,000.", "number", set()),
        ("On 1 May 2022: 30 June 2023.\nDates used: true on 1 May 2022.", "date", {"2023-06-30"}),
    ],
)
def test_the_claim_is_scored_and_not_the_words(reply, datatype, claim):
    assert claimed(reply, NAMES, datatype, ["Project Reed"]) == claim


def test_a_question_that_was_not_understood_is_not_answered_with_nobody():
    assert declines("That date can be read two ways. Write the month as a word.")
    assert not declines("The base has no record of that in 2019.\nDates used: true in 2019, as the base knows it now.")


def test_a_name_that_the_tools_did_not_return_is_invented():
    reply = "In June 2023: Ada Moss, Bo Lind and Carl Zed."
    assert invented(reply, NAMES, '{"name": "Ada Moss"}') == ["Bo Lind", "Carl Zed"]


def test_errors_stand_beside_the_tally(db, endpoint, tmp_path):
    endpoint.script(endpoint.error(401), picks("something else"), picks("rent"))
    only, out = ["halyard-known-1", "bielak-pay-raised", "tannery-concession", "tannery-rent-third"], StringIO()
    arguments = ["--part", "tune", "--statements", "--chat", "--only", *only, "--json", tmp_path / "out.json"]
    call_command("bench_temporal", *map(str, arguments), stdout=out)
    scores = json.loads((tmp_path / "out.json").read_text())["chat"]
    counts = [
        scores[name] for name in ("right", "answered", "errors", "ledger_right", "invented_names", "most_requests")
    ]
    assert counts == [2, 3, 1, 3, 0, 1]
    assert "2 of 3 right, and 1 errors" in out.getvalue()
