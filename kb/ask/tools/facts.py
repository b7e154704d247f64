"""The tools that list and explain facts."""

from datetime import date, datetime
from typing import Literal, Self

from django.db.models import F, Q, QuerySet
from django.db.models.expressions import OrderBy
from pydantic import Field, model_validator

from kb.ask.tools.clocks import Clocks, Listing, Span, holds, span
from kb.ask.tools.lines import entity_line, fact_line, quote_line
from kb.ask.tools.results import Entity, Result
from kb.errors import Invalid, NotFound
from kb.inputs import Id, Key, Name
from kb.ledger.describe import describe_facts
from kb.ledger.queries import find_entities, find_facts, find_premises, moment, open_conflicts, spell_instant
from kb.models import Base, Fact
from kb.models.facts import HAS_A_DATE_VALUE
from kb.ontology.store import ontology_of
from kb.periods import Period
from kb.wording import fact_interval

Turn = Literal["began", "ended"]

QUOTES = 3
NO_SUCH_ENTITY = "No entity has that name or id. find_entity tolerates typos."
_MOST_NAMESAKES = 20
_MOST_RELATED = 20


class About(Listing):
    entity: Name | None = Field(None, description="Any of its names, exactly.")
    entity_id: Id | None = None
    property: Key | None = Field(None, description="A property's key, as fact lines show it.")

    def entities(self, base: Base, when: datetime) -> list[Entity] | None:
        """None when it names no entity."""
        if self.entity is None and self.entity_id is None:
            return None
        found = find_entities(base, when, name=self.entity, entity_id=self.entity_id).order_by("entity_id")
        return [Entity(*row) for row in found.values_list("entity_id", "name", "class_key")[:_MOST_NAMESAKES]]

    def check_property(self, base: Base) -> None:
        if self.property and self.property not in ontology_of(base).properties:
            raise Invalid(f"this base has no property {self.property!r}", "property")


class FactsOf(About):
    end: Literal["subject", "object"] | None = Field(None, description="The entity's end. Either, when absent.")
    other_id: Id | None = Field(None, description="The entity at the other end.")
    value: Name | None = Field(None, description="What the value begins with, in any letter case.")
    value_in: Span | None = Field(None, description="For a value that is a date: the days that it falls in, like `at`.")
    turn: Turn | None = Field(None, description="Only facts that began, or ended, within `at`: who joined, who left.")
    count: bool = Field(False, description="Also count them all, taking those that differ only in their dates as one.")

    @model_validator(mode="after")
    def _is_narrowed(self) -> Self:
        if not (self.entity or self.entity_id or self.property):
            raise ValueError("give an entity, an entity_id or a property")
        if self.other_id and not (self.entity or self.entity_id):
            raise ValueError("other_id needs an entity or an entity_id")
        return self


class Explain(Clocks):
    fact: Id = Field(description="A fact's id, as fact lines show it.")


def entity_facts(base: Base, asked: FactsOf) -> Result:
    """Where there are too many, the open and recent ones are kept."""
    return _listed(base, asked, F("holds_to").desc(nulls_first=True), F("holds_from").desc(nulls_last=True))


def timeline(base: Base, asked: FactsOf) -> Result:
    if not (asked.entity or asked.entity_id):
        raise Invalid("a timeline needs an entity or an entity_id")
    return _listed(base, asked, F("holds_from").asc(nulls_last=True))


def _listed(base: Base, asked: FactsOf, *order: OrderBy) -> Result:
    when = moment(base, asked.as_of)
    asked.check_property(base)
    entities = asked.entities(base, when)
    if entities == []:
        return Result(when, [NO_SUCH_ENTITY])
    facts = _matching(find_facts(base, when, property=asked.property, at=asked.days), asked, entities or [])
    # Sorting every fact of a property would take as long as the base is large.
    found = list((facts.order_by(*order, "id") if entities else facts.order_by("-id"))[: asked.limit + 1])
    is_cut = len(found) > asked.limit
    views = describe_facts(found[: asked.limit], when, QUOTES)
    count = facts.values("subject_id", "property", "object_id", "value").distinct().count() if asked.count else None
    ontology = ontology_of(base)
    lines = [fact_line(view, ontology) for view in views] or ["The base has no such fact."]
    if count is not None:
        lines.append(f"Count: {count}")
    entities = entities or []
    return Result(when, [*map(entity_line, entities), *lines], views, entities, is_cut=is_cut, count=count)


def _matching(facts: QuerySet[Fact], asked: FactsOf, entities: list[Entity]) -> QuerySet[Fact]:
    if ids := [entity.id for entity in entities]:
        sides = {"subject": Q(subject_id__in=ids), "object": Q(object_id__in=ids)}
        if asked.other_id:
            sides["subject"] &= Q(object_id=asked.other_id)
            sides["object"] &= Q(subject_id=asked.other_id)
        facts = facts.filter(sides[asked.end] if asked.end else sides["subject"] | sides["object"])
    if asked.turn:
        facts = facts.filter(_turned(asked.turn, asked.days or span("..")))
    if asked.value_in:
        first, last = (day.isoformat() for day in span(asked.value_in)[:2])
        facts = facts.filter(HAS_A_DATE_VALUE, Q(value__range=(first, last)) | Q(value__in=(first[:4], first[:7])))
    return facts.filter(value__istartswith=asked.value) if asked.value else facts


def _turned(turn: Turn, days: Period) -> Q:
    """A fact with no stated start holds from its document's date, but did not begin then."""
    if turn == "ended":
        return Q(holds_to__range=(days.first, days.last))
    began = Q(holds_from__range=(days.first, days.last))
    return began if days.first == date.min else began & ~Q(valid_from="")


def explain_fact(base: Base, asked: Explain) -> Result:
    when = moment(base, asked.as_of)
    fact = Fact.objects.filter(base=base, id=asked.fact, recorded_from__lte=when).first()
    if fact is None:
        raise NotFound(f"This base has no fact {asked.fact}{' as of that moment' if asked.as_of else ''}.")
    if fact.recorded_to and fact.recorded_to <= when:
        held = f"from {spell_instant(fact.recorded_from)} until {spell_instant(fact.recorded_to)}"
        return Result(when, [f"Fact {fact.id} was believed {held}. Pass the first as as_of to see it."])
    conflicts = open_conflicts(base, when).filter(Q(old=fact) | Q(new=fact)).order_by("id")[: _MOST_RELATED + 1]
    related = [(f"conflicts ({one.reason}) with", one.new if one.old_id == fact.id else one.old) for one in conflicts]
    related += [("follows from", premise) for premise in (find_premises(fact, when) if fact.derived else ())]
    view, *others = describe_facts([fact, *(other for _, other in related[:_MOST_RELATED])], when)
    ontology = ontology_of(base)
    lines = [fact_line(view, ontology), *fact_interval(view, ontology.properties.get(fact.property)).notes]
    if asked.at:
        lines.append(f"It {'holds' if holds(view, asked.days) else 'does not hold'} at {asked.at}.")
    lines.append(f"Confidence {fact.confidence:g}. Believed since {spell_instant(fact.recorded_from)}.")
    lines += [f"quote: {quote_line(evidence)}" for evidence in view["evidence"]]
    lines += [f"{link} {fact_line(other, ontology)}" for (link, _), other in zip(related, others, strict=False)]
    is_cut = len(related) > _MOST_RELATED or view["evidence_count"] > len(view["evidence"])
    return Result(when, lines, [view, *others], is_cut=is_cut)
