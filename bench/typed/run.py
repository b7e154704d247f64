"""Reads one article into a base of its own, lets errata review it, and has samples of its facts judged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import Literal

from django.db.models import Sum
from pydantic import BaseModel

from bench.api import Api, BaseApi
from bench.reading import Read, read_file, stamp_when_idle
from bench.typed.articles import Article
from bench.typed.judging import Judge, Probe, judges_endpoint
from bench.typed.matching import Found, found_in
from bench.typed.ontology import Listed, declaration, ontology_for
from bench.typed.review import Review, review
from kb.llm import usage
from kb.llm.client import Model
from kb.models import Inquiry, ModelCall, Signature
from kb.ontology.schema import Ontology
from kb.reading.questions.wording import stated

# Of an article's unlabelled facts of each fate, such as "asserted, and kept".
SAMPLE = 4

Standing = Literal["asserted", "derived", "absent"]


class Scored(BaseModel):
    """A fact, and how it stood `before` and `after` errata. In a judged run it stands for `weight` facts."""

    statement: str
    property: str
    labels: list[int]
    before: Standing = "absent"
    after: Standing = "absent"
    accepted: bool | None = None
    weight: float = 0


class Gold(BaseModel):
    property: str
    in_one_sentence: bool


class Stage(BaseModel):
    """`tokens` is None unless the endpoint reported them for every request."""

    requests: int
    seconds: float
    tokens: int | None
    cached_tokens: int | None


class ArticleResult(BaseModel):
    title: str
    base: int
    read: Read
    stages: dict[str, Stage]
    review: Review | None
    judge: str | None = None
    gold: list[Gold]
    facts: list[Scored]
    probes: list[Probe] = []


@dataclass(frozen=True)
class Plan:
    listed: Sequence[Listed]
    errata: bool
    judge: bool
    proposals: bool = True


def run_article(client: Api, article: Article, plan: Plan) -> ArticleResult:
    ontology, ids = ontology_for(plan.listed), {each.key: each.id for each in plan.listed}
    api = client.new_base(f"Re-DocRED: {article.title}"[:100], None)
    api.call("POST", "ontology", declaration(ontology))
    read = read_file(api, "article.md", article.text)
    if not plan.proposals:
        Inquiry.objects.bulk_create(
            (Inquiry(signature=each, implications_asked=True) for each in Signature.objects.filter(base=api.id)),
            ignore_conflicts=True,
        )
    stamp_when_idle(api)
    before = found_in(api, article, ids)
    reviewed = review(api) if plan.errata else None
    result = ArticleResult(
        title=article.title,
        base=api.id,
        read=read,
        stages=_stages(api),
        review=reviewed,
        gold=[
            Gold(property=each.property_id, in_one_sentence=article.in_one_sentence(each)) for each in article.labels
        ],
        facts=_scored(ontology, before, found_in(api, article, ids) if reviewed else before),
    )
    if plan.judge:
        with judges_endpoint():
            _judge(result, Judge(Model(), article), ontology, ids)
    return result


def _scored(ontology: Ontology, before: Iterable[Found], after: Iterable[Found]) -> list[Scored]:
    rows: dict[tuple[str, ...], Scored] = {}
    for moment, facts in (("before", before), ("after", after)):
        for fact in facts:
            statement = stated(ontology.properties[fact.property], fact.subject, fact.target)
            fresh = Scored(statement=statement, property=fact.property, labels=fact.labels)
            row = rows.setdefault((fact.subject, fact.property, fact.target), fresh)
            if getattr(row, moment) != "asserted":
                setattr(row, moment, "derived" if fact.derived else "asserted")
    return [rows[key] for key in sorted(rows)]


def _judge(result: ArticleResult, judge: Judge, ontology: Ontology, ids: Mapping[str, str]) -> None:
    def fate(row: Scored) -> tuple[str, str]:
        return row.before, row.after

    # The annotators have judged these.
    for row in result.facts:
        row.weight = 1 if row.labels else 0
    for _, group in groupby(sorted((row for row in result.facts if not row.labels), key=fate), fate):
        rows = list(group)
        sample = Random(result.title).sample(rows, min(SAMPLE, len(rows)))
        for row in sample:
            row.accepted, row.weight = judge.accepts(row.statement), len(rows) / len(sample)
    result.probes = judge.probes({id: ontology.properties[key] for key, id in ids.items()}, Random(result.title))
    result.judge = judge.model.name


def _stages(api: BaseApi) -> dict[str, Stage]:
    """By the purposes of the base's model account."""
    calls = ModelCall.objects.filter(base=api.id)
    seconds = dict(calls.values_list("purpose").annotate(Sum("seconds")))
    return {
        each.purpose: Stage(
            requests=each.requests,
            seconds=seconds[each.purpose],
            tokens=None if each.unreported else (each.prompt_tokens or 0) + (each.completion_tokens or 0),
            cached_tokens=each.cached_tokens,
        )
        for each in usage.spend(calls)
    }
