"""Actions that give statements of one shape a property: bindings, implications and their glosses."""

from typing import Any

from kb.errors import Changed, Forbidden, Invalid, NotFound
from kb.ledger.actions import requests
from kb.ledger.statements import alias_for
from kb.ledger.write import Write
from kb.models import Rule, Signature
from kb.names import fold
from kb.ontology.schema import Property
from kb.values import canonical


def bind(write: Write, request: requests.Bind) -> None:
    signature = _signature(write, request.signature, request.reversed)
    if write.actor.agent:
        bindings = signature.rules.filter(kind=Rule.Kind.BINDING)
        if bindings.filter(stands=True, action__agent="").exists():
            raise Changed("A person has bound that signature, and that is final.")
        if bindings.filter(action__active=False, property=request.property or "", reversed=request.reversed).exists():
            raise Changed("That binding was reverted, and only a person can make it again.")
    meaning = "no property"
    if request.property:
        declared = _declared(write, request.property)
        _check_other_end(signature, declared)
        meaning = declared.title + (", reversed" if request.reversed else "")
    _add(write, f"Bound {signature} to {meaning}", request, signature, Rule.Kind.BINDING, request.property or "")


def imply(write: Write, request: requests.Imply) -> None:
    if write.actor.agent:
        raise Forbidden("Only a person approves an implication.")
    signature, declared = _signature(write, request.signature, request.reversed), _declared(write, request.property)
    target, named = _target(write, declared, request)
    if not (target or request.reads):
        _check_other_end(signature, declared)
    same = {
        "property": declared.key,
        "reversed": request.reversed,
        "reads": request.reads,
        "object_id": None,
        "value": "",
    }
    if signature.rules.filter(kind=Rule.Kind.IMPLICATION, stands=True, **same | target).exists():
        raise Changed("That implication is already in force.")
    summary = f"{signature} implies {declared.title} {named}".strip()
    _add(write, summary, request, signature, Rule.Kind.IMPLICATION, declared.key, reads=request.reads, **target)


def gloss(write: Write, request: requests.Gloss) -> None:
    rule = Rule.objects.filter(signature__base=write.base, id=request.implication, reads=True).first()
    if rule is None:
        raise NotFound(f"This base has no implication {request.implication} that reads its target.")
    if not rule.stands:
        raise Changed("That implication has been reverted.")
    declared = _declared(write, rule.property)
    target, named = _target(write, declared, request)
    Rule.objects.create(
        action=write.log("gloss", f"Read “{request.words}” as {named or 'nothing'} for “{declared.title}”"),
        signature=rule.signature,
        kind=Rule.Kind.GLOSS,
        property=rule.property,
        reversed=rule.reversed,
        implication=rule,
        words=fold(request.words),
        **target,
    )


def _add(
    write: Write,
    summary: str,
    request: requests.Bind | requests.Imply,
    signature: Signature,
    kind: str,
    key: str,
    **more: Any,
) -> None:
    action = write.log(request.kind, summary)
    Rule.objects.create(action=action, signature=signature, kind=kind, property=key, reversed=request.reversed, **more)


def _signature(write: Write, signature_id: int, reversed: bool) -> Signature:
    signature = write.base.signatures.filter(id=signature_id).first()
    if signature is None:
        raise NotFound(f"This base has no signature {signature_id}.")
    if reversed and not signature.object_class:
        raise Invalid("its statements end in a value, which cannot be a subject", "reversed")
    return signature


def _declared(write: Write, key: str) -> Property:
    if key not in write.ontology.properties:
        raise Invalid(f"the property {key!r} is not declared", "property")
    return write.ontology.properties[key]


def _check_other_end(signature: Signature, declared: Property) -> None:
    """An entity's name can serve as text, but no other value."""
    if signature.object_class and declared.datatype not in (None, "text"):
        raise Invalid(f"{declared.key} takes a {declared.datatype}, and these statements end in an entity", "property")
    if not (signature.object_class or declared.datatype):
        raise Invalid(f"{declared.key} takes an entity, and these statements end in a value", "property")


def _target(write: Write, declared: Property, request: requests.FixedTarget) -> tuple[dict[str, Any], str]:
    """The rule's columns for a fixed target, and its wording."""
    if request.object is None and request.value is None:
        return {}, ""
    if bool(declared.datatype) == bool(request.object):
        raise Invalid(f"{declared.key} takes {'a value' if declared.datatype else 'an object'}")
    if request.object:
        if request.object.class_key not in write.ontology.classes:
            raise Invalid(f"the class {request.object.class_key!r} is not declared", "object.class")
        return {"object_id": alias_for(write.base.id, request.object)}, request.object.name
    try:
        value = canonical(request.value or "", declared.datatype)
    except ValueError as error:
        raise Invalid(str(error), "value") from None
    return {"value": value}, value
