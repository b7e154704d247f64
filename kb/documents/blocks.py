"""What every format is read into, paragraphs and tables, and the one way those become a document's text."""

import re
import unicodedata
from collections.abc import Iterable

from kb.documents.limits import MAX_CHARACTERS, check_count
from kb.documents.tables import Table, table_lines
from kb.quotes import squeeze

Block = str | Table

# Terminal colours, controls, soft hyphens, zero-width spaces, byte-order marks and halves of characters.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]"
)


def visible(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def text_of(blocks: Iterable[Block]) -> str:
    """Blocks are parted by an empty line. No line breaks a sentence or a row."""
    parts = []
    length = 0
    for block in blocks:
        lines = []
        for line in block.splitlines() if isinstance(block, str) else table_lines(block):
            # Headers repeated on every row can make far more text than the file held.
            length += len(line)
            check_count(length, MAX_CHARACTERS, "characters of text")
            if tidy := squeeze(visible(line)):
                lines.append(tidy)
        if lines:
            parts.append("\n".join(lines))
    return "\n\n".join(parts)
