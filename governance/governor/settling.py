"""Turns a verdict into a decision: applied by the people's own path, proposed, held or discarded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _

from governance.answers import locked
from governance.gate import Hold
from governance.gate.impact import act_unless_held
from governance.governor import checks
from governance.governor.backlog import mark_seen, supersede
from governance.governor.items import Item, Verdict
from governance.governor.loading import present_forms
from governance.governor.precedents import Precedent, precedents
from governance.models import Decision, Topic
from kb.errors import Changed, Invalid
from kb.ledger.actions import act
from kb.ledger.purges import was_purged_meanwhile
from kb.ledger.write import Actor
from kb.models import Action, Base
from kb.switches import GOVERNOR, is_on

Outcome = Decision.Outcome


class Asking(NamedTuple):
    """How one verdict was come by."""

    model: str
    shown: Sequence[Precedent]
    prompt_tokens: int | None
    completion_tokens: int | None


def settle(base: Base, asked: Item, verdict: Verdict, asking: Asking) -> None:
    """Under the base's lock, so that nothing changes between the checks and the action."""
    with locked(base):
        # Even a discarded decision would store the words that were erased.
        if was_purged_meanwhile(base):
            return
        item = _unchanged(base, asked)
        if verdict.kind == "close_old" and not verdict.date:
            verdict = replace(verdict, date=asked.facts[-1].view["opening"] or "")
        decision = decision_on(base, item or asked, verdict, asking)
        if item is None:
            decision.outcome, decision.row = Outcome.DISCARDED, None
            decision.obstacle = _("The item changed while the model was being asked.")
        else:
            _decide(base, item, verdict, decision)
            supersede(base, item)
            mark_seen(base, [item])
        decision.save()


def _unchanged(base: Base, asked: Item) -> Item | None:
    forms = present_forms(base, asked.topic, asked.row)
    return next((item for item in forms if item.fingerprint == asked.fingerprint), None)


def _decide(base: Base, item: Item, verdict: Verdict, decision: Decision) -> None:
    # Precedents are read again: a person may have set one while the model was being asked.
    decision.obstacle = checks.obstacle(base, item, verdict, precedents(base, item.topic))
    if not is_on(base, GOVERNOR):
        decision.obstacle = decision.obstacle or _("The governor was switched off while the model was being asked.")
    if verdict.quote and not checks.is_in_current_version(item, verdict.quote):
        decision.quote = ""
    if decision.obstacle:
        return
    try:
        done = _apply(base, item, verdict)
    except (Invalid, Changed) as refusal:
        decision.obstacle = _("It could not be applied: %(cause)s") % {"cause": refusal}
        return
    if isinstance(done, Hold):
        decision.outcome, decision.obstacle = Outcome.HELD, str(done)
    else:
        decision.outcome, decision.action, decision.own_action = Outcome.APPLIED, done, done


@transaction.atomic
def _apply(base: Base, item: Item, verdict: Verdict) -> Action | Hold:
    body = item.body(verdict.kind, verdict.date, verdict.quote) | {"why": verdict.reason}
    if verdict.kind == "merge":
        return act_unless_held(base, Actor(agent=GOVERNOR), body)
    action = act(base, Actor(agent=GOVERNOR), body)
    # Otherwise it could move the same dates back and forth for ever.
    if item.topic == Topic.CONFLICTS and _still_conflict(base, item):
        raise Invalid(_("the two facts would still conflict."))
    return action


def _still_conflict(base: Base, item: Item) -> bool:
    forms = present_forms(base, item.topic, item.row)
    return any(all(side.claims & item.claims for side in form.facts) for form in forms)


def decision_on(base: Base, item: Item, verdict: Verdict, asking: Asking) -> Decision:
    return Decision(
        base=base,
        queue=item.topic,
        fingerprint=item.fingerprint,
        row=item.row,
        seen_at=item.seen_at,
        summary=item.summary,
        sides=_sides(item),
        kind=verdict.kind,
        date=verdict.date,
        quote=verdict.quote,
        confidence=verdict.confidence,
        score=verdict.score,
        reason=verdict.reason,
        outcome=Outcome.PROPOSED,
        precedents=[precedent.action for precedent in asking.shown],
        model=asking.model,
        prompt_tokens=asking.prompt_tokens,
        completion_tokens=asking.completion_tokens,
        documents=sorted({quote["document"]["id"] for side in item.evidence for quote in side if quote["document"]}),
        claims=sorted(item.claims),
        aliases=sorted(item.aliases),
    )


def _sides(item: Item) -> list[dict[str, Any]]:
    claims: list[dict[str, Any]]
    if item.pair:
        sides = (item.pair["entity"], item.pair["into"])
        claims = [{"subject": side["name"], "verb": side["class_key"], "entity": side["id"]} for side in sides]
    else:
        claims = [
            {"subject": fact.subject, "verb": fact.declared.title, "target": fact.target}
            | {"valid_from": fact.view["valid_from"] or "", "valid_to": fact.view["valid_to"] or ""}
            for fact in item.facts
        ]
    return [{"claim": claim, "evidence": evidence} for claim, evidence in zip(claims, item.evidence, strict=True)]
