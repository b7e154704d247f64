"""Turns a series of states into rows on the record clock, keeping the stored rows wherever they fit."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

from kb.ledger.sql import insert
from kb.models import Conflict, Evidence, Fact
from kb.purge.erasure import Erasure, update

Key = TypeVar("Key", bound=Hashable)


@dataclass(eq=False, slots=True)
class Spell(Generic[Key]):
    """A time during which something stood unchanged."""

    key: Key
    start: datetime
    end: datetime | None = None
    # The stored rows that said the same during some of it, oldest first.
    rows: list[int] = field(default_factory=list)
    id: int = 0


class Track(Generic[Key]):
    def __init__(self) -> None:
        self.spells: list[Spell[Key]] = []
        self.standing: dict[Key, Spell[Key]] = {}

    def advance(self, moment: datetime, keys: Iterable[Key], stored: Mapping[Key, int]) -> None:
        """From that moment, `keys` stand. `stored` has the rows that stood then."""
        before, self.standing = self.standing, {}
        for key in keys:
            spell = before.pop(key, None)
            if spell is None:
                self.spells.append(spell := Spell(key, moment))
            if key in stored and spell.rows[-1:] != [stored[key]]:
                spell.rows.append(stored[key])
            self.standing[key] = spell
        for spell in before.values():
            spell.end = moment


def store(
    erasure: Erasure,
    model: type[Fact | Evidence | Conflict],
    spells: list[Spell[Key]],
    stored: Mapping[int, Mapping[str, Any]],
    columns: Callable[[Key], dict[str, Any]],
) -> dict[int, int]:
    """Replaces those stored rows by the spells. Returns the row that each one is now part of, if any is."""
    successors: dict[int, int] = {}
    new, changed = [], []
    # The latest first, so that what stands today keeps its id.
    for spell in reversed(spells):
        row = columns(spell.key) | {"recorded_from": spell.start, "recorded_to": spell.end}
        if free := [found for found in spell.rows if found not in successors]:
            spell.id = free[-1]
            successors.update(dict.fromkeys(free, spell.id))
            if any(stored[spell.id][column] != value for column, value in row.items()):
                changed.append(row | {"id": spell.id})
        else:
            new.append((spell, row))
    for (spell, _), made in zip(new, insert(model, [row for _, row in new]), strict=True):
        spell.id = made
    update(model, changed)
    erasure.delete(model.objects.filter(id__in=stored.keys() - successors.values()))
    return successors
