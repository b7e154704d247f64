"""Asks the sheet's questions over the REST API and scores them by exact answer sets."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from bench.api import BaseApi, HttpFailure, target_of
from bench.results import share
from bench.temporal.sheet import BLANK, Question, Sheet

Outcome = Literal["right", "wrong", "never_read", "http_failure"]


class Answer(BaseModel):
    id: str
    case: str
    axis: str
    known_gap: str
    expected: list[str]
    got: list[str]
    outcome: Outcome
    error: str


class Tally(BaseModel):
    right: int
    asked: int
    share: float | None


class Scores(BaseModel):
    headline: Tally
    world: Tally
    record: Tally
    known_gap: Tally
    never_read: int
    http_failures: int


def ask(api: BaseApi, sheet: Sheet, question: Question, stamps: Mapping[int, str]) -> Answer:
    outcome: Outcome
    got: list[str] = []
    error = ""
    try:
        # Any wave will do: a question may be about an entity that has yet to arrive, or that has gone.
        if any(api.entity_ids(question.entity, as_of=stamp) for stamp in stamps.values()):
            got = _other_ends(api, question, stamps[question.as_of] if question.as_of else None)
            same = set(map(sheet.comparable, got)) == set(map(sheet.comparable, question.expect))
            outcome = "right" if same else "wrong"
        else:
            outcome = "never_read"
    except HttpFailure as failure:
        outcome, error = "http_failure", str(failure)
    return Answer(
        id=question.id,
        case=question.case,
        axis=question.axis,
        known_gap=question.known_gap,
        expected=sorted(question.expect),
        got=got,
        outcome=outcome,
        error=error,
    )


def scores(answers: Sequence[Answer]) -> Scores:
    counted = [answer for answer in answers if not answer.known_gap]
    return Scores(
        headline=_tally(counted),
        world=_tally(answer for answer in counted if answer.axis == "world"),
        record=_tally(answer for answer in counted if answer.axis == "record"),
        known_gap=_tally(answer for answer in answers if answer.known_gap),
        never_read=sum(answer.outcome == "never_read" for answer in answers),
        http_failures=sum(answer.outcome == "http_failure" for answer in answers),
    )


def _other_ends(api: BaseApi, question: Question, as_of: str | None) -> list[str]:
    subject, property_key, _ = question.ask
    if subject == BLANK:
        facts = api.facts_of(question.entity, "object", property_key, at=question.at, as_of=as_of)
        return sorted({fact["subject"]["name"] for fact in facts})
    facts = api.facts_of(question.entity, "subject", property_key, at=question.at, as_of=as_of)
    return sorted({target_of(fact) for fact in facts})


def _tally(answers: Iterable[Answer]) -> Tally:
    verdicts = [answer.outcome == "right" for answer in answers]
    return Tally(right=sum(verdicts), asked=len(verdicts), share=share(sum(verdicts), len(verdicts)))
