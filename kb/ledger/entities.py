"""Keeps the stored identities equal to what `identity.resolve` finds."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import product
from typing import NamedTuple

from kb.ledger.identity import Merge, Name, Split, after_splits, resolve
from kb.ledger.sql import COUNTS, SOURCES, STATEMENT_COUNTS, actions_naming, array, close, insert, rows
from kb.models import Identity
from kb.models.spelled import planned_once
from kb.ontology.schema import Ontology

# Not EXISTS: where a few hubs have most statements, the planner would scan the table and hope for an early match.
_MENTIONED = " OR ".join(
    f"(SELECT true FROM kb_statement s {SOURCES} WHERE s.{end}_id = alias.id AND {STATEMENT_COUNTS}"
    " ORDER BY s.property LIMIT 1)"
    for end in ("subject", "object")
)
# Those aliases, and every one that shares a name, a key, a merge or a split with any that is found.
_LINKED = f"""
    WITH RECURSIVE rounds(fresh, seen) AS (
        SELECT ids, ids FROM (SELECT %s::bigint[] ids) given
        UNION ALL
        SELECT found, seen || found FROM rounds, LATERAL (
            WITH one AS (
                SELECT alias.* FROM unnest(fresh) wanted,
                    LATERAL (SELECT base_id, folded, key FROM kb_alias WHERE id = wanted OFFSET 0) alias
            )
            SELECT ARRAY(
                SELECT id FROM (SELECT DISTINCT base_id, folded FROM one) name, LATERAL (
                    SELECT id FROM kb_alias WHERE base_id = name.base_id AND folded = name.folded OFFSET 0
                ) namesake
                UNION ALL SELECT id FROM (SELECT DISTINCT base_id, key FROM one WHERE key <> '') keyed, LATERAL (
                    SELECT id FROM kb_alias WHERE base_id = keyed.base_id AND key = keyed.key AND key <> '' OFFSET 0
                ) same
                UNION ALL SELECT unnest(aliases) FROM {actions_naming("aliases", "fresh")} action
                    WHERE kind IN ('merge', 'split')
                EXCEPT SELECT unnest(seen)
            ) found OFFSET 0
        ) further WHERE fresh <> '{{}}'
    ), linked(id) AS (SELECT unnest(fresh) FROM rounds)
    SELECT alias.id, folded, class_key, key, split_off, name, {_MENTIONED}, ARRAY(
        SELECT ARRAY[s.folded, s.name] FROM kb_othername s {SOURCES}
        WHERE s.alias_id = alias.id AND {COUNTS} ORDER BY s.id DESC
    )
    FROM linked, LATERAL (SELECT * FROM kb_alias WHERE id = linked.id OFFSET 0) alias
"""
_JUDGEMENTS = f"""
    SELECT DISTINCT ON (id) id, kind, arguments::json
    FROM (SELECT %s::bigint[] ids) asked, LATERAL {actions_naming("aliases", "asked.ids")} action
    WHERE kind IN ('merge', 'keep_apart')
    UNION ALL SELECT id, kind, arguments::json FROM kb_action WHERE kind = 'split' AND active AND base_id = %s
    ORDER BY id
"""
_MENTIONS = " UNION ".join(
    f"SELECT s.{end}_id, v.document_id FROM kb_statement s {SOURCES} WHERE s.{end}_id = ANY(%(ids)s)"
    f" AND {STATEMENT_COUNTS}"
    for end in ("subject", "object")
)
_STORED = """
    SELECT id, alias_id, entity_id, class_key, name, folded, own_name FROM unnest(%s::bigint[]) alias,
        LATERAL (SELECT * FROM kb_identity WHERE alias_id = alias AND recorded_to IS NULL OFFSET 0) link
"""
_MEMBERS = """
    SELECT alias_id, entity FROM (
        SELECT DISTINCT entity_id entity FROM unnest(%s::bigint[]) alias, LATERAL (
            SELECT entity_id FROM kb_identity WHERE alias_id = alias AND recorded_to IS NULL AND own_name OFFSET 0
        ) link
    ) found, LATERAL (
        SELECT alias_id FROM kb_identity WHERE entity_id = entity AND recorded_to IS NULL AND own_name OFFSET 0
    ) member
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
        found = planned_once(_LINKED, [array(set(aliases))]) if aliases else []
        self.covered: set[int] = {row[0] for row in found}
        self.splits: list[Split] = []
        merges = []
        apart: dict[int, set[int]] = defaultdict(set)
        for _, kind, named in planned_once(_JUDGEMENTS, [array(self.covered), base_id]):
            if kind == "merge":
                merges.append(Merge(named["entity"], named["into"]))
            elif kind == "keep_apart":
                for one, other in product(named["entity"], named["other"]):
                    apart[one].add(other)
                    apart[other].add(one)
            else:
                self.splits.append(Split(frozenset(named["entity"]), frozenset(named["documents"]), named["into"]))

        self._splits_in: dict[int | None, list[Split]] = {}
        for split in self.splits:
            for document in split.documents:
                self._splits_in.setdefault(document, []).append(split)

        mentioned = self._after_splits({row[0] for row in found if row[6]})
        live = [row for row in found if row[0] in mentioned]
        entities = resolve((Name(*row[:5]) for row in live), merges, apart, ontology)
        self.links: set[Link] = set()
        for alias, own, *_, name, _, other_names in live:
            entity = entities[alias]
            for folded, spelling in (dict(other_names) | {own: name}).items():
                self.links.add(Link(alias, entity.id, entity.class_key, spelling, folded, folded == own))
        self._entities: dict[int, int] = {}
        self._members: dict[int, list[int]] = defaultdict(list)
        self._note((alias, entity.id) for alias, entity in entities.items())

    def _after_splits(self, mentioned: set[int]) -> set[int]:
        divided = {alias for split in self.splits for alias in split.aliases} & mentioned
        mentions = rows(_MENTIONS, {"ids": list(divided)}) if divided else []
        return (mentioned - divided) | {self._read_as(alias, document) for alias, document in mentions}

    def _read_as(self, alias: int, document: int | None) -> int:
        return after_splits(alias, document, self._splits_in[document]) if document in self._splits_in else alias

    def _note(self, pairs: Iterable[tuple[int, int]]) -> None:
        for alias, entity in pairs:
            self._entities[alias] = entity
            self._members[entity].append(alias)
            self.covered.add(alias)

    def stored(self) -> dict[Link, int]:
        return {Link(*row[1:]): row[0] for row in planned_once(_STORED, [array(self.covered)])} if self.covered else {}

    def store(self, base_id: int, at: datetime, regrouped: set[int]) -> set[int]:
        """Returns the aliases whose statements now read as another entity's.

        The aliases and entities of the links that come or go are added to `regrouped`.
        """
        stored = self.stored()
        gone = stored.keys() - self.links
        regrouped.update(end for link in stored.keys() ^ self.links for end in (link.alias_id, link.entity_id))
        close(Identity, [stored[link] for link in gone], at)
        new = (link._asdict() for link in sorted(self.links - stored.keys()))
        insert(Identity, new, base_id=base_id, recorded_from=at)
        return self._with_sources(
            {link.alias_id for link in gone if self._entities.get(link.alias_id, link.entity_id) != link.entity_id}
        )

    def look_up(self, aliases: Iterable[int]) -> None:
        if unknown := set(aliases) - self.covered:
            self._note(planned_once(_MEMBERS, [array(unknown)]))
            self.covered |= unknown

    def look_up_mentions(self, mentions: Iterable[tuple[int | None, int | None]]) -> None:
        self.look_up(self._read_as(alias, document) for alias, document in mentions if alias)

    def entity(self, alias: int | None, document: int | None) -> int | None:
        """None once nothing that counts mentions it."""
        return self._entities.get(self._read_as(alias, document)) if alias else None

    def aliases(self, entity: int) -> set[int]:
        """Every alias under which a statement about the entity may be stored."""
        return self._with_sources(set(self._members.get(entity, ())))

    def _with_sources(self, aliases: set[int]) -> set[int]:
        for split in reversed(self.splits):
            if split.into in aliases:
                aliases = aliases | split.aliases
        return aliases
