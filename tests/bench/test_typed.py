import json
import os
import re
from io import StringIO

import pytest
from django.core.management import call_command

from bench.typed.articles import Article, as_prose, choose_articles
from bench.typed.judging import corruptions, judges_endpoint
from bench.typed.matching import labels_said
from kb.errors import Invalid

TOKENS = [
    "Arden is a town in Lumen , Chile .",
    "Rhea Castell was born there on 4 May 1950 .",
    "Castell met Jon Pike in 1950 .",
]
MENTIONS = [
    [("Arden", 0, "LOC")],
    [("Lumen", 0, "LOC")],
    [("Chile", 0, "LOC")],
    [("Rhea Castell", 1, "PER"), ("Castell", 2, "PER")],
    [("May 4 , 1950", 1, "TIME")],
    [("Jon Pike", 2, "PER")],
    [("1950", 2, "TIME")],
]
LABELS = [(0, "P131", 1), (1, "P17", 2), (0, "P17", 2), (3, "P19", 0), (3, "P569", 4)]
ARTICLE = {
    "title": "Arden",
    "sents": [sentence.split() for sentence in TOKENS],
    "vertexSet": [[{"name": name, "sent_id": at, "type": kind} for name, at, kind in each] for each in MENTIONS],
    "labels": [{"h": subject, "r": id, "t": target} for subject, id, target in LABELS],
}
PROPERTIES = [
    {"id": "P131", "label": "located in", "domain": ["LOC"], "range": ["LOC"]},
    {"id": "P17", "label": "country", "domain": ["LOC"], "range": ["LOC"]},
    {"id": "P19", "label": "place of birth", "domain": ["PER"], "range": ["LOC"]},
    {"id": "P569", "label": "date of birth", "domain": ["PER"], "range": ["TIME"]},
]


@pytest.mark.parametrize(
    ("subject", "id", "target", "labels"),
    [
        (["ARDEN"], "P131", ["the Lumen"], [0]),
        (["R. Castell", "Castell"], "P19", ["Arden"], [3]),
        (["Rhea Castell"], "P569", ["1950-05-04"], [4]),
        (["Rhea Castell"], "P569", ["1950"], []),
        (["Rhea Castell"], "P569", ["1950-05"], []),
        (["Rhea"], "P19", ["Arden"], []),
        (["Arden Hotel"], "P131", ["Lumen"], []),
        (["Lumen"], "P131", ["Arden"], []),
        (["Arden"], "P17", ["Lumen"], []),
    ],
)
def test_a_fact_says_a_label_only_by_whole_names_and_in_its_direction(subject, id, target, labels):
    assert labels_said(Article(**ARTICLE), subject, id, target) == labels


def test_tokens_become_prose():
    tokens = "Jo 's song \" Salt Hours \" ( 1971 ) , a two - part work , did n't cost $ 5 ."
    assert as_prose(tokens) == "Jo's song \"Salt Hours\" (1971), a two-part work, didn't cost $5."


def test_a_corrupted_fact_keeps_its_type_and_is_not_labelled():
    article = Article(**ARTICLE)
    assert [each.target for each in corruptions(article, article.labels[3])] == [1, 2]


@pytest.fixture
def data(tmp_path):
    def write(articles):
        (tmp_path / "redocred-properties.json").write_text(json.dumps(PROPERTIES))
        (tmp_path / "dev.json").write_text(json.dumps(articles))
        return tmp_path / "dev.json"

    return write


def test_the_default_part_leaves_out_the_tuning_articles(data):
    path = data([ARTICLE | {"title": str(number)} for number in range(252)])
    part, articles = choose_articles(path, None, 2)
    assert (part, [each.title for each in articles]) == ("test", ["250", "251"])
    assert choose_articles(path, "tune", 250)[1][-1].title == "249"
    with pytest.raises(Invalid, match="the part `test` has 2"):
        choose_articles(path, None, 3)
    with pytest.raises(Invalid, match="is not a Re-DocRED file"):
        choose_articles(data([ARTICLE | {"vertexSet": []}]), None, 1)


def test_a_judge_elsewhere_never_gets_the_products_key(endpoint, monkeypatch):
    monkeypatch.setenv("FACTLEDGER_JUDGE_MODEL", "judge")
    monkeypatch.setenv("FACTLEDGER_JUDGE_BASE_URL", f"{endpoint.url}/other")
    with judges_endpoint():
        assert (os.environ["FACTLEDGER_MODEL"], os.environ["OPENAI_API_KEY"]) == ("judge", "")
    assert (os.environ["OPENAI_BASE_URL"], os.environ["OPENAI_API_KEY"]) == (endpoint.url, endpoint.key)


TOWN, BORN, MET = map(as_prose, TOKENS)
READ = [
    (TOWN, "Arden", "division", "located_in", "Lumen", "division"),
    (TOWN, "Lumen", "division", "country", "Chile", "country"),
    (BORN, "Rhea Castell", "person", "date_of_birth", "4 May 1950", None),
    (MET, "Jon Pike", "person", "date_of_birth", "1950", None),
]


def reply(request):
    """Reads three right facts and a wrong one, and as judge refuses only that one."""
    if "Statement: " in request.text:
        return "false" if "of Jon Pike" in request.text else "true"
    fields = ("quote", "subject", "subject_class", "property", "object", "object_class")
    return {"statements": [dict(zip(fields, each, strict=True)) for each in READ]}


@pytest.fixture
def bench(db, data, endpoint, tmp_path):
    def run(*arguments, articles=1):
        out, saved = StringIO(), tmp_path / "result.json"
        path = data([ARTICLE] * articles)
        call_command("bench_typed", "--data", path, "-n", articles, "--json", saved, *arguments, stdout=out)
        return json.loads(saved.read_text()), out.getvalue()

    endpoint.default = reply
    return run


def test_facts_are_scored_and_judged(bench, endpoint, monkeypatch):
    monkeypatch.setenv("FACTLEDGER_JUDGE_MODEL", "judge")
    result, out = bench("--judge")
    assert (result["recall"], result["recall_asserted"], result["recall_derived"]) == (4 / 5, 3 / 5, 1 / 5)
    assert (result["recall_same_sentence"], result["recall_cross_sentence"]) == (1, 0)
    # Two derived facts are true and not labelled: that both places are located in Chile.
    assert (result["facts"], result["strict_precision"], result["judged_precision"]) == (7, 4 / 7, 6 / 7)
    assert (result["retracted"], result["retracted_right"]) == (None, None)
    assert (result["judge"]["gold_accepted"], result["judge"]["corrupted_refused"]) == (1, 0)
    assert (result["tokens_per_document"], list(result["stages"])) == (120, ["read"])
    assert [request.body["model"] for request in endpoint.requests[:2]] == ["scripted", "judge"]
    assert "gold recall    80.0%" in out


def test_an_interrupted_run_keeps_the_articles_it_finished(bench, monkeypatch, tmp_path):
    from bench.management.commands import bench_typed

    def interrupt(*arguments):
        raise KeyboardInterrupt

    steps = iter([bench_typed.run_article, interrupt])
    monkeypatch.setattr(bench_typed, "run_article", lambda *arguments: next(steps)(*arguments))
    with pytest.raises(KeyboardInterrupt):
        bench(articles=2)
    saved = json.loads((tmp_path / "result.json").read_text())
    assert (len(saved["articles"]), saved["articles_planned"], saved["recall"]) == (1, 2, 4 / 5)


def test_errata_is_scored_by_what_it_removed(bench, endpoint):
    def retract_both_births(request):
        if "Facts, each under" in request.text:
            facts = re.findall(r"^(\d+)\. (.*)", request.text, re.MULTILINE)
            retraction = {"verdict": "retract", "quote": MET, "reason": "It does not say so."}
            rows = [{"fact": int(n), **(retraction if "birth" in fact else {"verdict": "keep"})} for n, fact in facts]
            return {"verdicts": rows}
        if "Claims:" in request.text:
            return {"answers": [{"claim": number, "stated": "no"} for number in (1, 2)]}
        return reply(request)

    endpoint.default = retract_both_births
    result, out = bench("--errata", "--judge")
    errata = result["errata"]
    assert (errata["before"]["recall"], result["recall"], errata["gold_removed"]) == (4 / 5, 3 / 5, 1)
    assert (result["retracted"], result["retracted_right"], errata["wrong_removed"]) == (2 / 4, 1 / 2, 1)
    assert errata["judged_precision_gained"] == pytest.approx(1 / 7)
    assert (errata["account"]["retract applied"], result["tokens_per_document"]) == (2, 360)
    assert "After errata" in out
