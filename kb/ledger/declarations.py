"""Changing the ontology is an action like any other."""

from collections import Counter
from typing import Any

from pydantic import Field

from kb.errors import Invalid
from kb.inputs import Input, Prose, parse
from kb.ledger.write import Actor, Write, writing
from kb.models import Action, Base, Definition
from kb.ontology.checks import refuse_unknown_references
from kb.ontology.schema import Class, Property

MAX_TERMS = 10_000


class Declaration(Input):
    """Each class and property replaces the one with its key, whole."""

    classes: list[Class] = Field([], max_length=MAX_TERMS)
    properties: list[Property] = Field([], max_length=MAX_TERMS)
    why: Prose = ""


def declare(base: Base, actor: Actor, body: Any) -> Action:
    declaration = parse(Declaration, body)
    with writing(base, actor, declaration.why) as write:
        return _append(write, declaration)


def _append(write: Write, declaration: Declaration) -> Action:
    terms: list[Class | Property] = [*declaration.classes, *declaration.properties]
    for (_, key), times in Counter((type(term), term.key) for term in terms).most_common(1):
        if times > 1:
            raise Invalid(f"{key!r} is declared twice")
    keys = ", ".join(term.key for term in terms)
    counts = f"{len(declaration.classes)} classes and {len(declaration.properties)} properties"
    action = write.log("declare", f"Declared {keys if 0 < len(terms) <= 3 else counts}")
    Definition.objects.bulk_create(
        Definition(
            base=write.base,
            action=action,
            kind=Definition.Kind.CLASS if isinstance(term, Class) else Definition.Kind.PROPERTY,
            key=term.key,
            body=term.model_dump(mode="json", exclude_defaults=True),
        )
        for term in terms
    )
    write.touch(action)
    refuse_unknown_references(write.ontology, terms)
    return action
