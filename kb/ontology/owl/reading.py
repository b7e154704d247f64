"""A file to drafts. This is the slow half of an import, and needs no base."""

from kb.errors import Invalid
from kb.ontology.owl.drafts import Drafter, Drafts
from kb.ontology.owl.leftovers import report_leftovers
from kb.ontology.owl.parsers import parse_triples
from kb.ontology.owl.report import Remarks


def read_drafts(data: bytes, language: str, remarks: Remarks) -> Drafts:
    triples = parse_triples(data)
    drafts = Drafter(triples, language, remarks).drafts()
    terms = {iri for of_kind in drafts.values() for iri in of_kind}
    if not terms:
        raise Invalid("The file defines no class and no property. Files that it imports are not fetched.")
    report_leftovers(triples, terms, remarks.left_out)
    return drafts
