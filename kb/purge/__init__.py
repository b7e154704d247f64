"""Erases a document and every copy of its words. It is the one exception to the ledger's being append-only."""

from django.db import transaction

from kb.extensions import registered
from kb.ledger.purges import PURGE, keep_copies_out
from kb.ledger.sql import rows
from kb.ledger.write import Actor, writing
from kb.models import Action, Base, SearchIndex, Statement, Version
from kb.purge import copies, files, history, inputs, log, names, proofs
from kb.purge.erasure import Erasure
from kb.purge.plan import Plan, plan_for

__all__ = ["Erasure", "purge"]

_SETTINGS = "SELECT set_config('factledger.purging', %s, true)"


@transaction.atomic
def purge(base: Base, actor: Actor, document_id: int) -> Action:
    """All or nothing. Its files go once that has committed."""
    plan, action = _withdraw(base, actor, document_id)
    erasure = Erasure(base, plan, action.at)
    keep_copies_out(base)
    # Before any row is locked: the indexer holds this while it refers to facts and versions.
    SearchIndex.objects.select_for_update().get_or_create(base=base)
    rows(_SETTINGS, ["on"])
    history.rewrite(erasure)
    proofs.trim(erasure)
    names.erase(erasure)
    files.set_aside(erasure)
    inputs.erase(erasure)
    copies.erase(erasure)
    for purger in registered("purgers"):
        purger(erasure)
    log.erase(erasure)
    rows(_SETTINGS, ["off"])
    Base.objects.filter(id=base.id).update(purged_at=action.at)
    base.purged_at = action.at
    return action


def _withdraw(base: Base, actor: Actor, document_id: int) -> tuple[Plan, Action]:
    """An ordinary write, after which today's answers are right and only the past is left to erase."""
    with writing(base, actor) as write:
        plan = plan_for(write.base, document_id)
        action = write.log(PURGE, "Purged a document")
        Action.objects.filter(id__in=plan.actions).update(active=False)
        Version.objects.filter(id__in=plan.versions).update(counts=False)
        statements = Statement.objects.filter(base=base)
        write.changes.add_stored(statements.filter(id__in=plan.statements))
        write.changes.add_stored(statements.filter(claim__in=plan.released))
    return plan, action
