"""OWL's class expressions and data ranges, as far as a list of classes or a datatype can stand for them."""

from collections import defaultdict

from rdflib import OWL, RDFS, XSD, BNode
from rdflib.term import Node

from kb.errors import Invalid
from kb.ontology.owl.options import MAX_TRIPLES
from kb.ontology.owl.triples import Triples
from kb.ontology.owl.vocabulary import DATATYPE_TYPES, DATATYPES
from kb.ontology.schema import Datatype

MAX_STEPS = 3 * MAX_TRIPLES


class Expressions:
    def __init__(self, triples: Triples) -> None:
        self._triples = triples
        self._datatypes = _find_datatypes(triples)
        self._steps = 0

    def datatype(self, node: Node) -> Datatype | None:
        return self._datatypes.get(node) or ("text" if str(node).startswith(str(XSD)) else None)

    def parts(self, node: Node, *operators: Node) -> list[Node]:
        """What the expression joins by those operators, however nested. Anything else is its own only part."""
        waiting, seen, found = [node], set(), []
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                members = self.listed(node, *operators) if isinstance(node, BNode) else []
                waiting += reversed(members)
                if not members:
                    found.append(node)
        # A circular expression has no parts.
        return found or [node]

    def listed(self, node: Node, *predicates: Node) -> list[Node]:
        return [member for head in self._triples.values(node, *predicates) for member in self.members(head)]

    def members(self, head: Node) -> list[Node]:
        members = self._triples.members(head)
        # Terms can share one long list, so the file's size does not bound this.
        self._steps += len(members)
        if self._steps > MAX_STEPS:
            raise Invalid(f"The file's lists, counted at each use, pass the limit of {MAX_STEPS:,} members.")
        return members


def _find_datatypes(triples: Triples) -> dict[Node, Datatype]:
    """A datatype of the file's own counts as the one it narrows, and as text when it names none."""
    narrower = defaultdict(list)
    for node in triples.subjects():
        for wider in triples.values(node, RDFS.subClassOf, OWL.onDatatype, OWL.equivalentClass):
            narrower[wider].append(node)
    found: dict[Node, Datatype] = {}

    def spread(roots: dict[Node, Datatype]) -> None:
        found.update(roots)
        reached = list(roots)
        for wider in reached:
            for node in narrower[wider]:
                if node not in found:
                    found[node] = found[wider]
                    reached.append(node)

    spread(DATATYPES)
    spread({node: "text" for node in triples.subjects() if node not in found and triples.is_a(node, *DATATYPE_TYPES)})
    return found
