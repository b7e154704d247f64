"""Finds the inputs that go with a document. It writes nothing, so the confirmation shows the same."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Exists, OuterRef, Q

from kb.errors import NotFound
from kb.ledger.rules import other_end
from kb.models import Action, Alias, Base, Conflict, Document, Evidence, Rule, Signature, Statement
from kb.names import fold

_MOVES_A_DATE = ("close_old", "retime_new")


@dataclass
class Plan:
    base: Base
    document: Document
    versions: list[int]
    actions: set[int] = field(default_factory=set)
    statements: set[int] = field(default_factory=set)
    claims: set[int] = field(default_factory=set)
    # Other sources' claims that an erased action names, and since when.
    released: dict[int, datetime] = field(default_factory=dict)
    # Asserted facts, on the whole record clock, that it was ever evidence of; and those with no other evidence.
    facts: set[int] = field(default_factory=set)
    own_facts: set[int] = field(default_factory=set)
    signatures: set[int] = field(default_factory=set)
    rules: set[int] = field(default_factory=set)
    # The aliases that it mentions, and those that nothing else does.
    mentioned: set[int] = field(default_factory=set)
    orphans: set[int] = field(default_factory=set)


def plan_for(base: Base, document_id: int) -> Plan:
    document = base.documents.filter(id=document_id).first()
    if document is None:
        raise NotFound(f"This base has no document {document_id}.")
    plan = Plan(base, document, list(document.versions.values_list("id", flat=True)))
    plan.actions.update(document.actions.values_list("id", flat=True))
    _add_statements(plan, Q(version__in=plan.versions))
    # What was asserted in place of its claims revises them, and may have been revised in turn.
    while on_claims := set(_only_about(plan)) - plan.actions:
        plan.actions |= on_claims
        _add_statements(plan, Q(action__in=on_claims))
    _add_facts(plan)
    plan.actions.update(_settled_against(plan))
    _add_rules(plan)
    _add_orphans(plan)
    plan.actions |= with_reverts(plan.actions)
    for at, claims in Action.objects.filter(id__in=plan.actions).order_by("-id").values_list("at", "claims"):
        plan.released.update(dict.fromkeys(set(claims or ()) - plan.claims, at))
    return plan


def with_reverts(actions: Collection[int]) -> set[int]:
    found, new = set(actions), set(actions)
    while new := set(Action.objects.filter(reverts__in=new).values_list("id", flat=True)):
        found |= new
    return found


def _add_statements(plan: Plan, which: Q) -> None:
    for statement, claim, *ends in Statement.objects.filter(which).values_list("id", "claim", "subject", "object"):
        plan.statements.add(statement)
        plan.claims.add(claim)
        plan.mentioned.update(filter(None, ends))


def _only_about(plan: Plan) -> Iterator[int]:
    """The actions that would be left with nothing to decide."""
    # What was asserted from another document's words stays with that document.
    named = plan.base.actions.filter(claims__overlap=list(plan.claims), document=None)
    for action, kind, claims, arguments in named.values_list("id", "kind", "claims", "arguments"):
        sides = (arguments["old"], arguments["new"]) if kind == "keep_both" else (claims or (),)
        if any(plan.claims.issuperset(side) for side in sides):
            yield action


def _add_facts(plan: Plan) -> None:
    plan.facts.update(Evidence.objects.filter(statement__in=plan.statements).values_list("fact", flat=True))
    links = Evidence.objects.filter(fact__in=plan.facts).values_list("fact", "statement")
    plan.own_facts = plan.facts - {fact for fact, statement in links if statement not in plan.statements}


def _settled_against(plan: Plan) -> Iterator[int]:
    """Dates that were set on another source's fact, only to make way for one of its own."""
    own = Q(old__in=plan.own_facts) | Q(new__in=plan.own_facts)
    stamps = Conflict.objects.filter(own).exclude(recorded_to=None).values("recorded_to")
    if settling := dict(plan.base.actions.filter(at__in=stamps, kind__in=_MOVES_A_DATE).values_list("at", "id")):
        others = Conflict.objects.filter(base=plan.base, recorded_to__in=settling).exclude(own)
        yield from (settling[at] for at in settling.keys() - set(others.values_list("recorded_to", flat=True)))


def _add_rules(plan: Plan) -> None:
    """Phrases that only it used, with their rules; and the glosses of wordings that only it had."""
    own = Statement.objects.filter(id__in=plan.statements).exclude(signature=None)
    others = Statement.objects.exclude(id__in=plan.statements)
    used = set(own.values_list("signature", flat=True))
    unshared = Signature.objects.filter(~Exists(others.filter(signature=OuterRef("pk"))), id__in=used)
    plan.signatures = set(unshared.values_list("id", flat=True))
    rules = list(Rule.objects.filter(signature__in=plan.signatures))

    glosses: dict[int, list[Rule]] = defaultdict(list)
    for gloss in Rule.objects.filter(signature__in=used - plan.signatures, kind=Rule.Kind.GLOSS):
        glosses[gloss.signature_id].append(gloss)
    for signature, its_glosses in glosses.items():
        sources = own.filter(signature=signature).select_related("subject", "object")
        wordings = {other_end(source, reversed) for source in sources for reversed in (False, True)}
        if its_glosses := [gloss for gloss in its_glosses if gloss.words in wordings]:
            ends = others.filter(signature=signature).values_list("subject__folded", "object__folded", "value")
            kept = {fold(words) for row in ends.distinct() for words in row if words}
            rules += (gloss for gloss in its_glosses if gloss.words not in kept)
    plan.rules = {rule.id for rule in rules}
    plan.actions.update(rule.action_id for rule in rules)
    plan.mentioned.update(rule.object_id for rule in rules if rule.object_id)


def _add_orphans(plan: Plan) -> None:
    others = Statement.objects.exclude(id__in=plan.statements)
    unshared = Alias.objects.filter(
        ~Exists(others.filter(subject=OuterRef("pk"))),
        ~Exists(others.filter(object=OuterRef("pk"))),
        ~Exists(Rule.objects.exclude(id__in=plan.rules).filter(object=OuterRef("pk"))),
        id__in=plan.mentioned,
    )
    plan.orphans = set(unshared.values_list("id", flat=True))
