"""Reads TimeQA articles one by one, each into a base of its own, and keeps the running result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from pydantic import BaseModel

from bench.api import Api
from bench.reading import Cost, Read, cost_lines, cost_of, models_of, read_file, read_line
from bench.results import percent, share
from bench.timeqa.answers import Answer, Outcome, ask
from bench.timeqa.articles import Article
from bench.timeqa.ontology import declaration


class ArticleResult(BaseModel):
    title: str
    property: str
    base: int
    read: Read
    answers: list[Answer]


class Result(BaseModel):
    f1: float | None
    exact_match: float | None
    # The share of the questions that had each outcome.
    outcomes: dict[Outcome, float | None]
    # The share to which the article gives no answer: the most that silence could score.
    unanswerable: float | None
    questions: int
    model: str
    part: str
    articles_planned: int
    cost: Cost
    articles: list[ArticleResult]


def run_article(client: Api, article: Article, label: str) -> ArticleResult:
    api = client.new_base(f"TimeQA: {article.title}", None)
    ontology = declaration(article.property_id, label)
    api.call("POST", "ontology", ontology)
    read = read_file(api, "article.md", article.text)
    property_key = ontology["properties"][0]["key"]
    answers = [
        ask(api, article.names, property_key, question, [span.answer for span in spans])
        for question, spans in article.questions
    ]
    return ArticleResult(title=article.title, property=label, base=api.id, read=read, answers=answers)


def result_of(done: Sequence[ArticleResult], part: str, planned: int) -> Result:
    answers = [answer for article in done for answer in article.answers]
    counts = Counter(answer.outcome for answer in answers)
    reads = [article.read for article in done]
    return Result(
        f1=_f1(answers),
        exact_match=share(counts["right"], len(answers)),
        outcomes={outcome: share(counts[outcome], len(answers)) for outcome in get_args(Outcome)},
        unanswerable=share(sum(not any(answer.expected) for answer in answers), len(answers)),
        questions=len(answers),
        model=models_of(reads),
        part=part,
        articles_planned=planned,
        cost=cost_of(reads),
        articles=list(done),
    )


def latest_lines(result: Result) -> Iterator[str]:
    """The article just finished, and the score so far."""
    article = result.articles[-1]
    place = f"{len(result.articles)}/{result.articles_planned}"
    yield read_line(f"{place} {article.title} ({article.property})", article.read)
    for answer in article.answers:
        detail = answer.error or f"expected {answer.expected}, got {answer.got!r}"
        yield f"  at {answer.at}: {answer.outcome.replace('_', ' ')}: {detail}"
    yield f"  F1 {percent(_f1(article.answers))}; so far {percent(result.f1)} on {result.questions} questions"


def report_lines(result: Result) -> Iterator[str]:
    yield ""
    yield f"TimeQA, part {result.part} (model {result.model}, {result.questions} questions)"
    yield f"token F1       {percent(result.f1)}"
    yield f"exact match    {percent(result.exact_match)}"
    yield f"unanswerable   {percent(result.unanswerable)}"
    outcomes = (f"{outcome.replace('_', ' ')} {percent(value)}" for outcome, value in result.outcomes.items())
    yield f"outcomes       {', '.join(outcomes)}"
    yield from cost_lines(result.cost)


def _f1(answers: Sequence[Answer]) -> float | None:
    return share(sum(answer.f1 for answer in answers), len(answers))
