import gzip
import json

import pytest

from bench.timeqa.answers import judge
from bench.timeqa.articles import asked_at, choose_articles
from kb.errors import Invalid


@pytest.mark.parametrize(
    ("got", "expected", "outcome", "f1"),
    [
        ("the J. Moss Trust", ["Other", "J . Moss Trust"], "right", 1),
        ("Moss Trust", ["Ida Moss Family Trust"], "partly_right", 2 / 3),
        ("Moss Moss", ["Moss Trust"], "partly_right", 0.5),
        ("Voss", ["Moss"], "wrong", 0),
        ("Voss", [""], "wrong", 0),
        ("", ["Moss"], "unanswered", 0),
        ("", [""], "right", 1),
    ],
)
def test_answers_are_judged_by_their_tokens(got, expected, outcome, f1):
    assert judge(got, expected) == (outcome, pytest.approx(f1))


@pytest.mark.parametrize(
    ("question", "at"),
    [
        ("Who ran it in 1987?", "1987"),
        ("who ran it in sep 1987", "1987-09"),
        ("Who ran it from 1990 to 1991?", "1990-07-02"),
        ("Who ran it between March 1990 and May 1990?", "1990-03-31"),
        ("Who ran it from 801 to 803?", "0802-01-01"),
        ("Who ran it from Mar 1990 to 1990?", "1990-03"),
        ("The mill built in 1850 was run by whom in 1901?", "1901"),
        ("In 1901, who ran the mill built in 1850?", "1901"),
        ("Who in 1944 commanded the K-120?", "1944"),
        ("Who ran it after the fire?", None),
    ],
)
def test_the_asked_date_is_read_from_the_question(question, at):
    assert asked_at(question) == at


def write(path, numbers, words=1):
    articles = [{"link": f"/wiki/Mill_{n}", "type": "P1", "paras": ["word " * words], "questions": []} for n in numbers]
    data = json.dumps(articles).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def test_the_split_depends_on_neither_order_nor_length(tmp_path):
    def titles(path, part, count):
        return [article.title for article in choose_articles(path, part, count)]

    one, other = write(tmp_path / "a.json", range(40)), write(tmp_path / "b.json.gz", reversed(range(40)), words=99)
    assert titles(one, "test", 10) == titles(other, "test", 10)
    assert titles(one, "test", 3) == titles(one, "test", 10)[:3]
    assert not set(titles(one, "test", 10)) & set(titles(one, "tune", 10))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.json", b"nonsense", "cannot be read as JSON"),
        ("a.json.gz", b"[]", "cannot be read as JSON"),
        ("a.json", b'[{"link": "/wiki/Mill"}]', "is not a TimeQA file"),
        ("a.json", b"[]", "asks for 1 articles, but the part `test` has 0"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(Invalid, match=message):
        choose_articles(tmp_path / name, "test", 1)
