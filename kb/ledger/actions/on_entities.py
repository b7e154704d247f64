"""Judgements of identity. Statements keep their aliases, so each can be withdrawn."""

from django.db.models import Q

from kb.errors import Changed, Invalid
from kb.ledger.actions import requests
from kb.ledger.actions.targets import live_document, open_entity
from kb.ledger.apart import kept_apart
from kb.ledger.write import Write
from kb.models import Alias, Evidence, Fact


def _two_entities(write: Write, one: int, other: int) -> tuple[list[Alias], list[Alias]]:
    sides = open_entity(write, one), open_entity(write, other)
    if one == other:
        raise Invalid("those are the same entity")
    return sides


def _core(aliases: list[Alias]) -> list[int]:
    """The aliases that are the entity without any merge, so that no merge leans on another."""
    first = aliases[0]
    return [
        alias.id
        for alias in aliases
        if alias is first
        or (first.key and alias.key == first.key)
        or (alias.folded == first.folded and not (alias.split_off or first.split_off))
    ]


def merge(write: Write, request: requests.MergeEntities) -> None:
    gone, kept = _two_entities(write, request.entity, request.into)
    if len(keys := {alias.key for alias in gone + kept if alias.key}) > 1:
        raise Invalid(f"they have different keys ({', '.join(sorted(keys))}), so they cannot be one entity")
    # A person may think again: the earlier judgement then lies dormant until the merge is reverted.
    if write.actor.agent and kept_apart([request.entity, request.into]):
        raise Changed(f"{gone[0].name} and {kept[0].name} were kept apart, so only a person can merge them.")
    entity, into = _core(gone), _core(kept)
    summary = f"Merged {gone[0].name} into {kept[0].name}"
    write.log("merge", summary, aliases=entity + into, arguments={"entity": entity, "into": into})


def keep_apart(write: Write, request: requests.KeepApart) -> None:
    one, other = _two_entities(write, request.entity, request.other)
    entity, apart = _core(one), _core(other)
    summary = f"Kept {one[0].name} apart from {other[0].name}"
    write.log("keep_apart", summary, aliases=entity + apart, arguments={"entity": entity, "other": apart})


def split(write: Write, request: requests.SplitEntity) -> None:
    aliases = open_entity(write, request.entity)
    first, documents = aliases[0], sorted(set(request.documents))
    facts = Fact.objects.current().filter(Q(subject=first) | Q(object=first))
    evidence = Evidence.objects.current().filter(fact__in=facts)
    mentioning = set(evidence.values_list("statement__version__document_id", flat=True))
    for document in set(documents) - mentioning:
        name = live_document(write, document).version.name
        raise Invalid(f"{name} says nothing of {first.name}", "documents")
    if mentioning == set(documents):
        raise Invalid(f"these are all that speak of {first.name}: leave at least one out", "documents")
    other = Alias.objects.create(
        base=write.base, name=first.name, folded=first.folded, class_key=first.class_key, split_off=True
    )
    entity = [alias.id for alias in aliases]
    write.log(
        "split",
        f"Split {first.name}: {len(documents)} of its {len(mentioning)} sources speak of another",
        aliases=[*entity, other.id],
        arguments={"entity": entity, "documents": documents, "into": other.id},
    )
