"""Asks the sheet's questions in words, and scores what each reply claims."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from time import monotonic
from typing import Literal

from pydantic import BaseModel

from bench.api import BaseApi, HttpFailure, Json, target_of
from bench.results import percent, share
from bench.temporal.claims import claimed, declines, invented
from bench.temporal.sheet import Question, Sheet
from kb.errors import Invalid
from kb.ontology.store import ontology_of
from kb.periods import period
from kb.wording import period_words

_BELIEVED = (
    "Going by what we knew at {moment}, {question}",
    "{question} Answer as the base stood at {moment}.",
    "According to our records as of {moment}: {question}",
)


class ChatAnswer(BaseModel):
    id: str
    words: str
    text: str
    expected: list[str]
    claimed: list[str]
    outcome: Literal["right", "wrong", "error"]
    error: str
    ledger_is_right: bool
    invented: list[str]
    requests: int
    seconds: float


class ChatScores(BaseModel):
    """Errors are in neither tally."""

    right: int
    answered: int
    errors: int
    # Of the questions that the ledger answers, those that chat answered, and those that it got right.
    ledger_right: int
    both_right: int
    share_of_ledger: float | None
    invented_names: int
    mean_requests: float
    most_requests: int
    mean_seconds: float
    most_seconds: float


def check_worded(sheets: Mapping[str, Sheet]) -> None:
    for part, sheet in sheets.items():
        for question in sheet.questions:
            if not question.words or bool(question.at) != ("{at}" in question.words):
                needed = "`words`, with {at} in them just when it has a date"
                raise Invalid(f"question {question.id} of the {part} part needs {needed}", "--chat")


def in_words(question: Question, stamps: Mapping[int, str]) -> str:
    days = period(question.at) if question.at else None
    at = f" {'on' if days.first == days.last else 'in'} {period_words(days)}" if days else ""
    words = question.words.replace("{at}", at)
    if not question.as_of:
        return words
    frame = _BELIEVED[zlib.crc32(question.id.encode()) % len(_BELIEVED)]
    if not frame.startswith("{question}"):
        words = words[0].lower() + words[1:]
    return frame.format(moment=stamps[question.as_of], question=words)


def names_in(api: BaseApi, sheet: Sheet, stamps: Mapping[int, str]) -> set[str]:
    """Whatever a reply could give as an answer: the sheet's names, and those that the base has had, misread or not."""
    textual = {key for key, declared in ontology_of(api.base).properties.items() if declared.datatype == "text"}
    names = {name for group in (*sheet.entities.values(), *sheet.spellings.values()) for name in group}
    for stamp in stamps.values():
        names |= {entity["name"] for entity in api.rows("entities", as_of=stamp)}
        names |= {target_of(fact) for key in textual for fact in api.rows("facts", property=key, as_of=stamp)}
    return names


def ask_in_words(
    api: BaseApi, sheet: Sheet, question: Question, stamps: Mapping[int, str], names: set[str], ledger_is_right: bool
) -> ChatAnswer:
    words, calls = in_words(question, stamps), api.base.model_calls.filter(purpose="chat")
    before, started = calls.count(), monotonic()
    reply: Json = {"text": "", "facts": []}
    try:
        reply = api.call("POST", "chat", {"question": words})
        error = "" if reply["text"].strip() else "the reply was empty"
    except HttpFailure as failure:
        error = str(failure)
    seconds = monotonic() - started
    as_of = stamps[question.as_of] if question.as_of else None
    own = [question.entity, *(entity["name"] for entity in api.rows("entities", name=question.entity, as_of=as_of))]
    claim = claimed(reply["text"], names, ontology_of(api.base).properties[question.ask[1]].datatype, own)
    is_right = set(map(sheet.comparable, claim)) == set(map(sheet.comparable, question.expect))
    grounds = json.dumps([words, reply["facts"], reply.get("passages"), reply.get("entities")], ensure_ascii=False)
    return ChatAnswer(
        id=question.id,
        words=words,
        text=reply["text"],
        expected=sorted(question.expect),
        claimed=sorted(claim),
        outcome="error" if error else "right" if is_right and not declines(reply["text"]) else "wrong",
        error=error,
        ledger_is_right=ledger_is_right,
        invented=invented(reply["text"], names, grounds),
        requests=calls.count() - before,
        seconds=round(seconds, 2),
    )


def chat_scores(answers: Sequence[ChatAnswer]) -> ChatScores:
    answered = [answer for answer in answers if answer.outcome != "error"]
    answerable = [answer.outcome == "right" for answer in answered if answer.ledger_is_right]
    requests, seconds = [answer.requests for answer in answered], [answer.seconds for answer in answered]
    return ChatScores(
        right=sum(answer.outcome == "right" for answer in answered),
        answered=len(answered),
        errors=len(answers) - len(answered),
        ledger_right=len(answerable),
        both_right=sum(answerable),
        share_of_ledger=share(sum(answerable), len(answerable)),
        invented_names=sum(len(answer.invented) for answer in answered),
        mean_requests=round(sum(requests) / max(len(requests), 1), 2),
        most_requests=max(requests, default=0),
        mean_seconds=round(sum(seconds) / max(len(seconds), 1), 2),
        most_seconds=max(seconds, default=0),
    )


def fault_lines(answers: Sequence[ChatAnswer]) -> Iterator[str]:
    for answer in answers:
        if answer.outcome != "right":
            detail = answer.error or f"expected {answer.expected}, claimed {answer.claimed}"
            yield f"{answer.id}: chat {answer.outcome}: {answer.words} {detail}"
        if answer.invented:
            yield f"{answer.id}: chat invented {answer.invented}"


def figure_lines(scores: ChatScores, model: str) -> Iterator[str]:
    yield f"chat           {scores.right} of {scores.answered} right, and {scores.errors} errors (model {model})"
    yield f"of the ledger's {percent(scores.share_of_ledger)} ({scores.both_right} of {scores.ledger_right})"
    yield f"invented names {scores.invented_names}"
    yield f"requests       {scores.mean_requests} a question, at most {scores.most_requests}"
    yield f"seconds        {scores.mean_seconds} a question, at most {scores.most_seconds}"
