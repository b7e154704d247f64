"""A large base with a long way to go in review."""

from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from bench.writes import PEOPLE_A_FILL, about, push, statement
from kb.ledger.bases import create_base
from kb.models import Base, Inquiry

_PHRASES = 100


def base_with_backlog(user: User | None, facts: int = 100_000, waiting: int = 5_000) -> Base:
    """Of the items, 40% are conflicts, 40% doubtful, 10% stale, and the rest misfits and phrases."""
    base = create_base(user, f"{facts:,} facts, {waiting:,} waiting", governor=False, errata=False)
    people, tenth = -(-(facts - waiting) // 4), waiting // 10
    _push_all(base, "roster", 2020, [each for person in range(people) for each in about(person, 2020)])

    def person(number: int) -> tuple[str, str]:
        return f"Person {number * 7 % people}", "person"

    rivals = [statement(person(n), "salary", str(50_000 + n), "2020-03-01") for n in range(4 * tenth)]
    advice = [
        statement(person(n), "advises", (f"Project {n}-2020", "project"), str(2015 + n % 10)) for n in range(5 * tenth)
    ]
    phrases = min(_PHRASES, tenth // 2)
    misfits = [statement(person(n), "budget", str(n + 1), "2021") for n in range(tenth - phrases)]
    unbound = [
        statement(person(n), "", person(n + 1), "2021") | {"property": None, "phrase": f"relation {n}"}
        for n in range(phrases)
    ]
    _push_all(base, "payroll", 2021, rivals)
    _push_all(base, "hearsay", 2025, [each | {"confidence": 0.6} for each in advice[tenth:]])
    _push_all(base, "oddments", 2021, misfits + unbound)
    push(base, "advisers", 2024, advice[:tenth])
    push(base, "advisers", 2025, about(0, 2020))
    Inquiry.objects.bulk_create(
        Inquiry(signature=each, ontology_tag=base.ontology_tag) for each in base.signatures.all()
    )
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    return base


def _push_all(base: Base, name: str, year: int, statements: list[dict[str, Any]]) -> None:
    at_once = 4 * PEOPLE_A_FILL
    for start in range(0, len(statements), at_once):
        push(base, f"{name} {start}", year, statements[start : start + at_once])
