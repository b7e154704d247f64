"""The due list. It follows the log from a bookmark, so keeping it costs a write nothing and a run what changed."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from errata.models import Account, Bookmark
from kb.agents import MOST_FAILURES
from kb.models import Action, Base, Definition, Document, Rule, Statement

_ON_DOCUMENTS = ("add_document", "read_document")
_ON_RULES = ("bind", "imply", "gloss")
_ACTIONS_AT_ONCE = 2000
# Only an import has both ready statements and a file.
_IMPORTED = Q(current__ready=True) & ~Q(current__original="")


def due_accounts(base: Base) -> QuerySet[Account]:
    return Account.objects.filter(base=base, due=True, failures__lt=MOST_FAILURES)


def given_up(base: Base) -> QuerySet[Account]:
    return Account.objects.filter(base=base, due=True, failures__gte=MOST_FAILURES, document__current__counts=True)


def is_behind(base: Base) -> bool:
    return _since(base, _bookmark(base)).filter(kind__in=(*_ON_DOCUMENTS, *_ON_RULES, "revert")).exists()


def catch_up(base: Base) -> None:
    """Makes due every document to which an action since the bookmark may have given a fact."""
    seen = _bookmark(base)
    while actions := list(_since(base, seen).only("kind", "document", "claims", "reverts")[:_ACTIONS_AT_ONCE]):
        documents = Document.objects.filter(id__in=_documents_of(base, actions)).exclude(_IMPORTED)
        accounts = (Account(base=base, document_id=found) for found in documents.values_list("id", flat=True))
        Account.objects.bulk_create(
            accounts, 2000, update_conflicts=True, unique_fields=["document"], update_fields=["due", "failures"]
        )
        seen = actions[-1].id
        Bookmark.objects.bulk_create(
            [Bookmark(base=base, seen=seen)], update_conflicts=True, unique_fields=["base"], update_fields=["seen"]
        )


def _bookmark(base: Base) -> int:
    return Bookmark.objects.filter(base=base).values_list("seen", flat=True).first() or 0


def _since(base: Base, seen: int) -> QuerySet[Action]:
    # A base's lock orders its writes, so no smaller id can commit later.
    return Action.objects.filter(base=base, id__gt=seen).order_by("id")


def _documents_of(base: Base, actions: Sequence[Action]) -> set[int]:
    """A revert may bring back whatever its original names."""
    reverted = [_original(action) for action in actions if action.reverts_id]
    named = [action for action in actions if action.kind in (*_ON_DOCUMENTS, *_ON_RULES)] + reverted
    found = {action.document_id for action in named if action.document_id}
    conditions = []
    if claims := [claim for action in reverted for claim in action.claims or ()]:
        conditions.append(Q(claim__in=claims))
    if on_rules := [action for action in named if action.kind in _ON_RULES]:
        made = Q(action__in=[action for action in on_rules if action not in reverted])
        siblings = Q(signature__in=Rule.objects.filter(action__in=reverted).values("signature"))
        conditions.append(Q(rule__in=Rule.objects.filter(made | siblings, stands=True)))
    if declared := [action for action in reverted if action.kind == "declare"]:
        conditions.append(Q(property__in=Definition.objects.filter(action__in=declared).values("key")))
    for condition in conditions:
        statements = Statement.objects.filter(condition, base=base, version__isnull=False)
        found.update(statements.values_list("version__document_id", flat=True).distinct())
    return found


def _original(action: Action) -> Action:
    while action.reverts:
        action = action.reverts
    return action
