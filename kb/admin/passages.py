"""A document's text, a window at a time: it may be far too long for one page."""

from dataclasses import dataclass

from django.db.models.functions import Substr
from django.http import HttpRequest

from kb.admin.paging import link_with, number_in
from kb.documents.limits import MAX_CHARACTERS
from kb.models import Statement, Version

WINDOW = 30_000
BEFORE_QUOTE = 2_000


@dataclass(frozen=True)
class Passage:
    version: Version
    before: str
    marked: str
    after: str
    previous_link: str
    next_link: str


def passage_of(request: HttpRequest, version: Version, quoted: Statement | None) -> Passage:
    mark = (quoted.quote_start or 0, quoted.quote_end or 0) if quoted else (0, 0)
    asked = number_in(request, "from")
    start = max(0, mark[0] - BEFORE_QUOTE) if asked is None else min(asked, MAX_CHARACTERS)
    found: str = Version.objects.values_list(Substr("text", start + 1, WINDOW + 1), flat=True).get(id=version.id)
    text = found[:WINDOW]
    first, last = (max(0, offset - start) for offset in mark)
    return Passage(
        version,
        text[:first],
        text[first:last],
        text[last:],
        link_with(request, "from", max(0, start - WINDOW)) if start else "",
        link_with(request, "from", start + WINDOW) if len(found) > WINDOW else "",
    )
