"""A PDF page's lines, and where they lie."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

# Stands for a hyphen that ends a line. PDFium reports one as U+0002.
BREAK_HYPHEN = "\ufffe"
_WORD = re.compile(rf"[^\s{BREAK_HYPHEN}]+{BREAK_HYPHEN}?")
# In line heights. A gap is no space between words if it is wide, or narrower but with no space drawn in it.
_WIDE_GAP, _BARE_GAP = 1.2, 0.4
_PAGE_NUMBER = re.compile(r"(?:page |[-–] ?)?(\d{1,4})(?: ?(?:of|/) ?\d{1,4}| ?[-–])?", re.IGNORECASE)
_NUMBERING = re.compile(r"\bpage \d+", re.IGNORECASE)


class Piece(NamedTuple):
    """Words with no more than a space between them."""

    text: str
    left: float
    right: float


class Line(NamedTuple):
    pieces: list[Piece]
    bottom: float
    height: float
    first_word_width: float

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @property
    def top(self) -> float:
        return self.bottom + self.height


def page_lines(page: pypdfium2.PdfTextPage) -> list[Line]:
    """In the order in which they are drawn, which keeps columns apart."""
    handle, first, last = page.raw, pdfium.FS_RECTF(), pdfium.FS_RECTF()
    text = _characters(page)

    def is_drawn(index: int) -> bool:
        return bool(pdfium.FPDFText_IsGenerated(handle, index) == 0)

    # TeX draws no spaces at all.
    draws_spaces = any(is_drawn(space.start()) for space in re.finditer(" ", text))
    lines: list[Line] = []
    words: list[str] = []
    left = right = 0.0
    for word in _WORD.finditer(text):
        start, end = word.span()
        pdfium.FPDFText_GetLooseCharBox(handle, start, first)
        pdfium.FPDFText_GetLooseCharBox(handle, end - 1, last)
        height = max(first.top - first.bottom, 1)
        gap = (first.left - right) / height
        new_line = not lines or _leaves(lines[-1], gap, first.bottom, height)
        if new_line or gap > _WIDE_GAP or (gap > _BARE_GAP and draws_spaces and not is_drawn(start - 1)):
            if words:
                lines[-1].pieces.append(_piece(words, left, right))
            words, left = [], first.left
        if new_line:
            lines.append(Line([], first.bottom, height, last.right - first.left))
        words.append(word[0])
        right = last.right
    if words:
        lines[-1].pieces.append(_piece(words, left, right))
    return lines


def _piece(words: list[str], left: float, right: float) -> Piece:
    # PDFium gives a character beyond U+FFFF as two halves.
    return Piece(" ".join(words).encode("utf-16", "surrogatepass").decode("utf-16", "ignore"), left, right)


def _characters(page: pypdfium2.PdfTextPage) -> str:
    """One code for each of PDFium's characters, so that a place in the text is a place on the page."""
    count = page.count_chars()
    text: str = page.get_text_range()
    if len(text) != count:
        text = "".join(chr(pdfium.FPDFText_GetUnicode(page.raw, index)) for index in range(count))
    return text.replace("\x02", BREAK_HYPHEN)


def _leaves(line: Line, gap: float, bottom: float, height: float) -> bool:
    """A superscript stays on its line. A cell set half a line lower does not."""
    return abs(line.bottom - bottom) > (0.6 if gap < _BARE_GAP else 0.3) * max(height, line.height)


def without_page_furniture(pages: list[list[Line]]) -> Iterator[Line]:
    """Page numbers and running heads would land inside the sentence that crosses a page. Each head is kept once."""
    repeats = Counter(_mark(lines[index]) for lines in pages for index in _edges(lines))
    running: dict[tuple[str, int], list[Line]] = {}
    for page, lines in enumerate(pages):
        edges = _edges(lines)
        for index, line in enumerate(lines):
            if index not in edges:
                yield line
            elif (number := _PAGE_NUMBER.fullmatch(line.text)) and int(number[1]) <= len(pages) + 100:
                continue
            elif repeats[_mark(line)] < max(2, len(pages) / 3):
                yield line
            elif page == index == 0 and line.top == max(other.top for other in lines):
                running[_mark(line)] = []
                yield line
            else:
                running.setdefault(_mark(line), [line._replace(pieces=[line.pieces[0]._replace(text=line.text)])])
    for kept in running.values():
        yield from kept


def _edges(lines: list[Line]) -> set[int]:
    by_height = sorted(range(len(lines)), key=lambda index: lines[index].bottom)
    return {*by_height[:1], *by_height[-1:]}


def _mark(line: Line) -> tuple[str, int]:
    """Equal for a head or foot on any page."""
    words = " ".join(piece.text for piece in line.pieces if not _PAGE_NUMBER.fullmatch(piece.text))
    return _NUMBERING.sub("", words or line.text), round(line.bottom)
