"""One entity at a date, and hybrid search with a date, in this process. Every answer is checked."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date
from time import perf_counter
from typing import TypeVar
from unittest.mock import patch

from django.contrib.auth.models import User

from bench.results import share
from bench.speed.endpoint import embedding_in_process
from bench.speed.growth import STATEMENTS_A_DOCUMENT, push, vacuum
from bench.speed.ingest import base_for_notes
from bench.speed.notes import Said, last_days, notes
from bench.speed.result import Checked, Read
from bench.speed.stopwatch import profiled, timing_of
from kb.ask.search import FactHit, candidates, hybrid, search, vectors
from kb.ask.search.jobs import embedding
from kb.ledger.describe import FactView, describe_facts
from kb.ledger.queries import facts_of_entity, moment
from kb.models import Base, Fact
from kb.periods import day_period

HITS = 10
_FACTS_AN_ENTITY, _MOST_FACTS = 10, 1000
_EXACT_SEARCHES, _EXACT_CANDIDATES = 30, 500

Answer = TypeVar("Answer")
Key = tuple[str, str, str, str]


def measure(user: User, size: int, queries: int, profiles: bool) -> Read:
    ends = last_days(_distinct_facts(size))
    targets = random.Random(1).choices(list(ends), k=queries + 1)
    by_entity: dict[str, list[Said]] = defaultdict(list)
    for fact in ends:
        by_entity[fact.subject].append(fact)
        by_entity[fact.object].append(fact)

    def holding(target: Said) -> list[Key]:
        day = target.start
        return sorted(_key(one) for one in by_entity[target.subject] if one.start <= day <= (ends[one] or date.max))

    def timed(read: Callable[[Said], Answer], is_right: Callable[[Said, Answer], bool]) -> tuple[Checked, list[Answer]]:
        seconds, answers = [], []
        with profiled(read.__name__) if profiles else nullcontext():
            for target in targets:
                started = perf_counter()
                answers.append(read(target))
                seconds.append(perf_counter() - started)
        correct = sum(map(is_right, targets[1:], answers[1:]))
        return Checked(**timing_of(seconds).model_dump(), correct=correct), answers

    def entity(target: Said) -> list[Fact]:
        return facts_of_entity(base, moment(base), target.subject, day_period(target.start), _MOST_FACTS)

    def is_whole(target: Said, facts: list[Fact]) -> bool:
        return sorted(map(_key_of, describe_facts(facts, base.head))) == holding(target)

    def with_quotes(target: Said) -> list[FactView]:
        return describe_facts(entity(target), base.head)

    def found(target: Said) -> list[FactView]:
        words = f"{target.subject} {target.relation.phrase}"
        hits = search(base, moment(base), words, day_period(target.start), HITS, "fact").hits
        return [hit.fact for hit in hits if isinstance(hit, FactHit)]

    with embedding_in_process():
        started, base = perf_counter(), _loaded(user, list(ends))
        load_seconds = perf_counter() - started
        plain, _ = timed(entity, is_whole)
        quoted, _ = timed(with_quotes, lambda target, views: sorted(map(_key_of, views)) == holding(target))
        searched, hits = timed(found, lambda target, views: _key(target) in map(_key_of, views))
        recall = _recall(found, targets[:_EXACT_SEARCHES])
        with _by_meaning_alone():
            vector_recall = _recall(found, targets[:_EXACT_SEARCHES])
    return Read(
        facts=Fact.objects.current().filter(base=base).count(),
        entities=len(by_entity),
        load_seconds=round(load_seconds, 1),
        entity=plain,
        entity_with_quotes=quoted,
        hybrid=searched,
        not_valid_at_the_date=sum(
            not str(view["holds_from"]) <= target.start.isoformat() <= (view["holds_to"] or "9999")
            for target, views in zip(targets, hits, strict=True)
            for view in views
        ),
        recall_at_10=recall,
        vector_recall_at_10=vector_recall,
    )


def _distinct_facts(size: int) -> list[Said]:
    facts, written = dict[Said, None](), notes(size // _FACTS_AN_ENTITY)
    while len(facts) < size:
        facts.update(dict.fromkeys(next(written).facts))
    return list(facts)[:size]


def _loaded(user: User, facts: Sequence[Said]) -> Base:
    """As ready statements, with no model. A home that already has them loads nothing."""
    name = f"reads at {len(facts)}"
    base = Base.objects.filter(name=name).first() or base_for_notes(user, name, agents=False)
    for start in range(base.documents.count() * STATEMENTS_A_DOCUMENT, len(facts), STATEMENTS_A_DOCUMENT):
        part = facts[start : start + STATEMENTS_A_DOCUMENT]
        statements = [fact.statement for fact in part]
        text = "\n".join(each["quote"] for each in statements)
        push(base, {"name": f"facts {start}", "date": str(part[-1].start), "text": text, "statements": statements})
    embedding.finish(base)
    vacuum()
    return base


def _key(fact: Said) -> Key:
    return fact.subject, fact.relation.key, fact.object, fact.start.isoformat()


def _key_of(view: FactView) -> Key:
    target = view["object"]["name"] if view["object"] else ""
    return view["subject"]["name"], view["property"], target, str(view["holds_from"])


def _recall(find: Callable[[Said], list[FactView]], targets: Sequence[Said]) -> float | None:
    found = [{view["id"] for view in find(target)} for target in targets]
    with _exactly():
        exact = [{view["id"] for view in find(target)} for target in targets]
    return share(sum(len(ours & best) for ours, best in zip(found, exact, strict=True)), sum(map(len, exact)))


@contextmanager
def _exactly() -> Iterator[None]:
    """Every vector is compared, and each way of finding candidates brings hundreds."""

    def without_the_index(*arguments: object) -> str:
        sql = vectors.nearest(*arguments)  # type: ignore[arg-type]
        assert "ORDER BY distance" in sql
        return sql.replace("ORDER BY distance", "OFFSET 0) compared ORDER BY distance").replace(
            "FROM (SELECT digest,", "FROM (SELECT * FROM (SELECT digest,"
        )

    with (
        patch.multiple(candidates, nearest=without_the_index, _FARTHEST=10**9),
        patch.object(hybrid, "_SPARE", _EXACT_CANDIDATES),
    ):
        yield


@contextmanager
def _by_meaning_alone() -> Iterator[None]:
    """Names and words would make up for a poor vector index, and so hide it."""
    with patch.multiple(candidates.Candidates, add_by_name=lambda *_: None, add_by_words=lambda *_: None):
        yield
