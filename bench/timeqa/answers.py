"""Answers TimeQA's questions from the ledger, and scores them by exact match and token F1."""

import string
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from bench.api import BaseApi, HttpFailure, target_of
from bench.timeqa.articles import asked_at

Outcome = Literal["right", "partly_right", "wrong", "unanswered", "never_read", "undated_question", "http_failure"]

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Answer(BaseModel):
    question: str
    at: str | None
    expected: list[str]
    got: str = ""
    outcome: Outcome
    f1: float = 0
    error: str = ""


def ask(api: BaseApi, names: Sequence[str], property_key: str, question: str, expected: list[str]) -> Answer:
    """Of the subject's facts that hold at the asked date, the one that began last is the answer."""
    at = asked_at(question)
    if at is None:
        return Answer(question=question, at=at, expected=expected, outcome="undated_question")
    try:
        if not any(api.entity_ids(name) for name in names):
            return Answer(question=question, at=at, expected=expected, outcome="never_read")
        facts = [fact for name in names for fact in api.facts_of(name, "subject", property_key, at=at)]
    except HttpFailure as failure:
        return Answer(question=question, at=at, expected=expected, outcome="http_failure", error=str(failure))
    got = target_of(max(facts, key=lambda fact: (fact["holds_from"], fact["confidence"]))) if facts else ""
    outcome, f1 = judge(got, expected)
    return Answer(question=question, at=at, expected=expected, got=got, outcome=outcome, f1=f1)


def judge(got: str, expected: Sequence[str]) -> tuple[Outcome, float]:
    """Against the nearest of the right answers."""
    given, wanted = _tokens(got), [_tokens(answer) for answer in expected or [""]]
    if given in wanted:
        return "right", 1
    if not given:
        return "unanswered", 0
    f1 = max(2 * (Counter(given) & Counter(tokens)).total() / (len(given) + len(tokens)) for tokens in wanted)
    return "partly_right" if f1 else "wrong", f1


def _tokens(answer: str) -> list[str]:
    return [word for word in answer.lower().translate(_NO_PUNCTUATION).split() if word not in ("a", "an", "the")]
