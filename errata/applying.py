"""Turns a verdict into the ledger's action, for the agent and for a person alike."""

from typing import Any

from errata.flags import fact_of
from errata.models import Kind, Outcome, Verdict
from governance.answers import answering, take_back
from kb.errors import Changed
from kb.inputs import MAX_QUOTE
from kb.ledger.actions import act
from kb.ledger.drafts import ReadStatement
from kb.ledger.write import Actor
from kb.models import Base, Identity


def body_for(verdict: Verdict, fact: int | None) -> dict[str, Any]:
    """`fact` is the one that its claims now support. Only this document's claims of it are retracted."""
    if verdict.kind == Kind.RETRACT:
        return {"kind": "reject", "fact": fact, "document": verdict.document_id}
    body = {
        "kind": "assert",
        "statement": ReadStatement.model_validate(verdict.statement),
        "document": verdict.document_id,
    }
    return body | ({"replaces": fact, "replaces_in": verdict.document_id} if fact else {})


def present_body(verdict: Verdict, *, overrules_people: bool) -> dict[str, Any]:
    """Call it under the base's lock. Raises Changed when what the verdict names is no longer there."""
    fact, is_decided = fact_of(verdict.base_id, verdict.claims) if verdict.claims else (None, False)
    if verdict.claims and (not fact or (is_decided and not overrules_people)):
        raise Changed("That fact has been retracted or decided since it was reviewed.")
    named = Identity.objects.current().filter(alias_id__in=verdict.aliases).values_list("alias_id", flat=True)
    if verdict.statement and set(named) != set(verdict.aliases):
        raise Changed("An entity that it names is no longer in the base.")
    return body_for(verdict, fact) | {"why": verdict.reason[:MAX_QUOTE]}


def answer(base: Base, actor: Actor, verdict_id: int, word: str, why: str | None = None) -> Verdict:
    """`word` is apply, reject or revert. Raises NotFound unless the verdict is open to that answer."""
    if word == "revert":
        return take_back(Verdict.objects.all(), base, actor, verdict_id, why)
    held = Verdict.objects.filter(outcome=Outcome.HELD)
    with answering(held, base, actor, verdict_id, agrees=word == "apply") as verdict:
        if word == "apply":
            body = present_body(verdict, overrules_people=True)
            verdict.action = act(base, actor, body | ({"why": why} if why else {}))
    return verdict
