import re
import threading
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

from kb.documents.blocks import Block
from kb.documents.formats.layout import Cell, Line, page_blocks
from kb.documents.limits import MAX_CHARACTERS, MAX_PAGES, check_count
from kb.errors import Invalid

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()
_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
# PDFium puts U+FFFE for a hyphen at the end of a line.
_WORD = re.compile(r"[^\s\ufffe]+\ufffe?")
# In line heights: words are closer than this, and columns further apart.
_COLUMN_GAP = 0.9


def read(data: bytes) -> Iterator[Block]:
    with _PDFIUM, closing(_opened(data)) as document:
        check_count(len(document), MAX_PAGES, "pages")
        pages = []
        characters = 0
        for page in document:
            with closing(page), closing(page.get_textpage()) as text:
                characters += text.count_chars()
                check_count(characters, MAX_CHARACTERS, "characters of text")
                pages.append(_lines(text))
    if not any(pages):
        raise Invalid("The PDF has no text, only images. Run it through text recognition (OCR) first.")
    yield from page_blocks(pages)
    if blank := [str(number) for number, lines in enumerate(pages, 1) if not lines]:
        yield f"Pages with no text, not read: {', '.join(blank)}"


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Invalid("The PDF is encrypted. Save a copy with no password.") from None
        raise


def _lines(page: pypdfium2.PdfTextPage) -> list[Line]:
    """Words in the order in which they are drawn, gathered into lines and, across wide gaps, into cells."""
    # One code for each of PDFium's characters, so that a place in the text is a place on the page.
    handle, first, last = page.raw, pdfium.FS_RECTF(), pdfium.FS_RECTF()
    text = "".join(chr(pdfium.FPDFText_GetUnicode(handle, index)) for index in range(page.count_chars()))
    lines: list[Line] = []
    for word in _WORD.finditer(text.replace("\x02", "\ufffe")):
        pdfium.FPDFText_GetLooseCharBox(handle, word.start(), first)
        pdfium.FPDFText_GetLooseCharBox(handle, word.end() - 1, last)
        height = first.top - first.bottom
        spelled = (
            word[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore") if not word[0].isascii() else word[0]
        )
        if not lines or abs(lines[-1].bottom - first.bottom) > 0.6 * max(height, lines[-1].height):
            lines.append(Line([], first.bottom, height, last.right - first.left))
        cells = lines[-1].cells
        if cells and first.left - cells[-1].right < _COLUMN_GAP * height:
            cells[-1] = Cell(f"{cells[-1].text} {spelled}", cells[-1].left, max(cells[-1].right, last.right))
        else:
            cells.append(Cell(spelled, first.left, last.right))
    return lines
