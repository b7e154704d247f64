"""Paragraphs from where lines lie on a page."""

import re
from collections.abc import Iterator

from kb.documents.formats.pdf_lines import BREAK_HYPHEN, Line
from kb.documents.wrapping import continues, ends_sentence, joined

_BROKEN_WORD = re.compile(rf"(\w{{0,40}}){BREAK_HYPHEN} ?(\w*)")
_COMPOUND = re.compile(r"(?<!\w)(?=(\w+-\w+))")
# In line heights: single and double spacing, and the narrowest column of prose.
_SINGLE, _DOUBLE, _LEAST_MEASURE = 1.5, 2.2, 10
_LONGEST_SENTENCE_LINES = 12


def paragraphs(lines: list[Line]) -> Iterator[str]:
    run: list[str] = []
    for index, line in enumerate(lines):
        run.append(line.text)
        if index + 1 == len(lines) or not _wraps(lines, index):
            yield joined(run)
            run = []


def _wraps(lines: list[Line], index: int) -> bool:
    line, following = lines[index : index + 2]
    # Negative on a new page or in a new column.
    text, drop = line.text, (line.bottom - following.bottom) / line.height
    if text.endswith(BREAK_HYPHEN):
        return True
    if drop > _DOUBLE:
        return False
    other_size = abs(line.height - following.height) > 0.15 * line.height
    if other_size or (ends_sentence(text) and not 0 < drop <= _SINGLE):
        return continues(text, following.text, full=False)
    measure = max(_width(line), _width(following))
    full = measure > _LEAST_MEASURE * line.height and _width(line) + following.first_word_width > 0.85 * measure
    # An address or a list of names also has a longest line, but no sentence.
    in_prose = any(ends_sentence(later.text) for later in lines[index + 1 : index + _LONGEST_SENTENCE_LINES])
    return continues(text, following.text, full=full and in_prose)


def _width(line: Line) -> float:
    return line.pieces[-1].right - line.pieces[0].left


def compounds_in(lines: list[Line]) -> set[str]:
    return {word for line in lines if "-" in (text := line.text) for word in _COMPOUND.findall(text.lower())}


def mended(text: str, compounds: set[str]) -> str:
    """A hyphen that ended a line stays only in a name, or in a word that the document hyphenates elsewhere."""

    def mend(match: re.Match[str]) -> str:
        compound = f"{match[1]}-{match[2]}"
        return match[1] + match[2] if match[2][:1].islower() and compound.lower() not in compounds else compound

    return _BROKEN_WORD.sub(mend, text) if BREAK_HYPHEN in text else text
