"""Gathers what an action would affect. As in a preview, the real write is made, looked at and rolled back."""

from collections import defaultdict
from copy import copy
from datetime import datetime
from itertools import product
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from governance.gate import Hold, Impact, reason_to_hold
from kb.ask.answers import named_in_answers
from kb.ledger.actions import act, requests
from kb.ledger.derivation.axioms import axioms_of
from kb.ledger.write import Actor
from kb.models import Action, Base, Conflict, Evidence, Fact, Identity, Proof
from kb.ontology.store import ontology_of
from kb.periods import MICROSECOND


def act_unless_held(base: Base, actor: Actor, body: Any) -> Action | Hold:
    """The write that is judged is the one that is kept, so nothing can change the impact in between."""
    with transaction.atomic():
        action, impact = _attempt(base, actor, body)
        if hold := reason_to_hold(impact):
            transaction.set_rollback(True)
            return hold
    base.head = action.at
    return action


def _attempt(base: Base, actor: Actor, body: Any) -> tuple[Action, Impact]:
    """The base stays locked until the caller's transaction ends."""
    action = act(base := copy(base), actor, body)
    before = action.at - MICROSECOND
    facts, entities = _concerned(base, action, requests.parse_request(body))
    premises = list(facts.filter(property__in=axioms_of(ontology_of(base)).properties).values_list("id", flat=True))
    aliases = Identity.objects.as_of(before).filter(entity_id__in=entities).values_list("alias_id", flat=True)
    return action, Impact(
        two_values=_opens_a_conflict(base, action.at),
        derived=Proof.objects.as_of(before).filter(premises__overlap=premises).exists() if premises else False,
        answered=named_in_answers(base, aliases),
    )


def _concerned(base: Base, action: Action, request: requests.AnyRequest) -> tuple[QuerySet[Fact], set[int]]:
    """The facts and entities that the action is about, as they were before it."""
    facts = Fact.objects.as_of(action.at - MICROSECOND).filter(base=base)
    match request:
        case requests.MergeEntities():
            sides = {request.entity, request.into}
            return facts.filter(Q(subject_id__in=sides) | Q(object_id__in=sides)), sides
        case (
            requests.Confirm(fact=fact)
            | requests.Reject(fact=fact)
            | requests.Correct(fact=fact)
            | requests.Assert(replaces=int(fact))
        ):
            facts = facts.filter(id=fact)
        case _:
            facts = facts.filter(recorded_to=action.at, derived=False)
    asserted = Identity.objects.current().filter(alias_id__in=action.statements.values("subject_id"))
    return facts, {*facts.values_list("subject_id", flat=True), *asserted.values_list("entity_id", flat=True)}


def _opens_a_conflict(base: Base, at: datetime) -> bool:
    """A conflict is recorded anew whenever one of its facts is, so a new row may be an old dispute."""
    conflicts = Conflict.objects.filter(base=base)
    latest = conflicts.filter(recorded_from__lt=at).order_by("-id").values_list("id", flat=True).first()
    opened = list(conflicts.filter(id__gt=latest or 0).values_list("old_id", "new_id"))
    were = _disputed_forerunners({fact for pair in opened for fact in pair}, at) if opened else {}
    return not all(any(_were_rivals(*two) for two in product(were[old], were[new])) for old, new in opened)


def _disputed_forerunners(facts: set[int], at: datetime) -> dict[int, set[Fact]]:
    """For each fact, the disputed ones that its statements were evidence of until that moment."""
    before = at - MICROSECOND
    links = list(Evidence.objects.current().filter(fact_id__in=facts).values_list("fact_id", "statement_id"))
    earlier = Evidence.objects.as_of(before).filter(
        statement_id__in=[statement for _, statement in links],
        fact__in=Fact.objects.as_of(before).filter(disputed=True),
    )
    supported: dict[int, set[Fact]] = defaultdict(set)
    for link in earlier.select_related("fact"):
        supported[link.statement_id].add(link.fact)
    forerunners: dict[int, set[Fact]] = defaultdict(set)
    for fact, statement in links:
        forerunners[fact] |= supported[statement]
    return forerunners


def _were_rivals(one: Fact, other: Fact) -> bool:
    shared_object = one.object_id is not None and one.object_id == other.object_id
    return one != other and (one.subject_id == other.subject_id or shared_object)
