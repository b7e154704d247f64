"""Answering items: once each, exactly as they were shown, and so that one revert takes it all back."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from kb.access import require_role
from kb.errors import Changed, Invalid, NotFound, Refused
from kb.extensions import registered
from kb.inputs import DateText, Prose
from kb.ledger.actions.batches import log_batch
from kb.ledger.write import Actor, writing
from kb.models import Action, Base, Role, Ruling
from kb.review.cards import Answer, Card, Field
from kb.review.queue import Queue, ids_in
from kb.review.sentences import gist

MOST_AT_ONCE = 200
_SHAPES: dict[str, TypeAdapter[Any]] = {
    "date": TypeAdapter(DateText),
    "text": TypeAdapter(Prose),
    "one": TypeAdapter(str),
    "several": TypeAdapter(list[str]),
}


class AnsweredByAnother(Changed):
    """Somebody else is working through the same queue."""


class Seen(NamedTuple):
    """An item, with the stamp of the card that the person saw. With no stamp, the card as it now is."""

    key: str
    stamp: str = ""


class Outcome(NamedTuple):
    # None when no item could be answered.
    action: Action | None
    answered: list[str]
    # By key, why each of the others was left alone.
    left: dict[str, str]


def answer_item(
    base: Base,
    actor: Actor,
    queue: Queue[Any],
    seen: Seen,
    choice: str,
    values: Mapping[str, Any] | None = None,
    why: str = "",
) -> Action:
    """Reverting the action that it returns undoes the answer."""
    with _in_english(), writing(base, actor) as write:
        return _answer(write.base, actor, queue, seen, choice, values or {}, why)


def answer_items(
    base: Base, actor: Actor, queue: Queue[Any], items: Sequence[Seen], choice: str, why: str = ""
) -> Outcome:
    """An item that has changed, even through an earlier one of these, is left for another look."""
    if not 0 < len(items) <= MOST_AT_ONCE:
        raise Invalid(_("choose between 1 and %(most)d") % {"most": MOST_AT_ONCE}, "items")
    parts: dict[str, int] = {}
    left: dict[str, str] = {}
    with _in_english(), writing(base, actor) as write:
        for seen in {seen.key: seen for seen in items}.values():
            try:
                with transaction.atomic():
                    parts[seen.key] = _answer(write.base, actor, queue, seen, choice, {}, why).id
            except Refused as refusal:
                left[seen.key] = str(refusal)
                write.base.refresh_from_db(fields=["head", "ontology_tag"])
        summary = f"Decided {len(parts)} at once in the queue “{queue.name}”: {choice.replace('_', ' ')}"
        action = log_batch(write.base, actor, summary, list(parts.values()), why) if parts else None
    return Outcome(action, list(parts), left)


def waiting_card(base: Base, actor: Actor, queue: Queue[Any], seen: Seen) -> tuple[Any, Card]:
    """Raises Changed, saying who came first."""
    rows = queue.find(base, [seen.key])
    card = next(iter(queue.cards(base, rows)), None) if rows else None
    if card and card.choices and seen.stamp in ("", card.stamp):
        return rows[0], card
    rulings = base.rulings.filter(queue=queue.name, item__in=ids_in([seen.key]), action__active=True)
    if not card and (first := rulings.select_related("action__user").order_by("-id").first()):
        if first.action.user == actor.user:
            raise Changed(_("You have already answered this, so nothing was applied again."))
        words = {"name": first.action.user or first.action.agent, "summary": first.action.summary}
        raise AnsweredByAnother(
            _("%(name)s has already answered this, so nothing was applied again. %(summary)s") % words
        )
    if not (card or queue.has_held(base, seen.key)):
        raise NotFound(_("This queue has no such item."))
    raise Changed(_("This was settled or has changed since it was shown, so nothing was applied."))


def answer_to(card: Card, name: str, values: Mapping[str, Any], why: str = "") -> Answer:
    choice = next((choice for choice in card.choices if choice.name == name), None)
    if choice is None:
        raise Invalid(_("must be one of %(names)s") % {"names": ", ".join(c.name for c in card.choices)}, "choice")
    if unknown := values.keys() - {field.name for field in choice.fields}:
        raise Invalid(_("is not a field of that choice"), min(unknown))
    checked = {field.name: _checked(field, values.get(field.name, field.initial)) for field in choice.fields}
    return Answer(choice, {name: value for name, value in checked.items() if value}, why)


def _in_english() -> translation.override:
    """A card's words may go into the log, which does not depend on the language of whoever answered."""
    return translation.override("en")


def _answer(
    base: Base, actor: Actor, queue: Queue[Any], seen: Seen, name: str, values: Mapping[str, Any], why: str
) -> Action:
    row, card = waiting_card(base, actor, queue, seen)
    answer, since = answer_to(card, name, values, why), base.head
    if actor.user and answer.choice.role > Role.EDITOR:
        require_role(actor.user, base, answer.choice.role)
    queue.answer(base, actor, row, answer)
    taken = list(base.actions.filter(at__gt=since).order_by("at"))
    inner = {part for action in taken for part in action.arguments.get("parts", ())}
    taken = [action for action in taken if action.id not in inner]
    if len(taken) == 1:
        (action,) = taken
    else:
        summary = f"{card.question} {answer.choice.label}. {gist(base, card)}".strip()
        action = log_batch(base, actor, summary, [part.id for part in taken], why)
    ruling = Ruling.objects.create(base=base, queue=queue.name, item=row.pk, choice=answer.choice.name, action=action)
    for listener in registered("after_answer"):
        listener(ruling, answer)
    return action


def _checked(field: Field, value: Any) -> Any:
    if value in (None, "", []):
        if field.required:
            raise Invalid(_("is required"), field.name)
        return None
    if field.kind == "several" and isinstance(value, str):
        value = [value]
    try:
        checked = _SHAPES[field.kind].validate_python(value)
    except ValidationError as error:
        raise Invalid(error.errors()[0]["msg"].removeprefix("Value error, "), field.name) from None
    if field.kind in ("one", "several") and not set(checked if field.kind == "several" else [checked]) <= set(
        field.options
    ):
        raise Invalid(_("is not one of the options"), field.name)
    return checked
