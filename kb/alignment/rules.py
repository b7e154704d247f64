"""Implications: those in force, and those that wait for a person."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from kb.alignment.signatures import bindings_of, statements_of
from kb.errors import Changed, NotFound
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.models import Action, Base, ProposedRule, Rule
from kb.ontology.store import ontology_of


def implications_of(base: Base) -> QuerySet[Rule]:
    rules = Rule.objects.filter(signature__base=base, kind=Rule.Kind.IMPLICATION, stands=True)
    return rules.select_related("signature", "object", "action__user")


def implication(base: Base, rule_id: int) -> Rule:
    rule = implications_of(base).filter(id=rule_id).first()
    if rule is None:
        raise NotFound(f"This base has no implication {rule_id} in force.")
    return rule


def glosses_of(rule: Rule) -> QuerySet[Rule]:
    return rule.glosses.filter(stands=True).select_related("object", "action__user")


def open_proposals(base: Base) -> QuerySet[ProposedRule]:
    """Unanswered, and still able to add a fact."""
    same = {"signature": OuterRef("signature"), "property": OuterRef("property"), "reversed": OuterRef("reversed")}
    return ProposedRule.objects.filter(
        Exists(statements_of(base).filter(signature=OuterRef("signature"))),
        ~Exists(bindings_of(base).filter(**same)),
        ~Exists(implications_of(base).filter(**same)),
        signature__base=base,
        approval=None,
        declined=False,
        property__in=ontology_of(base).properties,
    ).select_related("signature")


def answer_proposal(base: Base, actor: Actor, proposal_id: int, *, approve: bool, why: str = "") -> Action | None:
    with transaction.atomic():
        proposals = ProposedRule.objects.select_for_update(of=["self"])
        proposal = proposals.filter(signature__base=base, id=proposal_id).first()
        if proposal is None:
            raise NotFound(f"This base has no proposed rule {proposal_id}.")
        if proposal.approval_id or proposal.declined:
            raise Changed("That proposed rule has been answered.")
        if approve:
            rule = {name: getattr(proposal, name) for name in ("property", "reversed", "reads")}
            proposal.approval = act(
                base, actor, {"kind": "imply", "signature": proposal.signature_id, "why": why, **rule}
            )
        proposal.declined = not approve
        proposal.save()
    return proposal.approval
