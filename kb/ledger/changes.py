"""What one write has touched, and so must be recomputed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from sys import intern
from typing import NamedTuple

from django.db.models import QuerySet

from kb.models import Statement


class Touch(NamedTuple):
    property: str
    subject: int
    object: int | None
    document: int | None


@dataclass(slots=True)
class Changes:
    touches: set[Touch] = field(default_factory=set)
    # Touched statements that were there before this write, and so may be some fact's evidence.
    earlier: set[int] = field(default_factory=set)
    aliases: set[int] = field(default_factory=set)
    # Aliases whose entity, names or class changed, or that a judgement of identity names.
    regrouped: set[int] = field(default_factory=set)
    # Properties whose axioms changed, so that all that follows from them is derived anew.
    derivations: set[str] = field(default_factory=set)

    def add(self, touches: Iterable[Touch]) -> None:
        for touch in touches:
            self.touches.add(touch)
            self.aliases.add(touch.subject)
            if touch.object:
                self.aliases.add(touch.object)

    def add_stored(self, statements: QuerySet[Statement]) -> None:
        self.add(self._stored(statements))

    def reread(self, statements: QuerySet[Statement]) -> None:
        """For those that count just as before, so that no entity can have changed."""
        self.touches.update(self._stored(statements))

    def _stored(self, statements: QuerySet[Statement]) -> Iterator[Touch]:
        found = statements.values_list("id", "property", "subject_id", "object_id", "version__document_id")
        for statement, key, *rest in found:
            self.earlier.add(statement)
            yield Touch(intern(key), *rest)
