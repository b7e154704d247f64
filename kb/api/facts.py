"""Reading the ledger."""

from datetime import datetime

from django.db.models import QuerySet
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.docs import documented, page_of
from kb.api.endpoint import AsOf, BaseEndpoint, PagedAsOf
from kb.ask.search import look_up
from kb.errors import Invalid, NotFound
from kb.inputs import DateText, Id, Name, Prose
from kb.ledger.describe import (
    ConflictView,
    EvidenceView,
    FactView,
    ViolationView,
    describe_conflicts,
    describe_evidence,
    describe_facts,
    describe_violations,
    evidence_rows,
)
from kb.ledger.queries import (
    facts_of_entity,
    find_entities,
    find_evidence,
    find_facts,
    find_premises,
    find_violations,
    flagged_facts,
    moment,
    open_conflicts,
    spell_instant,
)
from kb.models import Base, Fact, Identity
from kb.periods import optional_period


class EntityQuery(PagedAsOf):
    name: Prose | None = Field(None, description="Any of its names.")
    containing: Prose | None = Field(None, description="Part of any of its names.")
    like: Name | None = Field(None, description="Any of its names, in part or misspelt. One page, the best first.")


class FactFilter(AsOf):
    entity: Prose | None = Field(None, description="Any name of the entity at either end.")
    entity_id: Id | None = None
    property: Prose | None = None
    at: DateText | None = Field(None, description="A day, month or year. All of history, when absent.")

    def facts(self, base: Base, when: datetime) -> QuerySet[Fact]:
        wanted = self.model_dump(include={"entity", "entity_id", "property"})
        return find_facts(base, when, at=optional_period(self.at), **wanted)


class FactQuery(PagedAsOf, FactFilter):
    pass


class EntityView(BaseModel):
    id: int
    name: str
    class_key: str = Field(alias="class")
    key: str | None
    matched: str = Field("", description="With `like`: the name that matched.")
    score: float = Field(1, description="With `like`: 1 for the very name, and less for a looser match.")


def _entity(one: Identity) -> dict[str, object]:
    return {"id": one.entity_id, "name": one.name, "class": one.class_key, "key": one.alias.key or None}


def _fact(base: Base, id: int) -> Fact:
    fact = Fact.objects.filter(base=base, id=id).first()
    if fact is None:
        raise NotFound(f"This base has no fact {id}.")
    return fact


class Entities(BaseEndpoint):
    @documented("list_entities", "facts", {200: page_of(EntityView)}, query=EntityQuery)
    def get(self, request: Request, kb: int) -> Response:
        query = self.query(EntityQuery)
        if query.like:
            if query.model_fields_set & {"name", "containing", "after"}:
                raise Invalid("cannot be combined with name, containing or after", "like")
            matches = look_up(self.base, moment(self.base, query.as_of), query.like, query.limit)
            found = [_entity(match.entity) | {"matched": match.name, "score": match.score} for match in matches]
            return Response({"results": found, "next": None})
        return self.page_as_of(
            query,
            lambda when: find_entities(self.base, when, name=query.name, containing=query.containing).select_related(
                "alias"
            ),
            lambda found, when: [_entity(one) for one in found],
            order="entity_id",
        )


class Facts(BaseEndpoint):
    @documented("list_facts", "facts", {200: page_of(FactView)}, query=FactQuery)
    def get(self, request: Request, kb: int) -> Response:
        query = self.query(FactQuery)
        asked = query.model_fields_set - {"at", "as_of", "limit"}
        if asked in ({"entity"}, {"entity_id"}) and (entity := query.entity or query.entity_id):
            # The base has only just been read, so its head is the present.
            when = moment(self.base, query.as_of) if query.as_of else self.base.head
            found = facts_of_entity(self.base, when, entity, optional_period(query.at), query.limit + 1)
            return self.page_of(query, found, lambda rows: describe_facts(rows, when), as_of=spell_instant(when))
        return self.page_as_of(query, lambda when: query.facts(self.base, when), describe_facts)


class FactEvidence(BaseEndpoint):
    @documented("list_evidence", "facts", {200: page_of(EvidenceView)}, query=PagedAsOf)
    def get(self, request: Request, kb: int, id: int) -> Response:
        """All of a fact's evidence. A fact itself lists only the first 20."""
        fact = _fact(self.base, id)
        return self.page_as_of(
            self.query(PagedAsOf),
            lambda when: evidence_rows(find_evidence(fact, when)),
            lambda rows, when: [describe_evidence(row) for row in rows],
            order="statement_id",
        )


class Conflicts(BaseEndpoint):
    @documented("list_conflicts", "facts", {200: page_of(ConflictView)}, query=PagedAsOf)
    def get(self, request: Request, kb: int) -> Response:
        return self.page_as_of(self.query(PagedAsOf), lambda when: open_conflicts(self.base, when), describe_conflicts)


class FactProof(BaseEndpoint):
    @documented("list_premises", "facts", {200: page_of(FactView)}, query=AsOf)
    def get(self, request: Request, kb: int, id: int) -> Response:
        """The asserted facts that a derived fact rests on, in order, each with its quotes."""
        when = moment(self.base, self.query(AsOf).as_of)
        return Response({"results": describe_facts(find_premises(_fact(self.base, id), when), when), "next": None})


class Violations(BaseEndpoint):
    @documented("list_violations", "facts", {200: page_of(ViolationView)}, query=PagedAsOf)
    def get(self, request: Request, kb: int) -> Response:
        """Derived facts that did not land because they contradict an asserted one."""
        return self.page_as_of(
            self.query(PagedAsOf), lambda when: find_violations(self.base, when), describe_violations
        )


class Flagged(BaseEndpoint):
    @documented("list_flagged", "facts", {200: page_of(FactView)}, query=PagedAsOf)
    def get(self, request: Request, kb: int) -> Response:
        """Facts that violate their property's domain, range or datatype. `flags` says which."""
        return self.page_as_of(self.query(PagedAsOf), lambda when: flagged_facts(self.base, when), describe_facts)
