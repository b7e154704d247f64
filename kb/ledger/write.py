"""The one write path: under the base's lock, append an action and recompute what it touches."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from kb.extensions import registered
from kb.ledger.bulk import collecting_seldom
from kb.ledger.changes import Changes
from kb.ledger.derivation.axioms import axioms_of, properties_of
from kb.ledger.recompute import recompute
from kb.ledger.rules import refresh_rules
from kb.ledger.standing import DOCUMENT_KINDS, refresh_document
from kb.models import Action, Alias, Base, Scope, Statement
from kb.models.spelled import planned_once, spelled_once
from kb.ontology.checks import refuse_contradictions
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of

# Run only once the lock is held: a moment read before it could already be in some reader's past.
_STAMP = """
    UPDATE kb_base SET head = greatest(clock_timestamp(), head + interval '1 microsecond') WHERE id = %s
    RETURNING head
"""
_DERIVING = ("transitive", "symmetric", "inverse_of", "sub_property_of", "chains")


@dataclass(frozen=True, slots=True)
class Actor:
    """A person, an agent such as the reader, or neither for a command run on the server."""

    user: User | None = None
    agent: str = ""
    # That of the token that the person came with.
    scope: Scope = Scope.FULL


class Write:
    def __init__(self, base: Base, actor: Actor, why: str) -> None:
        self.base, self.actor, self.why = base, actor, why
        self.ontology = ontology_of(base)
        self.changes = Changes()
        self.action: Action | None = None

    def log(self, kind: str, summary: str, **fields: Any) -> Action:
        assert self.action is None, "one write is one action"
        ((self.base.head,),) = planned_once(_STAMP, [self.base.id])
        self.action = Action.objects.create(
            base=self.base,
            kind=kind,
            summary=summary,
            at=self.base.head,
            user=self.actor.user,
            agent=self.actor.agent,
            why=self.why,
            **fields,
        )
        return self.action

    def touch(self, action: Action) -> None:
        """Marks all that the action names. The same serves when it is made, reverted or restored."""
        statements = Statement.objects.filter(base=self.base)
        self.changes.add_stored(statements.filter(action=action))
        if action.claims:
            self.changes.reread(statements.filter(claim__in=action.claims))
        if action.document_id and action.kind in DOCUMENT_KINDS:
            refresh_document(action.document_id)
            self.changes.add_stored(statements.filter(version__document_id=action.document_id))
        if action.aliases:
            self.changes.aliases.update(action.aliases)
            self.changes.regrouped.update(action.aliases)
            if documents := action.arguments.get("documents"):
                self.changes.add_stored(statements.filter(version__document_id__in=documents))
        if action.kind in ("bind", "imply", "gloss"):
            refresh_rules(action.rule.signature_id, self.ontology, self.changes)
        if action.kind == "declare":
            self._touch_ontology()

    def _touch_ontology(self) -> None:
        self.base.ontology_tag = uuid.uuid4()
        self.base.save(update_fields=["ontology_tag"])
        before, self.ontology = self.ontology, ontology_of(self.base)
        refuse_contradictions(self.ontology)
        statements = Statement.objects.filter(base=self.base)
        if properties := _changed_properties(before, self.ontology):
            self.changes.reread(statements.filter(property__in=properties))
        was, now = axioms_of(before), axioms_of(self.ontology)
        self.changes.derivations.update(key for step in was.steps ^ now.steps for key in properties_of(step))
        self.changes.derivations.update(now.properties.intersection(properties))
        classes = [
            key for key in before.classes | self.ontology.classes if before.lineage(key) != self.ontology.lineage(key)
        ]
        if classes:
            aliases = Alias.objects.filter(base=self.base, class_key__in=classes)
            self.changes.regrouped.update(aliases.values_list("id", flat=True))
            self.changes.add_stored(statements.filter(Q(subject__in=aliases) | Q(object__in=aliases)))


def _changed_properties(before: Ontology, after: Ontology) -> list[str]:
    """Rewording a property changes no fact, and an axiom that derives facts changes no asserted one."""

    def meaning(ontology: Ontology, key: str) -> dict[str, Any] | None:
        declared = ontology.properties.get(key)
        return declared.model_dump(exclude={"label", "description", "iri", *_DERIVING}) if declared else None

    return [key for key in before.properties | after.properties if meaning(before, key) != meaning(after, key)]


@spelled_once
def _locked(base_id: int) -> QuerySet[Base]:
    return Base.objects.select_for_update(no_key=True).filter(id=base_id)


def lock_base(base_id: int) -> Base:
    """Takes the base's lock until the transaction ends, and returns the base as it then is."""
    for base in _locked(base_id):
        return base
    raise Base.DoesNotExist


@contextmanager
def writing(base: Base, actor: Actor, why: str = "") -> Iterator[Write]:
    """Model calls and other slow work belong outside it."""
    with collecting_seldom(), transaction.atomic():
        write = Write(lock_base(base.id), actor, why)
        yield write
        if write.action:
            recompute(write.base, write.action.at, write.changes)
            for listener in registered("after_regrouping") if write.changes.regrouped else ():
                listener(write.base, write.changes.regrouped)
            for listener in registered("after_write"):
                listener(write.action)
    base.head, base.ontology_tag = write.base.head, write.base.ontology_tag
