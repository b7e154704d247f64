"""Finds the aliases that are worth comparing with a name, by a bounded number of index probes."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db import connection

from governance.duplicates.names import Parts, parse
from kb.ledger.sql import array, rows

# What more names than this have in common says nothing about any two of them.
CROWD = 20
_LONGEST_PART = 3
_SHORTEST_MISSPELT = 5

_FILE = """
    INSERT INTO governance_namekey (key, alias_id) SELECT * FROM unnest(%s::bigint[], %s::bigint[])
    ON CONFLICT DO NOTHING
"""
# With an equality, the planner may walk the index of aliases for their order.
_FILED = f"""
    SELECT sought, ARRAY(
        SELECT alias_id FROM governance_namekey WHERE key BETWEEN sought AND sought
        ORDER BY key DESC, alias_id DESC LIMIT {CROWD + 1}
    ) FROM unnest(%s::bigint[]) sought
"""


class Named(NamedTuple):
    """An alias under one of its names, as `Identity` has it."""

    alias: int
    entity: int
    class_key: str
    name: str
    own_name: bool


def candidates_for(base_id: int, names: Sequence[Named]) -> dict[Named, set[int]]:
    """Files the names first, so that they find one another."""
    keys = {named: list(_keys(parse(named.name))) for named in names}
    filed = {(_hash(base_id, key), named.alias) for named in keys for key, _ in keys[named]}
    with connection.cursor() as cursor:
        cursor.execute(_FILE, [array(key for key, _ in filed), array(alias for _, alias in filed)])
    sought = {named: {_hash(base_id, key): key for _, key in keys[named]} for named in keys}
    shelves = dict(rows(_FILED, [array({key for wanted in sought.values() for key in wanted})]))

    def found(named: Named) -> Iterator[int]:
        for hashed, key in sought[named].items():
            if len(shelves[hashed]) <= CROWD or key.startswith("whole"):
                yield from shelves[hashed]

    return {named: set(found(named)) - {named.alias} for named in names}


def _keys(name: Parts) -> Iterator[tuple[str, str]]:
    """Where the name is filed, and where it looks for the names that this makes it like."""
    words, numbers = name.words, " ".join(name.numbers)
    if numbers:
        yield (f"numbered {numbers}",) * 2
    wholes, parts = {name.letters}, {name.letters} if numbers else set(name.acronyms)
    if len(words) > 1 and not numbers:
        sizes = range(1, min(len(words), _LONGEST_PART + 1))
        parts |= {"".join(run) for size in sizes for run in (words[:size], words[-size:])}
        (wholes if len(words[0]) == 1 else parts).add(words[0][0] + words[-1])
        yield (f"ends {words[0][:3]} {words[-1]}",) * 2
    # In alphabetical order, letters are the same for any order of words, any spacing and two swapped letters.
    for letters in (f"{''.join(sorted(whole))} {numbers}" for whole in wholes):
        yield f"whole {letters}", f"whole {letters}"
        yield f"whole {letters}", f"part {letters}"
    for letters in (f"{''.join(sorted(part))} " for part in parts):
        yield f"part {letters}", f"whole {letters}"
    if not numbers and len(name.letters) >= _SHORTEST_MISSPELT:
        yield from _left_by_a_slip(name)


def _left_by_a_slip(name: Parts) -> Iterator[tuple[str, str]]:
    """A slip spares two thirds of a name. Where a crowd shares those, it spares the other words and an end of one."""
    letters, words = name.letters, name.words

    def outer(third: int) -> list[str]:
        return [f"{letters[: n * third]}*{letters[len(letters) - (2 - n) * third :]}" for n in range(3)]

    # The other name may be two letters longer or shorter.
    for third in {(len(letters) + more) // 3 for more in (-2, 0, 2)}:
        yield from zip(outer(len(letters) // 3), outer(third), strict=True)
    for place, word in enumerate(words if len(words) > 1 else ()):
        for end in (f"{word[:2]}*", f"*{word[-2:]}"):
            yield (" ".join((*words[:place], end, *words[place + 1 :])),) * 2


def _hash(base_id: int, key: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{base_id} {key}".encode(), digest_size=8).digest(), signed=True)
