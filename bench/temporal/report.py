"""Scores an ingested base, and words the result."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from bench.api import BaseApi
from bench.reading import Cost, cost_lines, cost_of, models_of
from bench.results import percent, read_json
from bench.temporal import chat as chatting
from bench.temporal.answers import Answer, Scores, Tally, ask, scores
from bench.temporal.chat import ChatAnswer, ChatScores, ask_in_words, chat_scores, names_in
from bench.temporal.sheet import Sheet
from bench.temporal.statements import Comparison, ReadingScore, compare, reading_score, said_in
from bench.temporal.waves import Ingestion
from kb.errors import Invalid
from kb.inputs import parse
from kb.llm.config import model_name


class Figures(BaseModel):
    questions: Scores
    # Both are None when statements were pushed.
    reading: ReadingScore | None
    cost: Cost | None
    # With --chat.
    chat: ChatScores | None = None


class Result(Figures):
    model: str
    parts: dict[str, Figures]
    misdated_documents: list[str]
    answers: list[Answer]
    documents: dict[str, Comparison]
    ingestion: Ingestion
    chat_model: str = ""
    chat_answers: list[ChatAnswer] = []


class _Earlier(BaseModel):
    ingestion: Ingestion


def read_ingestion(path: Path) -> Ingestion:
    data = read_json(path)
    try:
        return parse(_Earlier, data).ingestion
    except Invalid as error:
        raise Invalid(f"is not the result of an earlier run ({error})", str(path)) from None


def score(api: BaseApi, sheets: dict[str, Sheet], run: Ingestion) -> Result:
    answers = {
        question.id: ask(api, sheet, question, run.stamps) for sheet in sheets.values() for question in sheet.questions
    }
    read = [(sheet, document) for sheet in sheets.values() for document in sheet.documents if not run.pushed]
    comparisons = {
        document.name: compare(sheet, document.statements, said_in(run.document_ids[document.name]))
        for sheet, document in read
    }

    def figures(*chosen: Sheet) -> Figures:
        names = [document.name for sheet, document in read if sheet in chosen]
        return Figures(
            questions=scores([answers[question.id] for sheet in chosen for question in sheet.questions]),
            reading=reading_score([comparisons[name] for name in names]) if names else None,
            cost=cost_of([run.reads[name] for name in names]) if names else None,
        )

    return Result(
        **dict(figures(*sheets.values())),
        model=models_of(list(run.reads.values())),
        parts={part: figures(sheet) for part, sheet in sheets.items()},
        misdated_documents=[document.name for _, document in read if run.reads[document.name].date != document.date],
        answers=list(answers.values()),
        documents=comparisons,
        ingestion=run,
    )


def add_chat(api: BaseApi, sheets: dict[str, Sheet], result: Result) -> None:
    right = {answer.id for answer in result.answers if answer.outcome == "right"}
    stamps = result.ingestion.stamps
    for part, sheet in sheets.items():
        names = names_in(api, sheet, stamps)
        answers = [ask_in_words(api, sheet, one, stamps, names, one.id in right) for one in sheet.questions]
        result.chat_answers += answers
        result.parts[part].chat = chat_scores(answers)
    result.chat, result.chat_model = chat_scores(result.chat_answers), model_name()


def report_lines(result: Result) -> Iterator[str]:
    """Faults first, so that the figures stay on the screen."""
    yield from _fault_lines(result)
    yield from chatting.fault_lines(result.chat_answers)
    source = "labelled statements, no model" if result.ingestion.pushed else f"model {result.model}"
    source += ", with both agents" if result.ingestion.agents else "" if result.ingestion.pushed else ", no agents"
    axioms = "" if result.ingestion.uniqueness_declared else ", no uniqueness axioms"
    if accepted := result.ingestion.accepted:
        axioms = f", {len(accepted)} suggested axioms accepted and {len(result.ingestion.passed_over)} passed over"
    sections = result.parts | ({"all": result} if len(result.parts) > 1 else {})
    for part, figures in sections.items():
        yield ""
        yield f"Part: {part} ({source}{axioms}, base {result.ingestion.base})"
        yield from _figure_lines(figures)
        if figures.chat:
            yield from chatting.figure_lines(figures.chat, result.chat_model)


def _fault_lines(result: Result) -> Iterator[str]:
    for name, comparison in result.documents.items():
        yield from (f"{name}: missed: {label}" for label in comparison.missed)
        yield from (f"{name}: wrong: {said}" for said in comparison.wrong)
    for name in result.misdated_documents:
        yield f"{name}: misdated: {result.ingestion.reads[name].date or 'no date found'}"
    yield from (f"skipped {step}" for step in result.ingestion.skipped_steps)
    for answer in result.answers:
        if answer.outcome != "right":
            detail = answer.error or f"expected {answer.expected}, got {answer.got}"
            gap = f" (known gap: {answer.known_gap})" if answer.known_gap else ""
            yield f"{answer.id}: {answer.outcome.replace('_', ' ')}: {detail}{gap}"


def _figure_lines(figures: Figures) -> Iterator[str]:
    def tallied(tally: Tally) -> str:
        return f"{percent(tally.share)} ({tally.right} of {tally.asked})"

    questions = figures.questions
    yield f"headline       {tallied(questions.headline)}"
    yield f"world axis     {tallied(questions.world)}"
    yield f"record axis    {tallied(questions.record)}"
    yield f"known gaps     {tallied(questions.known_gap)}"
    yield f"never read     {questions.never_read} questions"
    yield f"HTTP failures  {questions.http_failures}"
    if reading := figures.reading:
        yield f"precision      {percent(reading.precision)} ({reading.right} right, {reading.wrong} wrong)"
        yield f"recall         {percent(reading.recall)} ({reading.missed} missed; {reading.tolerated} optional read)"
    if figures.cost:
        yield from cost_lines(figures.cost)
