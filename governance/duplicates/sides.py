"""What is known of an entity, in brief."""

from collections.abc import Collection

from typing_extensions import TypedDict

from kb.ledger.describe import FactView, describe_facts
from kb.ledger.queries import moment
from kb.ledger.sql import rows
from kb.models import Base, Fact, Identity

FACTS_SHOWN, QUOTES_SHOWN = 6, 2
# Those at either end, in the order of the indexes, so that a hub costs no more than any other entity.
_SOME_FACTS = "SELECT entity, f.id FROM unnest(%(entities)s::bigint[]) entity, LATERAL ({}) f".format(
    " UNION ALL ".join(
        f"(SELECT id FROM kb_fact WHERE {end}_id = entity AND recorded_to IS NULL AND NOT derived"
        f" ORDER BY property, {far}_id LIMIT {FACTS_SHOWN})"
        for end, far in (("subject", "object"), ("object", "subject"))
    )
)


class Side(TypedDict):
    id: int
    name: str
    class_key: str
    key: str | None
    # All of them, its own included.
    names: list[str]
    facts: list[FactView]


def describe_sides(base: Base, entities: Collection[int]) -> dict[int, Side]:
    """An entity that a write has just ended is left out."""
    links = Identity.objects.current().filter(base=base, entity_id__in=entities).select_related("entity", "alias")
    sides: dict[int, Side] = {}
    for link in links.order_by("id"):
        blank = Side(id=link.entity_id, name=link.entity.name, class_key=link.class_key, key=None, names=[], facts=[])
        side = sides.setdefault(link.entity_id, blank)
        side["key"] = side["key"] or link.alias.key or None
        if link.name not in side["names"]:
            side["names"].append(link.name)
    chosen = list(dict.fromkeys(rows(_SOME_FACTS, {"entities": list(sides)})))
    facts = Fact.objects.filter(id__in=[fact for _, fact in chosen])
    views = {view["id"]: view for view in describe_facts(facts, moment(base), QUOTES_SHOWN)}
    for entity, fact in chosen:
        if len(sides[entity]["facts"]) < FACTS_SHOWN:
            sides[entity]["facts"].append(views[fact])
    return sides
