"""Finds what an action names, in this base, and refuses what has changed since it was read."""

from django.db.models import QuerySet

from kb.errors import Changed, Invalid, NotFound
from kb.ledger.write import Write
from kb.models import Alias, Conflict, Document, Evidence, Fact, Identity, Statement


def open_fact(write: Write, fact_id: int) -> Fact:
    fact = Fact.objects.filter(base=write.base, id=fact_id).first()
    if fact is None:
        raise NotFound(f"This base has no fact {fact_id}.")
    if fact.recorded_to:
        raise Changed("That fact has changed since it was read. Read it again.")
    if fact.derived:
        raise Invalid("That fact is derived: act on one of its premises instead.")
    return fact


def open_conflict(write: Write, conflict_id: int) -> Conflict:
    conflict = Conflict.objects.filter(base=write.base, id=conflict_id).select_related("old", "new").first()
    if conflict is None:
        raise NotFound(f"This base has no conflict {conflict_id}.")
    if conflict.recorded_to:
        raise Changed("That conflict has been settled or has changed since it was read.")
    return conflict


def open_entity(write: Write, entity_id: int) -> list[Alias]:
    """Its aliases, the one that names it first."""
    links = Identity.objects.current().filter(base=write.base, entity_id=entity_id, own_name=True)
    aliases = [link.alias for link in links.select_related("alias")]
    if aliases:
        return sorted(aliases, key=lambda alias: (alias.id != entity_id, alias.id))
    if Alias.objects.filter(base=write.base, id=entity_id).exists():
        raise Changed("That entity has been merged or is no longer mentioned. Read it again.")
    raise NotFound(f"This base has no entity {entity_id}.")


def live_document(write: Write, document_id: int) -> Document:
    documents = Document.objects.filter(base=write.base, id=document_id)
    document = documents.select_related("current").defer("current__text").first()
    if document is None:
        raise NotFound(f"This base has no document {document_id}.")
    if not document.version.counts:
        raise Changed("That document is deleted.")
    return document


def evidence_of(fact: Fact) -> QuerySet[Statement]:
    return Statement.objects.filter(id__in=Evidence.objects.current().filter(fact=fact).values("statement_id"))


def claims_of(fact: Fact) -> list[int]:
    return sorted(set(evidence_of(fact).values_list("claim", flat=True)))
