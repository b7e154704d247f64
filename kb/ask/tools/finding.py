"""The tools that start from words which need not be exact."""

from pydantic import Field

from kb.ask.search import FactHit, Kind, look_up
from kb.ask.search import search as search_base
from kb.ask.tools.clocks import Listing
from kb.ask.tools.lines import entity_line, fact_line, one_line
from kb.ask.tools.results import Entity, Excerpt, Result
from kb.inputs import Name
from kb.ledger.queries import find_facts, moment
from kb.models import Base
from kb.ontology.store import ontology_of


class FindEntity(Listing):
    name: Name = Field(description="Any of its names, or part of one. Typos are tolerated.")
    limit: int = Field(10, ge=1, le=50)


class Search(Listing):
    q: Name = Field(description="Words to look for.")
    kind: Kind | None = Field(None, description="Only facts, or only passages. Both, when absent.")
    limit: int = Field(10, ge=1, le=50)


def find_entity(base: Base, asked: FindEntity) -> Result:
    when = moment(base, asked.as_of)
    matches = look_up(base, when, asked.name, asked.limit + 1)
    lines, entities = [], []
    for match in matches[: asked.limit]:
        entity = Entity(match.entity.entity_id, match.entity.name, match.entity.class_key)
        notes = [f"also known as {match.name}"] if match.name != entity.name else []
        if match.score < 1:
            notes.append("not an exact match")
        if asked.at and not find_facts(base, when, entity_id=entity.id, at=asked.days).exists():
            notes.append(f"none of its facts holds at {asked.at}")
        entities.append(entity)
        lines.append("; ".join([entity_line(entity), *notes]))
    is_cut = len(matches) > asked.limit
    return Result(when, lines or ["No entity has a name like that."], entities=entities, is_cut=is_cut)


def search(base: Base, asked: Search) -> Result:
    when, ontology = moment(base, asked.as_of), ontology_of(base)
    found = search_base(base, when, asked.q, asked.days, asked.limit + 1, asked.kind)
    result = Result(when, is_cut=len(found.hits) > asked.limit)
    for hit in found.hits[: asked.limit]:
        if isinstance(hit, FactHit):
            result.facts.append(hit.fact)
            result.lines.append(fact_line(hit.fact, ontology))
        else:
            passage, document = hit.passage, hit.passage["document"]
            result.passages.append(
                Excerpt(document, passage["version"], passage["start"], passage["end"], passage["text"])
            )
            source = ", ".join(filter(None, (document["name"], document["date"])))
            result.lines.append(f'passage of document {document["id"]} ({source}): "{one_line(passage["text"], 2000)}"')
    result.lines.extend([*(() if found.hits else ["Nothing matches."]), *found.notes])
    return result
