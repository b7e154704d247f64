"""Changes of the ontology that a person can accept, dismiss or take back in one step. Nothing here acts unasked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from django.db.models import Q, QuerySet

from kb.alignment.phrases import Draft, draft_properties
from kb.alignment.uniqueness import Survey, one_valued
from kb.errors import Changed
from kb.inputs import Input, Key
from kb.ledger.actions import act
from kb.ledger.declarations import declare
from kb.ledger.write import Actor, writing
from kb.models import Action, Base, Definition, SuggestionAnswer
from kb.ontology.store import ontology_of


class Suggestion(Input):
    kind: Literal["new_property", "functional", "inverse_functional"]
    property: Key


class Answer(Suggestion):
    answer: Literal["accept", "dismiss", "revert"]


def answers_of(base: Base) -> QuerySet[SuggestionAnswer]:
    """An acceptance that was reverted from the log is no answer."""
    return base.suggestion_answers.filter(Q(declaration=None) | Q(declaration__active=True))


def new_properties(base: Base) -> list[Draft]:
    dismissed = [key for kind, key in _dismissed(base) if kind == "new_property"]
    return draft_properties(base, ontology_of(base), dismissed)


def uniqueness(base: Base, key: str | None = None) -> list[Survey]:
    """Those that would close most timelines come first."""
    ontology, dismissed = ontology_of(base), _dismissed(base)
    surveys = one_valued(base, ontology, [each for each in ontology.properties if key in (None, each)])
    offered = [survey for survey in surveys if (survey.axiom, survey.property) not in dismissed]
    return sorted(offered, key=lambda survey: -survey.closing)


def declaration_for(base: Base, suggestion: Suggestion) -> dict[str, Any]:
    """What accepting an axiom declares."""
    if not any(survey.axiom == suggestion.kind for survey in uniqueness(base, suggestion.property)):
        raise Changed("That suggestion is not on offer.")
    return _with_axiom(base, suggestion, True)


def answer_suggestion(base: Base, actor: Actor, answer: Answer, why: str = "") -> Action | None:
    """Returns the action that changed the ontology, if any did."""
    named: dict[str, Any] = {"kind": answer.kind, "property": answer.property}
    with _locked(base, actor) as current:
        if answer.answer == "revert":
            return _take_back(current, actor, answer, answers_of(current).filter(**named).first())
        accept = answer.answer == "accept"
        declaration, bindings = None, []
        if answer.kind == "new_property":
            draft = _draft(current, answer.property)
            if accept:
                declaration = declare(current, actor, {"properties": [draft.declared.model_dump()], "why": why})
                binding = {"kind": "bind", "property": answer.property}
                bindings = [act(current, actor, binding | {"signature": each.id}).id for each in draft.signatures]
        else:
            body = declaration_for(current, answer)
            declaration = declare(current, actor, body | {"why": why}) if accept else None
        current.suggestion_answers.update_or_create(
            defaults={"declaration": declaration, "bindings": bindings}, **named
        )
        return declaration


@contextmanager
def _locked(base: Base, actor: Actor) -> Iterator[Base]:
    """A declaration replaces a property whole, so nobody may edit it between reading and writing."""
    with writing(base, actor) as write:
        yield write.base


def _dismissed(base: Base) -> set[tuple[str, str]]:
    return set(base.suggestion_answers.filter(declaration=None).values_list("kind", "property"))


def _draft(base: Base, key: str) -> Draft:
    for draft in new_properties(base):
        if draft.declared.key == key:
            return draft
    raise Changed("That suggestion is not on offer.")


def _with_axiom(base: Base, suggestion: Suggestion, holds: bool) -> dict[str, Any]:
    return {"properties": [ontology_of(base).properties[suggestion.property].model_dump() | {suggestion.kind: holds}]}


def _take_back(base: Base, actor: Actor, suggestion: Suggestion, given: SuggestionAnswer | None) -> Action | None:
    if given is None:
        raise Changed("That suggestion has no answer to revert.")
    given.delete()
    if given.declaration_id is None:
        return None
    definitions = Definition.objects.filter(base=base, kind=Definition.Kind.PROPERTY, key=suggestion.property)
    # Later declarations repeat the whole property, so reverting the first alone would change nothing.
    if definitions.filter(action__active=True, action__gt=given.declaration_id).exists():
        if suggestion.kind == "new_property":
            raise Changed("That property has been changed since. Revert those changes first.")
        return declare(base, actor, _with_axiom(base, suggestion, False))
    for binding in base.actions.filter(id__in=given.bindings, active=True):
        act(base, actor, {"kind": "revert", "action": binding.id})
    return act(base, actor, {"kind": "revert", "action": given.declaration_id})
