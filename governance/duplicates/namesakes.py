"""One name that may be two things: separate documents give it two values of something that never changes."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat
from typing_extensions import TypedDict

from governance.duplicates.sources import sources_of
from kb.ledger.describe import FactView, Named, describe_conflicts
from kb.ledger.queries import moment
from kb.models import Base, Conflict, Evidence
from kb.ontology.store import ontology_of

_UNDECIDED_SHOWN = 30


class Namesake(TypedDict):
    # That of the conflict.
    id: int
    old: FactView
    new: FactView
    # Those behind `new`.
    documents: list[int]
    # The latest others that speak of the entity, and are behind neither fact.
    undecided: list[Named]


def open_namesakes(base: Base) -> QuerySet[Conflict]:
    """The conflicts that a split of their subject would settle."""
    timeless = [key for key, declared in ontology_of(base).properties.items() if declared.temporal == "timeless"]
    evidence = Evidence.objects.current()
    newer = evidence.filter(fact_id=OuterRef("new_id"))
    older = evidence.filter(fact_id=OuterRef(OuterRef("old_id")), statement__version__isnull=False)
    # A split moves whole documents, so it cannot move what a person asserted, or half of a document.
    shared = Q(statement__version__document__in=older.values("statement__version__document"))
    # "1961" and "1961-03-04" are one birth.
    agree = Q(old__object=None) & (
        Q(old__value__startswith=_within("new__value")) | Q(new__value__startswith=_within("old__value"))
    )
    return (
        Conflict.objects.current()
        .filter(base=base, old__property__in=timeless, old__subject=F("new__subject"), old__subject__key="")
        .exclude(agree)
        .exclude(Exists(newer.filter(shared | Q(statement__version=None))))
        .select_related("old", "new")
    )


def _within(period: str) -> Concat:
    return Concat(period, Value("-"), output_field=TextField())


def describe_namesakes(base: Base, conflicts: Iterable[Conflict]) -> list[Namesake]:
    views = describe_conflicts(conflicts, moment(base))
    facts = [view[side]["id"] for view in views for side in ("old", "new")]
    behind: dict[int, set[int]] = defaultdict(set)
    evidence = Evidence.objects.current().filter(fact_id__in=facts, statement__version__isnull=False)
    for fact, document in evidence.values_list("fact_id", "statement__version__document_id").distinct():
        behind[fact].add(document)
    sources = sources_of([view["old"]["subject"]["id"] for view in views], _UNDECIDED_SHOWN)
    return [
        {
            "id": view["id"],
            "old": view["old"],
            "new": view["new"],
            "documents": sorted(behind[view["new"]["id"]]),
            "undecided": [
                {"id": source.document, "name": source.name}
                for source in sources[view["old"]["subject"]["id"]]
                if source.document not in behind[view["old"]["id"]] | behind[view["new"]["id"]]
            ],
        }
        for view in views
    ]
