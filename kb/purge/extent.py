"""What a purge would take, in figures for its confirmation."""

from typing import NamedTuple

from kb.models import Action, Base, Fact, Version
from kb.purge.plan import plan_for


class Extent(NamedTuple):
    versions: int
    files: int
    statements: int
    # Of today's facts.
    facts: int
    shared_facts: int
    names: int
    shared_names: int
    decisions: int


def extent_of(base: Base, document_id: int) -> Extent:
    plan = plan_for(base, document_id)
    standing = set(Fact.objects.current().filter(id__in=plan.facts).values_list("id", flat=True))
    decisions = Action.objects.filter(id__in=plan.actions).exclude(kind__in=("add_document", "read_document"))
    return Extent(
        versions=len(plan.versions),
        files=Version.objects.filter(id__in=plan.versions).exclude(original="").count(),
        statements=len(plan.statements),
        facts=len(standing & plan.own_facts),
        shared_facts=len(standing - plan.own_facts),
        names=len(plan.orphans),
        shared_names=len(plan.mentioned - plan.orphans),
        decisions=decisions.count(),
    )
