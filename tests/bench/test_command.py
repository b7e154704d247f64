import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from bench.temporal.sheet import load_sheets
from bench.temporal.statements import compare, reading_score, said_in
from kb.errors import Invalid
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.models import Action, Base, ModelCall, Token

pytestmark = pytest.mark.django_db


@pytest.fixture
def bench(tmp_path):
    def run(*arguments, saved="result.json"):
        out = StringIO()
        call_command("bench_temporal", *map(str, arguments), "--json", str(tmp_path / saved), stdout=out)
        return json.loads((tmp_path / saved).read_text()), out.getvalue()

    return run


def outcomes(result):
    return {answer["id"]: answer["outcome"] for answer in result["answers"]}


def test_the_labelled_statements_answer_every_question(bench):
    result, out = bench("--statements")
    questions = [question for sheet in load_sheets("all").values() for question in sheet.questions]
    counted = sum(not question.known_gap for question in questions)
    assert result["questions"]["headline"] == {"right": counted, "asked": counted, "share": 1}
    assert result["ingestion"]["skipped_steps"] == []
    assert result["reading"] is None
    assert "Part: all (labelled statements, no model" in out
    assert not ModelCall.objects.exists()
    assert not Token.objects.filter(revoked_at=None).exists()


def test_stored_statements_are_compared_with_their_own_documents_labels(bench):
    result, _ = bench("--statements", "--part", "test", "--only", "merge")
    sheet, ids = load_sheets("test")["test"], result["ingestion"]["document_ids"]
    score = reading_score([compare(sheet, each.statements, said_in(ids[each.name])) for each in sheet.documents])
    assert (score.precision, score.recall) == (1, 1)


def test_without_the_axioms_nothing_is_succeeded(bench):
    result, _ = bench("--statements", "--no-declare", "--part", "test", "--only", "juniper-first", "juniper-third")
    assert outcomes(result) == {"juniper-first": "right", "juniper-third": "wrong"}


def test_stamps_score_the_same_base_as_it_now_is(bench, tmp_path):
    first, _ = bench("--statements", "--part", "test", "--only", "merge", saved="first.json")
    actions = Action.objects.count()
    again, _ = bench("--stamps", tmp_path / "first.json", "--only", "merge")
    assert again == first
    assert (Base.objects.count(), Action.objects.count()) == (1, actions)
    with pytest.raises(Invalid, match="does not hold that run's tune part"):
        bench("--stamps", tmp_path / "first.json", "--part", "all")

    merge = Action.objects.get(kind="merge")
    act(merge.base, Actor(), {"kind": "revert", "action": merge.id})
    with pytest.raises(CommandError, match="every answer should be right"):
        bench("--stamps", tmp_path / "first.json", "--only", "merge")


def test_a_model_that_reads_nothing_passes_nothing(bench, endpoint):
    endpoint.default = endpoint.error(401)
    result, out = bench("--part", "test")
    assert set(outcomes(result).values()) == {"never_read"}
    assert (result["reading"]["precision"], result["reading"]["recall"]) == (None, 0)
    assert result["cost"]["failed"] == result["cost"]["documents"] == out.count("FAILED")
    assert result["cost"]["requests_per_document"] * result["cost"]["documents"] == len(endpoint.requests)
    assert result["cost"]["prompt_tokens_per_document"] is None
    assert len(result["ingestion"]["skipped_steps"]) == 2
    assert "model scripted" in out


def test_timeqa_saves_its_result_after_each_article(bench, endpoint, tmp_path):
    saved_before = []

    def find_nothing(request):
        saved = tmp_path / "result.json"
        saved_before.append(len(json.loads(saved.read_text())["articles"]) if saved.exists() else 0)
        return {field: [] for field in request.body["response_format"]["json_schema"]["schema"]["properties"]}

    endpoint.default = find_nothing
    article = {"type": "P108", "paras": ["Ida Voss", "She joined Acme in 1990 ."], "questions": [["In 1991?", []]]}
    (tmp_path / "articles.json").write_text(json.dumps([article | {"link": f"/wiki/Ida\x1b{n}"} for n in range(2)]))
    (tmp_path / "timeqa-properties.json").write_text('{"P108": "employer"}')
    result, out = bench("--timeqa", tmp_path / "articles.json", "-n", 2, "--part", "all")
    assert saved_before == [0, 1]
    assert (result["f1"], result["outcomes"]["never_read"], result["model"]) == (0, 1, "scripted")
    cost = result["cost"]
    assert (cost["failed"], cost["requests_per_document"], cost["prompt_tokens_per_document"]) == (0, 1, 100)
    assert "In 1991?" not in endpoint.requests[0].text
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "saved", "message"),
    [
        (["--timeqa", "a.json", "--statements"], "result.json", "--statements: cannot be used with --timeqa"),
        (["--stamps", "a.json", "--no-declare"], "result.json", "--no-declare: cannot be used with --stamps"),
        (["-n", "3"], "result.json", "for --timeqa"),
        (["--timeqa", "a.json", "-n", "0"], "result.json", "at least 1"),
        (["--stamps", "absent.json"], "result.json", "No such file"),
        (["--statements", "--only", "typo"], "result.json", "no question"),
        (["--statements"], "absent/result.json", "cannot be written"),
    ],
)
def test_bad_options_are_refused_before_any_base_is_made(bench, arguments, saved, message):
    with pytest.raises(Invalid, match=message):
        bench(*arguments, saved=saved)
    assert not Base.objects.exists()


def test_accepting_the_suggestions_scores_as_declaring_does(bench):
    result, out = bench("--statements", "--no-declare", "--reconcile")
    headline = result["questions"]["headline"]
    assert headline["right"] == headline["asked"] > 0
    assert {"leads inverse_functional", "salary functional"} <= set(result["ingestion"]["accepted"])
    assert "suggested axioms accepted" in out
    assert not ModelCall.objects.exists()
    with pytest.raises(Invalid, match="needs --no-declare"):
        bench("--statements", "--reconcile")
