import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO

from kb.documents.blocks import Block, visible
from kb.documents.formats.decoding import decode
from kb.documents.limits import MAX_CELLS, MAX_CHARACTERS, check_count
from kb.documents.tables import table_of
from kb.errors import Invalid

_SEPARATORS = "\t;|,"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]+')
_SAMPLE = 50_000

csv.field_size_limit(MAX_CHARACTERS)


def read(data: bytes) -> Iterator[Block]:
    text = visible(decode(data))
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text[:_SAMPLE], candidate))
    check_count(text.count(separator) + text.count("\n"), MAX_CELLS, "cells")
    yield table_of(_rows(text, separator))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    # Read leniently, a quotation mark left open would swallow the rows after it. Tabs need no quoting.
    reader = csv.reader(
        StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=separator != "\t"
    )
    line = 1
    try:
        for cells in reader:
            yield cells
            line = reader.line_num + 1
    except csv.Error:
        raise Invalid(f"Line {line}: a quotation mark is not closed at the end of its cell.") from None


def _regularity(sample: str, separator: str) -> tuple[int, int]:
    """How many rows it splits alike, and into how many cells. `csv.Sniffer` is misled by title rows."""
    rows = csv.reader(StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
