"""Keeps the stored identities equal to what `identity.resolve` finds."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import product
from typing import NamedTuple

from kb.ledger.identity import Merge, Name, Split, after_splits, resolve
from kb.ledger.sql import COUNTS, SOURCES, STATEMENT_COUNTS, insert, rows
from kb.models import Identity
from kb.ontology.schema import Ontology

# Not EXISTS: where a few hubs have most statements, the planner would scan the table and hope for an early match.
_MENTIONED = " OR ".join(
    f"(SELECT true FROM kb_statement s {SOURCES} WHERE s.{end}_id = alias.id AND {STATEMENT_COUNTS}"
    " ORDER BY s.property LIMIT 1)"
    for end in ("subject", "object")
)
# Those aliases, and every one that shares a name, a key, a merge or a split with any that is found.
_LINKED = f"""
    WITH RECURSIVE linked(id) AS (
        SELECT unnest(%s::bigint[])
        UNION
        SELECT other.id FROM linked, LATERAL (SELECT * FROM kb_alias WHERE id = linked.id OFFSET 0) one, LATERAL (
            SELECT id FROM kb_alias WHERE base_id = one.base_id AND folded = one.folded
            UNION ALL SELECT id FROM kb_alias WHERE base_id = one.base_id AND key = one.key AND key <> ''
            UNION ALL SELECT unnest(aliases) FROM kb_action
                WHERE aliases && ARRAY[one.id] AND active AND kind IN ('merge', 'split')
        ) other
    )
    SELECT alias.id, folded, class_key, key, split_off, name, {_MENTIONED}, ARRAY(
        SELECT ARRAY[s.folded, s.name] FROM kb_othername s {SOURCES}
        WHERE s.alias_id = alias.id AND {COUNTS} ORDER BY s.id DESC
    )
    FROM linked, LATERAL (SELECT * FROM kb_alias WHERE id = linked.id OFFSET 0) alias
"""
_JUDGEMENTS = """
    SELECT id, kind, arguments::json FROM kb_action
    WHERE kind IN ('merge', 'keep_apart') AND active AND aliases && %s::bigint[]
    UNION ALL SELECT id, kind, arguments::json FROM kb_action WHERE kind = 'split' AND active AND base_id = %s
    ORDER BY id
"""
_MENTIONS = " UNION ".join(
    f"SELECT s.{end}_id, v.document_id FROM kb_statement s {SOURCES} WHERE s.{end}_id = ANY(%(ids)s)"
    f" AND {STATEMENT_COUNTS}"
    for end in ("subject", "object")
)
_STORED = """
    SELECT id, alias_id, entity_id, class_key, name, folded, own_name FROM kb_identity
    WHERE alias_id = ANY(%s::bigint[]) AND recorded_to IS NULL
"""
_MEMBERS = """
    SELECT member.alias_id, member.entity_id FROM kb_identity one JOIN kb_identity member USING (entity_id)
    WHERE one.alias_id = ANY(%s::bigint[]) AND one.recorded_to IS NULL AND one.own_name
        AND member.recorded_to IS NULL AND member.own_name
"""


class Link(NamedTuple):
    """The content of an `Identity` row."""

    alias_id: int
    entity_id: int
    class_key: str
    name: str
    folded: str
    own_name: bool


class Directory:
    """The entities of the aliases that a recomputation meets. It starts from some, and looks others up."""

    def __init__(self, base_id: int, aliases: Collection[int], ontology: Ontology) -> None:
        found = rows(_LINKED, [list(aliases)])
        self.covered: set[int] = {row[0] for row in found}
        self.splits: list[Split] = []
        merges = []
        apart: dict[int, set[int]] = defaultdict(set)
        for _, kind, named in rows(_JUDGEMENTS, [list(self.covered), base_id]):
            if kind == "merge":
                merges.append(Merge(named["entity"], named["into"]))
            elif kind == "keep_apart":
                for one, other in product(named["entity"], named["other"]):
                    apart[one].add(other)
                    apart[other].add(one)
            else:
                self.splits.append(Split(frozenset(named["entity"]), frozenset(named["documents"]), named["into"]))

        mentioned = self._after_splits({row[0] for row in found if row[6]})
        live = [row for row in found if row[0] in mentioned]
        entities = resolve((Name(*row[:5]) for row in live), merges, apart, ontology)
        self.links: set[Link] = set()
        for alias, own, *_, name, _, other_names in live:
            entity = entities[alias]
            for folded, spelling in (dict(other_names) | {own: name}).items():
                self.links.add(Link(alias, entity.id, entity.class_key, spelling, folded, folded == own))
        self._entities: dict[int, int] = {}
        self._members: dict[int, set[int]] = defaultdict(set)
        self._note((alias, entity.id) for alias, entity in entities.items())

    def _after_splits(self, mentioned: set[int]) -> set[int]:
        divided = {alias for split in self.splits for alias in split.aliases} & mentioned
        mentions = rows(_MENTIONS, {"ids": list(divided)}) if divided else []
        return (mentioned - divided) | {after_splits(alias, document, self.splits) for alias, document in mentions}

    def _note(self, pairs: Iterable[tuple[int, int]]) -> None:
        for alias, entity in pairs:
            self._entities[alias] = entity
            self._members[entity].add(alias)
            self.covered.add(alias)

    def stored(self) -> dict[Link, int]:
        return {Link(*row[1:]): row[0] for row in rows(_STORED, [list(self.covered)])}

    def store(self, base_id: int, at: datetime, regrouped: set[int]) -> set[int]:
        """Returns the aliases whose statements now read as another entity's.

        The aliases and entities of the links that come or go are added to `regrouped`.
        """
        stored = self.stored()
        gone = stored.keys() - self.links
        regrouped.update(end for link in stored.keys() ^ self.links for end in (link.alias_id, link.entity_id))
        if gone:
            Identity.objects.filter(id__in=[stored[link] for link in gone]).update(recorded_to=at)
        insert(
            Identity, [link._asdict() for link in sorted(self.links - stored.keys())], base_id=base_id, recorded_from=at
        )
        return self._with_sources(
            {link.alias_id for link in gone if self._entities.get(link.alias_id, link.entity_id) != link.entity_id}
        )

    def look_up(self, aliases: Iterable[int]) -> None:
        if unknown := set(aliases) - self.covered:
            self._note(rows(_MEMBERS, [list(unknown)]))
            self.covered |= unknown

    def look_up_mentions(self, mentions: Iterable[tuple[int | None, int | None]]) -> None:
        self.look_up(after_splits(alias, document, self.splits) for alias, document in mentions if alias)

    def entity(self, alias: int | None, document: int | None) -> int | None:
        """None once nothing that counts mentions it."""
        return self._entities.get(after_splits(alias, document, self.splits)) if alias else None

    def aliases(self, entity: int) -> set[int]:
        """Every alias under which a statement about the entity may be stored."""
        return self._with_sources(self._members.get(entity, set()))

    def _with_sources(self, aliases: set[int]) -> set[int]:
        for split in reversed(self.splits):
            if split.into in aliases:
                aliases = aliases | split.aliases
        return aliases
