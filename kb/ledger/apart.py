"""Which entities were judged to differ, by `keep_apart` or by a split."""

from collections import defaultdict
from collections.abc import Collection
from itertools import product

from kb.ledger.sql import rows

# A judgement names a few aliases, and holds for all that they are merged with. An alias that nothing mentions any
# more still speaks for the entity that it was merged with.
_JUDGED = """
    WITH RECURSIVE member(entity, alias) AS (
        SELECT entity_id, alias_id FROM kb_identity WHERE entity_id = ANY(%s::bigint[]) AND recorded_to IS NULL
        UNION
        SELECT entity, merged.alias FROM member, LATERAL (
            SELECT unnest(aliases) alias FROM kb_action
            WHERE aliases && ARRAY[member.alias] AND active AND kind = 'merge' OFFSET 0
        ) merged
        WHERE NOT EXISTS (SELECT FROM kb_identity WHERE alias_id = merged.alias AND recorded_to IS NULL OFFSET 0)
    )
    SELECT judgement.id, arguments -> 'entity' @> to_jsonb(alias), entity FROM member, LATERAL (
        SELECT id, arguments FROM kb_action
        WHERE aliases && ARRAY[member.alias] AND active AND kind IN ('keep_apart', 'split') OFFSET 0
    ) judgement
"""


def kept_apart(entities: Collection[int]) -> set[frozenset[int]]:
    """The pairs among those entities that an active judgement separates."""
    sides: dict[int, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for judgement, is_first, entity in rows(_JUDGED, [list(entities)]):
        sides[judgement][is_first].add(entity)
    return {frozenset(pair) for two in sides.values() for pair in product(*two) if pair[0] != pair[1]}
