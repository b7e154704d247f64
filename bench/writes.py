"""Times single writes to the ledger while a base grows."""

import random
from collections.abc import Callable, Iterator, Sequence
from statistics import median, quantiles
from time import perf_counter
from typing import Any

from pydantic import BaseModel

from kb.documents.intake import add_text
from kb.inputs import parse
from kb.ledger.bases import create_base
from kb.ledger.drafts import DocumentDraft
from kb.ledger.write import Actor
from kb.models import Base, Fact

SAMPLES = 100
PEOPLE_A_FILL = 500
_EMPLOYERS, _PLACES = 50, 20
_HIERARCHY_EDGES, _CHILDREN = 10_000, 5


class Timing(BaseModel):
    work: str
    facts: int
    median_ms: float
    p95_ms: float


def statement(subject: tuple[str, str], key: str, target: tuple[str, str] | str, start: str) -> dict[str, Any]:
    end = {"value": target} if isinstance(target, str) else {"object": {"name": target[0], "class": target[1]}}
    quote = f"{subject[0]} {key} {target if isinstance(target, str) else target[0]} since {start}."
    return {
        "subject": {"name": subject[0], "class": subject[1]},
        "property": key,
        **end,
        "valid_from": start,
        "quote": quote,
    }


def about(person: int, year: int) -> list[dict[str, Any]]:
    """Four statements. Employers and places are hubs, with very many facts each."""
    who, start = (f"Person {person}", "person"), f"{year}-03-01"
    return [
        statement(who, "works_for", (f"Employer {person % _EMPLOYERS}", "organization"), start),
        statement(who, "based_in", (f"Place {(person + year) % _PLACES}", "place"), start),
        statement(who, "salary", str(40_000 + year), start),
        statement(who, "leads", (f"Project {person}-{year}", "project"), start),
    ]


def push(base: Base, name: str, year: int, statements: list[dict[str, Any]]) -> float:
    body = {
        "name": name,
        "date": f"{year}-03-01",
        "text": "\n".join(s["quote"] for s in statements),
        "statements": statements,
    }
    started = perf_counter()
    add_text(base, Actor(), parse(DocumentDraft, body))
    return perf_counter() - started


def _timed(work: str, base: Base, write: Callable[[int], float]) -> Timing:
    facts = Fact.objects.current().filter(base=base).count()
    milliseconds = [write(sample) * 1000 for sample in range(SAMPLES)]
    return Timing(work=work, facts=facts, median_ms=median(milliseconds), p95_ms=quantiles(milliseconds, n=20)[-1])


def time_documents(sizes: Sequence[int]) -> Iterator[Timing]:
    """Each timed document introduces one person, and gives a known one successors to two facts."""
    base, people, chance = create_base(None, "bench_ledger: documents"), 0, random.Random(0)

    def write(sample: int) -> float:
        nonlocal people
        people += 1
        year = 2021 + people % 50
        return push(base, f"note {people}", year, about(people - 1, year) + about(chance.randrange(people - 1), year))

    for size in sorted(sizes):
        while people * 4 < size:
            batch = range(people, min(people + PEOPLE_A_FILL, -(-size // 4)))
            push(base, f"roster {people}", 2020, [each for person in batch for each in about(person, 2020)])
            people = batch.stop
        yield _timed("a document of 8 statements", base, write)


def time_leaves() -> Iterator[Timing]:
    """In a tree of depth 6 under the transitive `part_of`."""
    base = create_base(None, "bench_ledger: hierarchy")

    def edge(unit: int) -> dict[str, Any]:
        parent = (unit - 1) // _CHILDREN
        return statement((f"Unit {unit}", "organization"), "part_of", (f"Unit {parent}", "organization"), "2020")

    push(base, "chart", 2020, [edge(unit) for unit in range(1, _HIERARCHY_EDGES + 1)])
    yield _timed(
        "a leaf in a hierarchy", base, lambda n: push(base, f"leaf {n}", 2020, [edge(_HIERARCHY_EDGES + 1 + n)])
    )
