"""One name that may be two things: separate documents give it two values of something that never changes."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat

from kb.models import Base, Conflict, Evidence
from kb.ontology.store import ontology_of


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
