import re
from collections.abc import Iterator
from typing import Any

import lxml.html
from inscriptis.html_engine import Inscriptis

from kb.documents.blocks import Block, text_of, visible
from kb.documents.formats.decoding import decode
from kb.documents.limits import MAX_CELLS, check_count
from kb.documents.tables import Heads, Table, table_of
from kb.errors import Invalid

_UNSEEN = "//script | //style | //template | //del | //body//*[@hidden]"
_ROWS = "tr | thead/tr | tbody/tr | tfoot/tr"
_PARAGRAPHS = ("p", "h1", "h2", "h3", "h4", "h5", "h6")
_TABLE_PARTS = ("table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th")


def read(data: bytes) -> Iterator[Block]:
    return html_blocks(decode(data))


def html_blocks(html: str) -> Iterator[Block]:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    page: Any = lxml.html.document_fromstring(visible(html).encode() + b"<p>", parser)
    # The parser stops without raising, which would lose the rest of the page.
    for fault in parser.error_log.filter_from_fatals():
        raise Invalid(f"Line {fault.line}: the HTML cannot be read ({fault.message.strip()}).")
    for unseen in page.xpath(_UNSEEN):
        unseen.drop_tree()
    for table in page.xpath("//table[not(.//table)][not(@role='presentation')]"):
        rows = [row.xpath("td | th") for row in table.xpath(_ROWS)]
        if sum(len(cells) > 1 for cells in rows) > 1:
            lines = text_of([_table(table, rows)])
            table.clear(keep_tail=True)
            table.tag, table.text = "pre", f"\n\n{lines}\n\n"
    # The tables that are left lay out the page.
    for part in page.iter(*_TABLE_PARTS):
        part.tag = "div"
    yield from re.split(r"\n\s*\n", Inscriptis(page).get_text())


def _table(table: Any, rows: list[list[Any]]) -> Table:
    top = next(cells for cells in rows if len(cells) > 1)
    marked = [cell.tag == "th" or bool(cell.xpath("ancestor::thead | .//b | .//strong")) for cell in top]
    heads: Heads = "top" if all(marked) else "side" if marked[0] else ""
    return table_of(_grid(rows), " ".join(map(_text, table.findall("caption"))), heads)


def _text(cell: Any) -> str:
    for parting in cell.iter("br", "div", "li", *_PARAGRAPHS):
        parting.text, parting.tail = f" {parting.text or ''}", f" {parting.tail or ''}"
    return str(cell.text_content())


def _grid(rows: list[list[Any]]) -> Iterator[list[str]]:
    """A merged cell gives its text to every place that it covers."""
    reaching: dict[int, tuple[int, str]] = {}
    for number, cells in enumerate(rows):
        reaching = {column: (end, text) for column, (end, text) in reaching.items() if end > number}
        column = 0
        for cell in cells:
            while column in reaching:
                column += 1
            covered = range(column, column + _span(cell, "colspan"))
            check_count(covered.stop, MAX_CELLS, "cells in a table")
            reaching.update(dict.fromkeys(covered, (number + _span(cell, "rowspan"), _text(cell))))
        yield [reaching[column][1] if column in reaching else "" for column in range(max(reaching, default=-1) + 1)]


def _span(cell: Any, attribute: str) -> int:
    span = cell.get(attribute, "").strip()
    return max(int(span), 1) if span.isdecimal() and len(span) < 5 else 1
