"""What the governor is asked about, and what it answers."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from governance.duplicates.pairs import PairView
from governance.models import Topic
from kb.ledger.describe import EvidenceView, FactView
from kb.ontology.schema import Property
from kb.wording import target_words

KINDS: Mapping[str, tuple[str, ...]] = {
    Topic.DUPLICATES: ("merge", "keep_apart"),
    Topic.FACTS: ("confirm", "reject"),
    Topic.CONFLICTS: ("close_old", "retime_new", "keep_both", "reject_new"),
}
DATE_FIELDS: Mapping[str, str] = {"close_old": "valid_to", "retime_new": "valid_from"}
LONGEST_QUOTE = 600


class Passage(NamedTuple):
    """Words of a document, between the text on either side of them."""

    document: str
    date: str
    words: str
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Stated:
    """A fact with its evidence."""

    view: FactView
    declared: Property
    claims: frozenset[int]
    passages: Sequence[Passage]

    @property
    def subject(self) -> str:
        return self.view["subject"]["name"]

    @property
    def target(self) -> str:
        return target_words(self.view, self.declared)

    @property
    def sentence(self) -> str:
        return f"{self.subject} · {self.declared.title} · {self.target}"

    @property
    def dated_sentence(self) -> str:
        start, end = self.view["valid_from"], self.view["valid_to"]
        dates = " ".join(filter(None, (start and f"from {start}", end and f"to {end}")))
        return f"{self.sentence} ({dates})" if dates else self.sentence

    def marks(self) -> list[Any]:
        """Its row, its last day and whether it is disputed all move with its rivals, so they are left out."""
        view = self.view
        said = [view["subject"], view["property"], view["object"], view["value"], view["valid_from"], view["valid_to"]]
        return [*said, view["confidence"], view["stale"], sorted(passage[:3] for passage in self.passages)]


@dataclass(frozen=True)
class Item:
    topic: Topic
    # The id of its pair, fact or conflict.
    row: int
    seen_at: datetime
    # Why it waits: a pair's signal, "doubtful", "stale", or a conflict's reason.
    cause: str
    # One fact, or a conflict's old and new. For a pair, none.
    facts: Sequence[Stated] = ()
    pair: PairView | None = None
    # For a stale fact: the sentences of its documents' current versions that come nearest to it.
    rewordings: Sequence[Passage] = ()

    @property
    def summary(self) -> str:
        if self.pair:
            return f"{self.pair['entity']['name']} and {self.pair['into']['name']}"
        return " against ".join(fact.dated_sentence for fact in self.facts)

    @property
    def fingerprint(self) -> str:
        marks = [self.topic.value, self.cause, *(fact.marks() for fact in self.facts)]
        marks += [passage.words for passage in self.rewordings]
        if self.pair:
            marks += [sorted(self.aliases), sorted(self.pair["cautions"])]
        return hashlib.blake2b(repr(marks).encode(), digest_size=16).hexdigest()

    @property
    def claims(self) -> set[int]:
        return {claim for fact in self.facts for claim in fact.claims}

    @property
    def aliases(self) -> set[int]:
        if self.pair:
            return {self.pair["entity"]["id"], self.pair["into"]["id"]}
        return {end["id"] for fact in self.facts for end in (fact.view["subject"], fact.view["object"]) if end}

    @property
    def evidence(self) -> list[list[EvidenceView]]:
        """For each side."""
        if self.pair:
            sides = (self.pair["entity"], self.pair["into"])
            return [[quote for fact in side["facts"] for quote in fact["evidence"][:1]] for side in sides]
        return [fact.view["evidence"] for fact in self.facts]

    def body(self, kind: str, date: str = "", quote: str = "") -> dict[str, Any]:
        """The action that a person would send."""
        if self.pair:
            other = "into" if kind == "merge" else "other"
            return {"kind": kind, "entity": self.pair["entity"]["id"], other: self.pair["into"]["id"]}
        body: dict[str, Any] = {"kind": kind, "fact" if self.topic == Topic.FACTS else "conflict": self.row}
        if date and kind in DATE_FIELDS:
            body[DATE_FIELDS[kind]] = date
        if quote and kind == "confirm" and self.cause == "stale":
            body["quote"] = quote
        return body


@dataclass(frozen=True)
class Verdict:
    """What the model makes of an item, before any check. With no `kind`, it cannot tell."""

    kind: str
    confidence: float
    reason: str
    date: str = ""
    quote: str = ""
    # Why it may only be proposed, whatever its confidence.
    caveat: str = ""
    # The local model's figure before calibration.
    score: float | None = None


def passage_of(quote: EvidenceView, before: str = "", after: str = "") -> Passage:
    source, words = quote["document"], quote["quote"]
    name, date = (source["name"], source["date"] or "") if source else ("", "")
    return Passage(name, date, words[:LONGEST_QUOTE], before, after if len(words) <= LONGEST_QUOTE else "")
