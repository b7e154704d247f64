"""What a queue implements. Register a subclass under the hook "queues"."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from kb.inputs import MAX_ID, Input, Prose
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.models import Base, Ruling
from kb.review.cards import Answer, Card, Proposal, Words

Row = TypeVar("Row", bound=Model)

TABS: dict[str, Words] = {
    "agent": _("Agent"),
    "errata": _("Errata"),
    "conflicts": _("Conflicts"),
    "duplicates": _("Duplicates"),
    "doubtful": _("Doubtful and stale"),
    "pending": _("Pending"),
    "alignment": _("Alignment"),
    "violations": _("Violations"),
}


class Filter(Input):
    words: Prose = ""
    property: Prose = ""
    kind: Prose = ""

    def is_set(self) -> bool:
        return bool(self.words or self.property or self.kind)


class Queue(Generic[Row]):
    """Rows that wait, and their cards. Nothing here may call a model."""

    # Its name in addresses.
    name: ClassVar[str]
    # A key of TABS. Queues that share a tab are told apart by their titles.
    tab: ClassVar[str]
    title: ClassVar[Words]
    # What comes here, said when it is empty.
    purpose: ClassVar[Words]
    # False for a list of what is already done, and can be reverted. It is left out of the counts.
    waits: ClassVar[bool] = True
    # Each of its items waits in another queue too, so it is left out of the total.
    repeats: ClassVar[bool] = False

    base_field: ClassVar[str] = "base"

    # What the filter looks in, as lookups from a row. Those left empty are not offered.
    searched: ClassVar[Sequence[str]] = ()
    property_field: ClassVar[str] = ""
    kind_field: ClassVar[str] = ""
    kinds: ClassVar[Mapping[str, Words]] = {}

    def waiting(self, base: Base) -> QuerySet[Row]:
        """Counted on every page, so it wants a partial index. An item leaves it once answered, here or anywhere else.

        Its SQL is kept, so it may depend only on the base's id and ontology.
        """
        raise NotImplementedError

    def refresh(self, base: Base) -> bool:
        """Called when somebody opens this queue, for one whose rows can lag behind the base. True if they did."""
        return False

    def ranked(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        """Those that change the most answers first, in a total order."""
        return rows.order_by("pk")

    def weighed(self, base: Base, rows: QuerySet[Row]) -> QuerySet[Row]:
        """Adds any alias that `ranked` needs. In `waiting`, its joins would slow the count."""
        return rows

    def in_order(self, base: Base, wanted: Filter) -> QuerySet[Row]:
        return self.ranked(self.weighed(base, self.narrowed(self.waiting(base), wanted)))

    def cards(self, base: Base, rows: Sequence[Row]) -> list[Card]:
        """One for each row, keyed `str(row.pk)`, in a number of queries that does not grow with the rows."""
        raise NotImplementedError

    def answer(self, base: Base, actor: Actor, row: Row, answer: Answer) -> None:
        """Runs under the base's lock, on a row that is still waiting. Raise `kb.errors.Refused` to refuse.

        Whatever actions it takes are reverted as one. If it takes none, the answer itself is logged as an action.
        """
        if answer.choice.action:
            act(base, actor, answer.action)

    def reopen(self, base: Base, key: str) -> None:
        """An answer given through `answer` was reverted, from any page, and so were its actions: let it wait again."""

    def restore(self, base: Base, ruling: Ruling) -> None:
        """After `reopen`, that revert was itself reverted: the answer's actions stand again, so let it stop waiting."""

    def proposals(self, base: Base, queue: str, keys: Sequence[str]) -> Mapping[str, Proposal]:
        """For an agent's queue: what it proposes for these items of another queue, to show on their own cards."""
        return {}

    def narrowed(self, rows: QuerySet[Row], wanted: Filter) -> QuerySet[Row]:
        if wanted.words and self.searched:
            found: dict[str, Any] = {f"{field}__icontains": wanted.words for field in self.searched}
            rows = rows.filter(Q(**found, _connector=Q.OR))
        for field, value in ((self.property_field, wanted.property), (self.kind_field, wanted.kind)):
            if field and value:
                rows = rows.filter(**{field: value})
        return rows

    def find(self, base: Base, keys: Sequence[str]) -> list[Row]:
        """Those of them that still wait."""
        return list(self.waiting(base).filter(pk__in=ids_in(keys)))

    def has_held(self, base: Base, key: str) -> bool:
        """Whether or not it still waits."""
        rows = self.waiting(base).model._default_manager.filter(pk__in=ids_in([key]))
        return rows.filter(**{self.base_field: base}).exists()

    def unanswered(self, base: Base, rows: QuerySet[Row], choice: str) -> QuerySet[Row]:
        """Less those given that choice: for one that changes nothing, so that the row stays."""
        given = base.rulings.filter(queue=self.name, item=OuterRef("pk"), choice=choice, action__active=True)
        return rows.filter(~Exists(given))


def ids_in(keys: Sequence[str]) -> list[int]:
    return [int(key) for key in keys if key.isascii() and key.isdecimal() and len(key) < len(str(MAX_ID))]
