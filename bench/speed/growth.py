"""Grows one skewed base through the sizes. The skew is in proportion until it is full, at 100,000 facts."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from time import perf_counter
from typing import NamedTuple

from django.db import connection

from bench.api import Json
from bench.speed.notes import TRADES, WORDS, word
from kb.documents.intake import add_text
from kb.inputs import parse
from kb.ledger.drafts import DocumentDraft
from kb.ledger.write import Actor
from kb.models import Base, Inquiry

STATEMENTS_A_DOCUMENT = 2000
HUB, SECOND_HUB, LONG_RUNNER = "Central Stores", "Northern Depot", "Project Marathon"
_FACTS_A_PERSON, _STAFF_AN_EMPLOYER, _PLACES, _CHILDREN = 8, 50, 20, 5
_MOST_PHRASES = 100

End = tuple[str, str]


class Skew(NamedTuple):
    hub: int
    timeline: int
    waiting: int
    hierarchy: int


def skew_at(size: int) -> Skew:
    return Skew(min(20_000, size // 5), min(2000, size // 50), min(5000, size // 20), min(10_000, size // 100))


def _scattered(number: int, kind: int) -> str:
    return word((number * 104_729 + kind * 57_143) % WORDS)


def person(number: int) -> End:
    return f"{_scattered(number + number // WORDS, 0)} {word(pow(number + 3, 5, WORDS - 11))}", "person"


def organization(number: int, kind: int = 1) -> End:
    return f"{_scattered(number, kind)} {TRADES[kind]}", "organization"


def statement(subject: End, key: str, target: End | str, start: str) -> Json:
    end = {"value": target} if isinstance(target, str) else {"object": {"name": target[0], "class": target[1]}}
    quote = f"{subject[0]} {key.replace('_', ' ')} {target if isinstance(target, str) else target[0]} since {start}."
    named = {"name": subject[0], "class": subject[1]}
    return {"subject": named, "property": key, **end, "valid_from": start, "quote": quote}


def about(number: int, year: int = 2018) -> list[Json]:
    """Four statements."""
    who, start = person(number), f"{year}-03-01"
    return [
        statement(who, "works_for", organization(number // _STAFF_AN_EMPLOYER), start),
        statement(who, "based_in", (_scattered((number + year) % _PLACES, 4), "place"), start),
        statement(who, "salary", str(40_000 + year), start),
        statement(who, "job_title", f"grade {year % 100} clerk", start),
    ]


def career(number: int) -> list[Json]:
    """Eight statements, of which the last four are successors or a link to somebody else."""
    manager = person(number // 8 if number else 1)
    return [*about(number), *about(number, 2020)[1:], statement(person(number), "reports_to", manager, "2019")]


def budget(day: int) -> Json:
    start = date(2010, 1, 1) + timedelta(day)
    return statement((LONG_RUNNER, "project"), "budget", str(1000 + day), start.isoformat())


def supplier(number: int, hub: str = HUB) -> Json:
    return statement(organization(number, 2), "supplies", (hub, "organization"), str(2000 + number % 25))


def branch(number: int, parent: int | None = None) -> Json:
    parent = number // _CHILDREN if parent is None else parent
    return statement(organization(number + 1, 3), "part_of", organization(parent, 3), "2020")


def document(name: str, year: int, statements: Sequence[Json]) -> Json:
    text = "\n".join(each["quote"] for each in statements)
    return {"name": name, "date": f"{year}-12-01", "text": text, "statements": statements}


def push(base: Base, body: Json) -> float:
    started = perf_counter()
    add_text(base, Actor(), parse(DocumentDraft, body))
    return perf_counter() - started


def grow(base: Base, size: int) -> float | None:
    """Adds what the base lacks, and returns the ordinary statements that it imported in a second.

    Of the items waiting, 40% are conflicts, 40% doubtful, 10% stale, and the rest misfits and phrases.
    """
    skew = skew_at(size)
    tenth = skew.waiting // 10
    phrases = min(_MOST_PHRASES, tenth // 2)

    def advice(number: int, year: int) -> Json:
        return statement(person(number), "advises", organization(number // 10 + year % 2), str(year))

    def unbound(number: int) -> Json:
        said = statement(person(number), "knows", person(number + 1), "2021")
        return said | {"property": None, "phrase": f"relation {number}"}

    _extend(base, "suppliers", 2024, skew.hub, lambda n: [supplier(n)])
    _extend(base, "other suppliers", 2024, skew.hub // 4, lambda n: [supplier(2 * n, SECOND_HUB)])
    _extend(base, "budgets", 2020, skew.timeline, lambda n: [budget(n)])
    _extend(base, "chart", 2020, skew.hierarchy, lambda n: [branch(n)])
    _extend(base, "payroll", 2021, 4 * tenth, lambda n: [statement(person(n), "salary", str(n + 1), "2020-03-01")])
    _extend(base, "hearsay", 2025, 4 * tenth, lambda n: [advice(n, 2022) | {"confidence": 0.6}])
    _extend(base, "oddments", 2021, tenth - phrases, lambda n: [statement(person(n), "budget", str(n + 1), "2021")])
    _extend(base, "gossip", 2021, phrases, lambda n: [unbound(n)])
    _extend(base, "advisers", 2024, tenth, lambda n: [advice(n, 2023)])
    for key in base.documents.filter(key__startswith="advisers ").values_list("key", flat=True):
        push(base, document(key, 2025, about(0)))
    # As if the model had been asked about the phrases, and had left them to people.
    unasked = base.signatures.exclude(id__in=Inquiry.objects.values("signature"))
    Inquiry.objects.bulk_create(Inquiry(signature=each, ontology_tag=base.ontology_tag) for each in unasked)
    return _extend(base, "roster", 2020, people_at(size), career)


def vacuum() -> None:
    """What autovacuum would have done in the months that such a base takes to grow."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def people_at(size: int) -> int:
    skew = skew_at(size)
    # A branch brings about three derived facts.
    skewed = skew.hub + skew.hub // 4 + skew.timeline + skew.waiting + 4 * skew.hierarchy
    return -(-(size - skewed) // _FACTS_A_PERSON)


def reached(base: Base, kind: str) -> int:
    """A document is named for the count that it reaches, so the base itself tells how far it has grown."""
    keys = base.documents.filter(key__regex=rf"^{kind} \d+$").values_list("key", flat=True)
    return max((int(key.split()[-1]) for key in keys), default=0)


def _extend(base: Base, kind: str, year: int, wanted: int, make: Callable[[int], list[Json]]) -> float | None:
    at_once = STATEMENTS_A_DOCUMENT // len(make(0))
    statements, seconds = 0, 0.0
    for start in range(reached(base, kind), wanted, at_once):
        stop = min(start + at_once, wanted)
        made = [each for number in range(start, stop) for each in make(number)]
        statements, seconds = statements + len(made), seconds + push(base, document(f"{kind} {stop}", year, made))
    return statements / seconds if statements else None
