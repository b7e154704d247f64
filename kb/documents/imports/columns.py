"""Which column is which."""

import re
from typing import NamedTuple

from kb.documents.tables import TOP_ROWS, Table
from kb.errors import Invalid
from kb.names import fold

_SPELLINGS = {
    "subject": (),
    "subject class": ("subject type",),
    "subject key": ("subject id",),
    "property": ("predicate", "relation"),
    "value": ("object",),
    "value class": ("value type", "object class", "object type"),
    "value key": ("value id", "object key", "object id"),
    "unit": ("currency",),
    "from": ("valid from", "from date", "start", "start date", "since"),
    "to": ("valid to", "to date", "end", "end date", "until"),
    "temporary": (),
    "confidence": (),
}
COLUMNS = tuple(_SPELLINGS)
_COLUMN_SPELLED = {spelling: column for column, others in _SPELLINGS.items() for spelling in (column, *others)}
_NEEDED = ("subject", "property", "value")
_NOTE = re.compile(r"\([^()]*\)")


class Header(NamedTuple):
    """`names` has a name from COLUMNS for each column that means something here, and its own heading for any other."""

    position: int
    names: list[str]


def plain_words(text: str) -> str:
    """Equal for "Valid_From", "valid from" and "validFrom"."""
    return fold(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", text))


def find_header(table: Table) -> Header | None:
    """None when the table is not one of facts."""
    for position, (number, cells) in enumerate(table.rows[:TOP_ROWS]):
        names = [_COLUMN_SPELLED.get(plain_words(_NOTE.sub("", cell)), cell) for cell in cells]
        known = [name for name in names if name in COLUMNS]
        missing = [name for name in _NEEDED if name not in known]
        if not missing:
            _check_names(number, names)
            return Header(position, names)
        if len(missing) == 1 and len(known) == len(names) > 3:
            raise Invalid(f"Row {number}: a table of facts needs a column named {missing[0]}.")
    return None


def _check_names(number: int, names: list[str]) -> None:
    for column in COLUMNS:
        if names.count(column) > 1:
            raise Invalid(f"Row {number}: two columns both mean {column!r}. Keep one.")
    unknown = [name for name in names if name not in COLUMNS]
    # A misspelt date column must not silently mean "no date".
    if unknown and (absent := [column for column in ("from", "to") if column not in names]):
        raise Invalid(
            f"Row {number}: the column {unknown[0][:40]!r} is not known, and none is named {absent[0]!r}. "
            f"Rename it, or add an empty column {absent[0]!r}."
        )
