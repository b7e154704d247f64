"""The things that a chunk names, and the spots where its sentences mention them."""

from dataclasses import dataclass, field
from typing import Literal

from kb.ledger.drafts import MentionDraft
from kb.ontology.schema import Class, Ontology
from kb.reading.english.words import any_of

Sort = Literal["person", "organization", "project", "contract", ""]

# English has its own ways of naming and referring to these, whatever an ontology calls them.
_SORTS: dict[Sort, str] = {
    "person": "persons?|people|human|individual|employee|staff member|per",
    "organization": "organi[sz]ations?|company|business|firm|employer|org",
    "project": "projects?|programmes?|initiative",
    "contract": "contracts?|agreements?|leases?",
}
NOUNS: dict[Sort, tuple[str, ...]] = {
    "organization": ("company", "firm", "business", "club"),
    "project": ("project", "programme", "program"),
    "contract": ("contract", "agreement", "lease", "licence", "license"),
}


def sort_of(declared: Class, ontology: Ontology) -> Sort:
    lineage = [ontology.classes[key] for key in sorted(ontology.lineage(declared.key)) if key in ontology.classes]
    for words in (" ".join(each.title for each in lineage), " ".join(declared.description.split()[:3])):
        for sort, pattern in _SORTS.items():
            if any_of(pattern).search(words):
                return sort
    return ""


@dataclass(eq=False)
class Thing:
    """`terms` are roles that the document defines for it, such as "Tenant". They mean it in this document only."""

    name: str
    class_key: str
    sort: Sort
    other_names: list[str] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    pronoun: str = ""

    def mention(self, with_terms: bool = False) -> MentionDraft:
        others = [*self.other_names, *(f"the {term}" for term in self.terms if with_terms)]
        return MentionDraft.model_validate({"name": self.name, "class": self.class_key, "other_names": others[:20]})


@dataclass(frozen=True)
class Spot:
    """A thing, a value or a cue in a sentence. An `implied` thing is not in it, and has no extent."""

    start: int
    end: int
    kind: Literal["name", "reference", "implied", "title", "text", "number", "date", "boolean", "cue"]
    thing: Thing | None = None
    words: str = ""

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end
