"""What is remembered in chat or by an agent waits here until a person nods."""

import re
from collections.abc import Sequence
from typing import Annotated

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import Field

from kb.access import require_role, require_scope
from kb.errors import Invalid, NotFound
from kb.inputs import Input, Prose
from kb.ledger.actions import act
from kb.ledger.drafts import MentionDraft, StatementDraft
from kb.ledger.queries import moment
from kb.ledger.statements import check_statement
from kb.ledger.write import Actor
from kb.llm.client import Model
from kb.llm.usage import require_budget
from kb.models import Action, Base, Identity, Pending, Role, Scope
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.periods import UNKNOWN, period

MAX_TEXT = 1000
# So that an agent in a loop cannot bury the people who review.
MOST_WAITING = 1000
_LONGEST_NAME_WORDS = 6


class Memory(Input):
    text: Annotated[Prose, Field(max_length=MAX_TEXT, pattern=r"\S")] = Field(
        description="One or a few plain sentences, with full names and any dates. They become the fact's quote."
    )


def waiting(base: Base) -> QuerySet[Pending]:
    return base.pending.filter(Q(nod=None) | Q(nod__active=False), declined_by=None)


def remember(base: Base, actor: Actor, memory: Memory, via: str) -> list[Pending]:
    """Has the model read the text. What is already waiting is returned, not added again."""
    assert actor.user
    require_role(actor.user, base, Role.EDITOR)
    require_scope(actor.scope, Scope.AGENT)
    if waiting(base).count() >= MOST_WAITING:
        raise Invalid(f"{MOST_WAITING:,} facts already wait for a person. Have those reviewed first.")
    ontology = ontology_of(base)
    drafts = _read(base, ontology, memory.text.strip())
    if not drafts:
        raise Invalid(
            "It states no fact that fits this base's properties, so nothing was kept. "
            "Use full names and a plain sentence, or add it as a document."
        )
    return [keep(base, actor, draft, ontology, via) for draft in drafts]


def keep(base: Base, actor: Actor, draft: StatementDraft, ontology: Ontology, via: str) -> Pending:
    assert actor.user
    statement = draft.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return waiting(base).filter(statement=statement).first() or base.pending.create(
        user=actor.user, via=via, statement=statement, sentence=_sentence(draft, ontology)
    )


def _read(base: Base, ontology: Ontology, text: str) -> list[StatementDraft]:
    # The reader is slow to import, and most web processes never need it.
    from kb.documents.chunks import Chunk
    from kb.reading.pipeline import read_chunk
    from kb.reading.results import Context

    require_budget(base)
    today = period(timezone.now().date().isoformat())
    context = Context("note", today, names=_known_names(base, text), order=base.date_order)  # type: ignore[arg-type]
    found = read_chunk(Model(base), ontology, Chunk(0, text), context).statements
    # The person who nods vouches for it, so the reader's confidence is left behind.
    kept = set(StatementDraft.model_fields) - {"confidence", "phrase"}
    drafts = (StatementDraft(**{field: getattr(one, field) for field in kept}) for one in found if one.property)
    return [draft for draft in drafts if _fits(draft, ontology)]


def _fits(draft: StatementDraft, ontology: Ontology) -> bool:
    try:
        check_statement(draft, ontology, "statement")
    except Invalid:
        return False
    return True


def _known_names(base: Base, text: str) -> Sequence[MentionDraft]:
    """The base's entities that the text names, so that the reader gives them the classes that they have."""
    words = [found.span() for found in re.finditer(r"\w+", text)]
    spans = {
        fold(text[start:end])
        for first, (start, _) in enumerate(words)
        for _, end in words[first : first + _LONGEST_NAME_WORDS]
    }
    known = Identity.objects.as_of(moment(base)).filter(base=base, folded__in=spans, own_name=True)
    rows = known.order_by("name", "class_key").values_list("name", "class_key").distinct()
    return [MentionDraft.model_validate({"name": name, "class": key}) for name, key in rows if name in text]


def wording(draft: StatementDraft, ontology: Ontology) -> tuple[str, str]:
    """Its verb and its other end. Its property may have been withdrawn since."""
    declared = ontology.properties.get(draft.property or "")
    target = draft.object.name if draft.object else f"{draft.value} {draft.unit or ''}".strip()
    return declared.title if declared else draft.property or "", target


def _sentence(draft: StatementDraft, ontology: Ontology) -> str:
    start = draft.valid_from and f"from {draft.valid_from}"
    end = "ended" if draft.valid_to == UNKNOWN else draft.valid_to and f"until {draft.valid_to}"
    claim = " · ".join((draft.subject.name, *wording(draft, ontology)))
    return ", ".join(filter(None, (claim, start, end)))


@transaction.atomic
def nod(base: Base, actor: Actor, pending_id: int, why: str = "") -> Action:
    pending = _to_answer(base, actor, pending_id)
    pending.nod = act(base, actor, {"kind": "assert", "statement": pending.statement, "why": why})
    pending.save(update_fields=["nod"])
    return pending.nod


@transaction.atomic
def decline(base: Base, actor: Actor, pending_id: int, why: str = "") -> None:
    base.pending.filter(id=_to_answer(base, actor, pending_id).id).update(declined_by=actor.user, why=why)


def _to_answer(base: Base, actor: Actor, pending_id: int) -> Pending:
    require_scope(actor.scope, Scope.FULL)
    # The ledger's lock, which a revert of an earlier nod takes too.
    Base.objects.select_for_update(no_key=True).get(id=base.id)
    pending = waiting(base).filter(id=pending_id).first()
    if pending is None:
        raise NotFound(f"No fact {pending_id} waits in this base. Somebody may have answered it.")
    return pending
