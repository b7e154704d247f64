"""CSV for spreadsheets: one row a fact, with its first quote."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from kb.ledger.describe import FactView

_OWN_COLUMNS = (
    *("value", "unit", "valid_from", "valid_to", "holds_from", "holds_to", "confidence"),
    *("temporary", "disputed", "stale", "implied", "derived"),
)
_COLUMNS = (
    *("id", "subject_id", "subject", "property", "object_id", "object", *_OWN_COLUMNS, "flags"),
    *("document", "document_date", "quote", "evidence_count"),
)
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?", re.ASCII)


def write(batches: Iterable[list[FactView]]) -> Iterator[bytes]:
    # Without the mark, Excel takes the file for its local encoding.
    yield codecs.BOM_UTF8 + _lines([_COLUMNS])
    for batch in batches:
        yield _lines([_inert(cell) for cell in _row(fact)] for fact in batch)


def _lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    # All quoted: a spreadsheet that splits on semicolons then finds no new cell inside a quote.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def _row(fact: FactView) -> Iterator[Any]:
    target, fields = fact["object"], dict(fact)
    yield from (fact["id"], fact["subject"]["id"], fact["subject"]["name"], fact["property"])
    yield from (target["id"], target["name"]) if target else (None, None)
    yield from (fields[column] for column in _OWN_COLUMNS)
    yield " ".join(fact["flags"])
    first = fact["evidence"][0]
    yield from (first["document"]["name"], first["document"]["date"]) if first["document"] else (None, None)
    yield from (first["quote"], fact["evidence_count"])


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if not isinstance(cell, str) or _NEGATIVE_NUMBER.fullmatch(cell):
        return cell
    opener = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    return f"'{cell}" if opener in ("=", "+", "-", "@") else cell
