"""Erases the actions that were about a document, and its words from those that stay. It runs last."""

from django.db.models import Exists, Model, OuterRef, Q

from kb.ledger.purges import PURGED
from kb.models import Action, Fact, Offer, ProposedRule, Signature
from kb.purge.erasure import Erasure, update
from kb.purge.plan import with_reverts
from kb.purge.words import BLANK
from kb.review.registry import queues

# Their summaries hold a surviving document's own name, or the ontology's.
_OF_OTHER_SOURCES = ("add_document", "read_document", "delete_document", "redate_document", "declare")
# Their cards open with an example, which may have been any document's.
_SHOWN_BY_EXAMPLE = (Signature, ProposedRule, Offer)


def erase(erasure: Erasure) -> None:
    _forget_claims(erasure)
    erased, blanked = _follow_answers(erasure)
    _erase_rulings(erasure, erased)
    _delete(erasure, erased)
    _scrub(erasure, blanked - erased)


def _item_models(erasure: Erasure) -> dict[str, type[Model]]:
    return {name: queue.waiting(erasure.base).model for name, queue in queues().items()}


def _forget_claims(erasure: Erasure) -> None:
    """A claim's key is a hash of its words."""
    plan, changed, emptied = erasure.plan, [], set()
    for action in plan.base.actions.filter(claims__overlap=list(plan.claims)).exclude(id__in=plan.actions):
        for side in action.arguments.keys() & {"old", "new"}:
            action.arguments[side] = [claim for claim in action.arguments[side] if claim not in plan.claims]
        claims = [claim for claim in action.claims or () if claim not in plan.claims]
        changed.append({"id": action.id, "claims": claims or None, "arguments": action.arguments})
        if not claims:
            emptied.add(action.id)
        erasure.tainted.add(action.id)
    update(Action, changed)
    # These are assertions from other documents, in place of a fact that is gone.
    told = Action.objects.filter(id__in=with_reverts(emptied)).values_list("id", "summary")
    update(Action, [{"id": action, "summary": summary.partition(" in place of ")[0]} for action, summary in told])


def _follow_answers(erasure: Erasure) -> tuple[set[int], set[int]]:
    """Notes and batches copy a review card's words. Returns all the actions that go, and those that lose a summary."""
    base, erased, blanked = erasure.base, set(erasure.plan.actions), set[int]()
    on_erased = on_examples = Q(pk__in=[])
    for name, model in _item_models(erasure).items():
        on_erased |= Q(queue=name, item__in=erasure.lost_facts if model is Fact else erasure.gone[model])
        if model in _SHOWN_BY_EXAMPLE:
            on_examples |= Q(queue=name)
    since = base.rulings.filter(on_examples, action__gt=min(erased), action__kind__in=("note", "batch"))
    blanked.update(since.values_list("action", flat=True))
    for action, kind in base.rulings.filter(on_erased).values_list("action", "action__kind"):
        (erased if kind == "note" else blanked if kind == "batch" else erasure.tainted).add(action)
    batches = base.actions.filter(kind="batch").order_by("id").values_list("id", "arguments__parts", "ruling")
    for batch, parts, ruling in batches.iterator():
        if erased.issuperset(parts):
            erased.add(batch)
        elif any(part in erased or part in erasure.tainted or part in blanked for part in parts):
            (blanked if ruling else erasure.tainted).add(batch)
    return with_reverts(erased), with_reverts(blanked)


def _erase_rulings(erasure: Erasure, erased: set[int]) -> None:
    """An action can outlive the item that it answered. Reverting it then has nothing to reopen."""
    void = Q(action__in=erased)
    for name, model in _item_models(erasure).items():
        void |= Q(~Exists(model._default_manager.filter(pk=OuterRef("item"))), queue=name, item__in=erasure.gone[model])
    erasure.delete(erasure.base.rulings.filter(void))


def _delete(erasure: Erasure, erased: set[int]) -> None:
    """A change is traced to its cause by its stamp, so an action whose stamp a fact still bears leaves a blank."""
    stamps = dict(Action.objects.filter(id__in=erased).values_list("at", "id"))
    facts, borne = Fact.objects.filter(base=erasure.base), set[int]()
    for end in ("recorded_from", "recorded_to"):
        borne.update(map(stamps.__getitem__, facts.filter(**{f"{end}__in": stamps}).values_list(end, flat=True)))
    nothing = dict.fromkeys(("user", "document", "claims", "aliases", "reverts"))
    Action.objects.filter(id__in=borne).update(
        kind=PURGED, summary=BLANK, why="", agent="", arguments={}, active=True, **nothing
    )
    erasure.delete(Action.objects.filter(id__in=erased - borne))


def _scrub(erasure: Erasure, blanked: set[int]) -> None:
    tainted, words, changed = with_reverts(erasure.tainted) | blanked, erasure.words, []
    actions = erasure.base.actions.filter(~Q(kind__in=_OF_OTHER_SOURCES) | ~Q(why="")).exclude(at=erasure.at)
    for action, kind, *was in actions.values_list("id", "kind", "summary", "why").iterator():
        summary, why = was
        if action in blanked:
            summary = f"{summary.partition(': ')[0]}: {BLANK}" if kind == "revert" else BLANK
        elif kind not in _OF_OTHER_SOURCES:
            summary = words.redact(summary)
        why = "" if action in tainted else why and words.redact(why)
        if [summary, why] != was:
            changed.append({"id": action, "summary": summary, "why": why})
    update(Action, changed)
