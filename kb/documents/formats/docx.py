from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from kb.documents.blocks import Block
from kb.documents.formats.archive import checked_archive
from kb.documents.limits import MAX_CELLS, check_count
from kb.documents.tables import Heads, table_of

_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r"))
# Tracked deletions, and the second copy of a text box that Word keeps for older readers.
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")


def read(data: bytes) -> Iterator[Block]:
    """Walks the XML, because `paragraph.text` leaves out tracked insertions, content controls and text boxes."""
    document = docx.Document(checked_archive(data))
    parts = [link.target_part for link in document.part.rels.values() if not link.is_external]
    heads, feet = ([part.element for part in parts if f"/{kind}" in part.partname] for kind in ("header", "footer"))
    notes = [parse_xml(part.blob) for part in parts if part.partname.endswith("notes.xml")]
    for root in (*heads, document.element, *notes, *feet):
        _remove_unseen(root)
        yield from _blocks(root)


def _remove_unseen(root: Any) -> None:
    for unseen in list(root.iter(*_UNSEEN)):
        # A deleted row is marked in its properties.
        gone = unseen.getparent().getparent() if unseen.getparent().tag == qn("w:trPr") else unseen
        gone.getparent().remove(gone)


def _nearest(element: Any, *tags: str) -> Iterator[Any]:
    """The descendants with one of the tags, but not those inside them."""
    for child in element:
        if child.tag in tags:
            yield child
        else:
            yield from _nearest(child, *tags)


def _blocks(container: Any) -> Iterator[Block]:
    for element in _nearest(container, _PARAGRAPH, _TABLE):
        if element.tag == _PARAGRAPH:
            yield _text(element)
            yield from _blocks(element)
            continue
        rows = [list(_nearest(row, _CELL)) for row in _nearest(element, _ROW)]
        if len(rows) < 2 or next(element.iterdescendants(_TABLE), None) is not None:
            # It lays out the page.
            for cells in rows:
                for cell in cells:
                    yield from _blocks(cell)
        else:
            yield table_of(_grid(rows), heads=_heads(element, rows[0]))


def _text(paragraph: Any) -> str:
    return "".join(run.text for run in _nearest(paragraph, _RUN))


def _grid(rows: list[list[Any]]) -> Iterator[list[str]]:
    """A merged cell gives its text to every place that it covers."""
    above: list[str] = []
    for cells in rows:
        skipped = next(cells[0].iterancestors(_ROW)).grid_before if cells else 0
        check_count(skipped + sum(cell.grid_span for cell in cells), MAX_CELLS, "cells in a table")
        texts = [""] * skipped
        for cell in cells:
            carried = cell.vMerge == "continue" and len(texts) < len(above)
            texts += [above[len(texts)] if carried else " ".join(map(_text, cell.iter(_PARAGRAPH)))] * cell.grid_span
        yield (above := texts)


def _heads(table: Any, first_row: list[Any]) -> Heads:
    bold = [bool(cell.xpath(".//w:r/w:rPr/w:b[not(@w:val='0' or @w:val='false')]")) for cell in first_row]
    if all(bold) or table.xpath("w:tr[1]/w:trPr/w:tblHeader"):
        return "top"
    return "side" if bold[0] else ""
