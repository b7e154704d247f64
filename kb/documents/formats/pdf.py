from collections.abc import Iterator
from contextlib import closing
from functools import partial

import pypdfium2
import pypdfium2.raw as pdfium

from kb.documents.blocks import Block
from kb.documents.formats.pdf_lines import Line, page_lines, without_page_furniture
from kb.documents.formats.pdf_prose import compounds_in, mended, paragraphs
from kb.documents.formats.pdf_tables import table_at
from kb.documents.limits import MAX_CHARACTERS, MAX_PAGES, check_count
from kb.documents.tables import table_of
from kb.errors import Invalid

_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)


def read(data: bytes) -> Iterator[Block]:
    """PDFium is not thread-safe, even across documents: each PDF is read in a process of its own."""
    with closing(_opened(data)) as document:
        check_count(len(document), MAX_PAGES, "pages")
        pages = []
        characters = 0
        for page in document:
            with closing(page), closing(page.get_textpage()) as text:
                characters += text.count_chars()
                check_count(characters, MAX_CHARACTERS, "characters of text")
                pages.append(page_lines(text))
    if not any(pages):
        raise Invalid("The PDF has no text, only images. Run it through text recognition (OCR) first.")
    yield from _blocks(list(without_page_furniture(pages)))
    if blank := [str(number) for number, lines in enumerate(pages, 1) if not lines]:
        yield f"Pages with no text, not read: {', '.join(blank)}"


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Invalid("The PDF is encrypted. Save a copy with no password.") from None
        raise


def _blocks(lines: list[Line]) -> Iterator[Block]:
    mend = partial(mended, compounds=compounds_in(lines))
    prose_start = index = 0
    while index < len(lines):
        rows, end = table_at(lines, index)
        if rows:
            yield from map(mend, paragraphs(lines[prose_start:index]))
            yield table_of(map(mend, cells) for cells in rows)
            prose_start = end
        index = end
    yield from map(mend, paragraphs(lines[prose_start:]))
