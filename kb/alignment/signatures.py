"""Statements that count, grouped by signature."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from kb.ledger.sql import COUNTS, SOURCES, rows
from kb.models import Base, Rule, Signature, Statement
from kb.ontology.store import ontology_of

Standing = Literal["unbound", "bound", "all"]

# A signature with this many statements is worth a property or a rule of its own.
FREQUENT = 3
EXAMPLES = 3

_EXAMPLES = f"""
    SELECT found.id FROM unnest(%s::bigint[]) wanted(id), LATERAL (
        SELECT s.id FROM kb_statement s {SOURCES}
        WHERE s.signature_id = wanted.id AND {COUNTS} AND (s.property = '' OR %s) LIMIT 20
    ) found
"""


def counting(base: Base, path: str = "") -> Q:
    """Selects the statements that count, at the end of a path such as `statements__`."""

    def where(field: str, value: object) -> Q:
        return Q(**{path + field: value})

    is_live = where("version__isnull", True) | where("version__counts", True)
    return where("base", base) & where("action__active", True) & is_live


def statements_of(base: Base) -> QuerySet[Statement]:
    return Statement.objects.filter(counting(base))


def bindings_of(base: Base) -> QuerySet[Rule]:
    """Those in force. One whose property is no longer declared leaves its signature unbound."""
    keys = ["", *ontology_of(base).properties]
    return Rule.objects.filter(signature__base=base, kind=Rule.Kind.BINDING, stands=True, property__in=keys)


def find_signatures(base: Base, standing: Standing) -> QuerySet[Signature]:
    """Each has `count`, of its statements with no property or, for `all`, of every one. Versions count once."""
    counted = counting(base, "statements__")
    signatures = base.signatures.all()
    if standing != "all":
        counted &= Q(statements__property="")
        is_bound = Exists(bindings_of(base).filter(signature=OuterRef("pk")))
        signatures = signatures.filter(is_bound if standing == "bound" else ~is_bound)
    return signatures.filter(counted).annotate(count=Count("statements__claim", distinct=True))


def commonest_first(signatures: QuerySet[Signature]) -> QuerySet[Signature]:
    return signatures.order_by(F("count").desc(), "id")


def count_of(signature: Signature) -> int:
    return int(vars(signature)["count"])


def examples_of(
    signatures: Iterable[Signature], *, any_property: bool, most: int = EXAMPLES
) -> dict[int, list[Statement]]:
    """A few statements of each, no two with the same ends."""
    ids = [found for (found,) in rows(_EXAMPLES, [[signature.id for signature in signatures], any_property])]
    statements = Statement.objects.filter(id__in=ids).select_related("subject", "object", "version")
    distinct: dict[int, dict[object, Statement]] = defaultdict(dict)
    for statement in statements.defer("version__text").order_by("id"):
        ends = statement.subject_id, statement.object_id, statement.value
        distinct[statement.signature_id or 0].setdefault(ends, statement)
    return defaultdict(list, {key: list(found.values())[:most] for key, found in distinct.items()})


def target_words(statement: Statement) -> str:
    """Its object or value, as the document has it."""
    if statement.object:
        return statement.object.name
    return statement.value_words or f"{statement.value} {statement.unit}".strip()
