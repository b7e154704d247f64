"""Cuts a text into passages. Each should be about one thing, since it gets one vector."""

import re
from collections.abc import Iterator

from semantic_text_splitter import TextSplitter

from kb.documents.chunks import chunks

# The local model reads 256 tokens.
LONGEST = 500
# A heading or a greeting goes with the paragraph after it.
_SHORTEST = 60
_PARAGRAPHS = re.compile(rf"\S.{{{_SHORTEST},}}?(?=\n\s*\n|\Z)|\S.*", re.DOTALL)


def passages_of(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset. An edit moves few of their ends, so a new version shares most of its vectors."""
    splitter = TextSplitter(LONGEST)
    for chunk in chunks(text):
        for paragraph in _PARAGRAPHS.finditer(chunk.text):
            for start, passage in splitter.chunk_indices(paragraph[0]):
                yield chunk.start + paragraph.start() + start, passage
