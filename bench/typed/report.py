"""Pools the articles' facts into figures, and words them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from bench.reading import Cost, cost_lines, cost_of, models_of, read_line
from bench.results import percent, share
from bench.typed.run import ArticleResult, Gold, Scored, Stage

Moment = Literal["before", "after"]


class Scores(BaseModel):
    facts: int
    derived_facts: int
    recall: float | None
    recall_asserted: float | None
    recall_derived: float | None
    recall_same_sentence: float | None
    recall_cross_sentence: float | None
    # When a fact may stand for only one label, though its ends have several names.
    recall_one_each: float | None
    strict_precision: float | None
    # A sampled fact is right when it is labelled or the judge accepts it.
    judged_precision: float | None
    # Of the facts that are not labelled, the share that the judge accepts.
    unlabelled_accepted: float | None


class Errata(BaseModel):
    account: dict[str, int]
    before: Scores
    retracted_facts: int
    added_facts: int
    gold_removed: int
    gold_gained: int
    strict_precision_gained: float | None
    judged_precision_gained: float | None
    # Of the asserted facts that are not right, the share retracted.
    wrong_removed: float | None


class JudgeAccuracy(BaseModel):
    model: str
    facts_judged: int
    gold_asked: int
    gold_accepted: float | None
    corrupted_asked: int
    corrupted_refused: float | None


class StageCost(BaseModel):
    """Means per document."""

    requests: float
    seconds: float
    tokens: float | None
    cached_tokens: float | None


class Result(Scores):
    """Its own scores are those after errata, if that ran."""

    # Of the asserted facts, the share retracted; and of those, the share that was right.
    retracted: float | None
    retracted_right: float | None
    gold_facts: int
    tokens_per_document: float | None
    stages: dict[str, StageCost]
    errata: Errata | None
    judge: JudgeAccuracy | None
    model: str
    part: str
    articles_planned: int
    cost: Cost
    articles: list[ArticleResult]


def result_of(done: Sequence[ArticleResult], part: str, planned: int) -> Result:
    asserted = [row for article in done for row in article.facts if row.before == "asserted"]
    retracted = [row for row in asserted if row.after != "asserted"]
    scores, reads = _scores(done, "after"), [article.read for article in done]
    is_reviewed, is_judged = any(article.review for article in done), any(article.judge for article in done)
    stages = {name: _stage_cost(done, name) for name in sorted({name for each in done for name in each.stages})}
    tokens = [stage.tokens for stage in stages.values()]
    return Result(
        **scores.model_dump(),
        retracted=share(len(retracted), len(asserted)) if is_reviewed else None,
        retracted_right=_judged(retracted, _is_right) if is_judged else _labelled(retracted),
        gold_facts=sum(len(article.gold) for article in done),
        tokens_per_document=None if None in tokens else sum(each or 0 for each in tokens),
        stages=stages,
        errata=_errata(done, scores, asserted) if is_reviewed else None,
        judge=_accuracy(done) if is_judged else None,
        model=models_of(reads),
        part=part,
        articles_planned=planned,
        cost=cost_of(reads),
        articles=list(done),
    )


def _said(
    done: Sequence[ArticleResult], moment: Moment, *standings: str, most: int | None = None
) -> set[tuple[int, int]]:
    """The labels that facts say, each as its article's place and its own."""
    return {
        (place, label)
        for place, article in enumerate(done)
        for row in article.facts
        if getattr(row, moment) in (standings or ("asserted", "derived"))
        for label in row.labels[:most]
    }


def _scores(done: Sequence[ArticleResult], moment: Moment) -> Scores:
    rows = [row for article in done for row in article.facts if getattr(row, moment) != "absent"]
    gold = {(place, label): each for place, article in enumerate(done) for label, each in enumerate(article.gold)}
    said, asserted = _said(done, moment), _said(done, moment, "asserted")

    def recall_of(is_wanted: Callable[[Gold], bool]) -> float | None:
        wanted = {key for key, each in gold.items() if is_wanted(each)}
        return share(len(said & wanted), len(wanted))

    return Scores(
        facts=len(rows),
        derived_facts=sum(getattr(row, moment) == "derived" for row in rows),
        recall=share(len(said), len(gold)),
        recall_asserted=share(len(asserted), len(gold)),
        recall_derived=share(len(said - asserted), len(gold)),
        recall_same_sentence=recall_of(lambda each: each.in_one_sentence),
        recall_cross_sentence=recall_of(lambda each: not each.in_one_sentence),
        recall_one_each=share(len(_said(done, moment, most=1)), len(gold)),
        strict_precision=_labelled(rows),
        judged_precision=_judged(rows, _is_right),
        unlabelled_accepted=_judged([row for row in rows if not row.labels], _is_right),
    )


def _is_right(row: Scored) -> bool:
    return bool(row.labels or row.accepted)


def _labelled(rows: Sequence[Scored]) -> float | None:
    return share(sum(bool(row.labels) for row in rows), len(rows))


def _judged(rows: Sequence[Scored], counts: Callable[[Scored], bool]) -> float | None:
    return share(sum(row.weight for row in rows if counts(row)), sum(row.weight for row in rows))


def _errata(done: Sequence[ArticleResult], after: Scores, asserted: Sequence[Scored]) -> Errata:
    def gain(old: float | None, new: float | None) -> float | None:
        return None if old is None or new is None else new - old

    before = _scores(done, "before")
    account: Counter[str] = Counter()
    for article in done:
        account.update(article.review.account if article.review else {})
    return Errata(
        account=dict(account),
        before=before,
        retracted_facts=sum(row.after != "asserted" for row in asserted),
        added_facts=sum(row.after == "asserted" != row.before for article in done for row in article.facts),
        gold_removed=len(_said(done, "before") - _said(done, "after")),
        gold_gained=len(_said(done, "after") - _said(done, "before")),
        strict_precision_gained=gain(before.strict_precision, after.strict_precision),
        judged_precision_gained=gain(before.judged_precision, after.judged_precision),
        wrong_removed=_judged([row for row in asserted if not _is_right(row)], lambda row: row.after != "asserted"),
    )


def _accuracy(done: Sequence[ArticleResult]) -> JudgeAccuracy:
    gold = [probe.accepted for article in done for probe in article.probes if probe.is_labelled]
    corrupted = [probe.accepted for article in done for probe in article.probes if not probe.is_labelled]
    return JudgeAccuracy(
        model=done[0].judge or "",
        facts_judged=sum(row.accepted is not None for article in done for row in article.facts),
        gold_asked=len(gold),
        gold_accepted=share(sum(gold), len(gold)),
        corrupted_asked=len(corrupted),
        corrupted_refused=share(corrupted.count(False), len(corrupted)),
    )


def _stage_cost(done: Sequence[ArticleResult], name: str) -> StageCost:
    stages: list[Stage] = [article.stages[name] for article in done if name in article.stages]

    def mean(counts: list[int | None]) -> float | None:
        return None if None in counts else sum(count or 0 for count in counts) / len(done)

    return StageCost(
        requests=sum(stage.requests for stage in stages) / len(done),
        seconds=sum(stage.seconds for stage in stages) / len(done),
        tokens=mean([stage.tokens for stage in stages]),
        cached_tokens=mean([stage.cached_tokens for stage in stages]),
    )


def latest_lines(result: Result) -> Iterator[str]:
    """The article just finished, and the score so far."""
    article = result.articles[-1]
    own = _scores([article], "after")
    yield read_line(f"{len(result.articles)}/{result.articles_planned} {article.title}", article.read)
    if article.review and article.review.error:
        yield f"  Errata FAILED: {article.review.error}"
    yield (
        f"  {own.facts} facts, recall {percent(own.recall)} of {len(article.gold)}; so far recall "
        f"{percent(result.recall)}, strict precision {percent(result.strict_precision)}"
    )


def report_lines(result: Result) -> Iterator[str]:
    yield ""
    yield f"Re-DocRED, part {result.part} (model {result.model}, {result.gold_facts:,} gold facts)"
    if errata := result.errata:
        yield "Before errata"
        yield from _score_lines(errata.before)
        yield "Errata"
        yield f"account        {', '.join(f'{name} {count}' for name, count in errata.account.items()) or 'empty'}"
        yield (
            f"retracted      {errata.retracted_facts} facts ({percent(result.retracted)}), of which "
            f"{percent(result.retracted_right)} were right; {percent(errata.wrong_removed)} of the wrong facts"
        )
        yield f"added          {errata.added_facts} facts"
        yield f"gold facts     {errata.gold_removed} removed, {errata.gold_gained} gained"
        yield (
            f"precision gain strict {percent(errata.strict_precision_gained)}, "
            f"judged {percent(errata.judged_precision_gained)}"
        )
        yield "After errata"
    yield from _score_lines(result)
    if judge := result.judge:
        yield (
            f"judge          {judge.model}, on {judge.facts_judged} facts. It accepts {percent(judge.gold_accepted)} "
            f"of {judge.gold_asked} gold facts, and refuses {percent(judge.corrupted_refused)} of "
            f"{judge.corrupted_asked} corrupted ones"
        )
    yield "Reading"
    yield from cost_lines(result.cost)
    yield f"Tokens a document, all stages: {_tokens(result.tokens_per_document)}"
    for name, stage in result.stages.items():
        yield (
            f"{name:14} {_tokens(stage.tokens)} (cached: {_tokens(stage.cached_tokens)}) in {stage.requests:.1f} "
            f"requests, {stage.seconds:.1f} s"
        )


def _score_lines(scores: Scores) -> Iterator[str]:
    yield f"facts          {scores.facts}, of which {scores.derived_facts} are derived"
    yield (
        f"gold recall    {percent(scores.recall)}: asserted {percent(scores.recall_asserted)}, derived "
        f"{percent(scores.recall_derived)}; {percent(scores.recall_one_each)} at one label a fact"
    )
    yield (
        f"               same sentence {percent(scores.recall_same_sentence)}, "
        f"cross-sentence {percent(scores.recall_cross_sentence)}"
    )
    yield (
        f"precision      strict {percent(scores.strict_precision)}, judged {percent(scores.judged_precision)} "
        f"(the judge accepts {percent(scores.unlabelled_accepted)} of the unlabelled facts)"
    )


def _tokens(count: float | None) -> str:
    return "not reported" if count is None else f"{count:,.0f}"
