"""Where a document's current version may say, in other words, what a stale fact says."""

import heapq
from collections.abc import Collection, Iterator, Sequence

from rapidfuzz import fuzz, utils

from governance.governor.items import LONGEST_QUOTE, Passage, Stated
from governance.governor.words import names_target, share_named
from kb.models import Document, Version
from kb.reading.english.sentences import sentences

SHOWN = 3
_SHORTLIST = 40
_LEAD = 300


def current_versions(facts: Sequence[Stated]) -> dict[int, Version]:
    """By document."""
    documents = Document.objects.filter(id__in={found for fact in facts for found in _documents_of(fact)})
    return {document.id: document.version for document in documents.select_related("current")}


def rewordings(facts: Sequence[Stated]) -> dict[int, list[Passage]]:
    """By fact, the likeliest first."""
    versions = current_versions(facts) if facts else {}
    return {fact.view["id"]: _nearest(fact, [versions[found] for found in _documents_of(fact)]) for fact in facts}


def _documents_of(fact: Stated) -> Collection[int]:
    return sorted({quote["document"]["id"] for quote in fact.view["evidence"] if quote["document"]})


def _nearest(fact: Stated, versions: list[Version]) -> list[Passage]:
    wanted = " ".join([fact.sentence, *(passage.words for passage in fact.passages)])

    def likeness(passage: Passage) -> float:
        return fuzz.token_set_ratio(wanted, passage.words, processor=utils.default_process) / 100

    def promise(passage: Passage) -> float:
        return 2 * names_target(fact, passage) + share_named(fact.subject, passage.words) + likeness(passage)

    shortlist = heapq.nlargest(_SHORTLIST, (found for version in versions for found in _passages(version)), likeness)
    return heapq.nlargest(SHOWN, shortlist, promise)


def _passages(version: Version) -> Iterator[Passage]:
    for sentence in sentences(version.text):
        before = version.text[max(0, sentence.start - _LEAD) : sentence.start]
        yield Passage(version.name, version.date, sentence.text[:LONGEST_QUOTE], before)
