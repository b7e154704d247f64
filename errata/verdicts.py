"""Finds a base's verdicts."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from errata.models import Kind, Outcome, Verdict
from errata.models.verdicts import STATUS
from kb.models import Action, Base, Evidence, Statement


def find_verdicts(base: Base, status: str | None = None, document: int | None = None) -> QuerySet[Verdict]:
    """Each with its `status`. Keeps are found only by asking for theirs."""
    if status == Outcome.HELD:
        found = waiting_verdicts(base)
    elif status == Outcome.KEPT:
        found = Verdict.objects.filter(base=base, kind=Kind.KEEP)
    else:
        found = Verdict.objects.filter(base=base).exclude(kind=Kind.KEEP)
    found = found.annotate(status=STATUS).select_related("version").defer("version__text")
    wanted = {"status": status, "document_id": document}
    return found.filter(**{name: value for name, value in wanted.items() if value})


def upheld(base: Base, claims: Collection[int]) -> QuerySet[Verdict]:
    """The changes to those claims that a person rejected, and so let the fact stand."""
    documents = Statement.objects.filter(base=base, claim__in=claims).values("version__document")
    return Verdict.objects.filter(document__in=documents, claims__overlap=list(claims), agreed=False)


def open_evidence() -> QuerySet[Evidence]:
    return Evidence.objects.current().filter(fact__recorded_to=None)


def waiting_verdicts(base: Base) -> QuerySet[Verdict]:
    """Without those whose document was deleted, or whose fact was retracted or confirmed in some other way."""
    claim = OuterRef("claims__0")
    stands = Exists(open_evidence().filter(statement__claim=claim, statement__base=base))
    confirmed = Exists(Action.objects.filter(claims__overlap=OuterRef("claims"), kind="confirm", agent="", active=True))
    held = Verdict.objects.filter(base=base, outcome=Outcome.HELD, agreed=None, version__counts=True)
    # Mostly the fact's row is still open, which saves the two lookups. An addition has no row.
    return held.filter(Q(fact__recorded_to=None) | Q(stands, ~confirmed))
