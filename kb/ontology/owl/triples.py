"""A file's triples. Each is marked when it is used, so that the import can say what it did not take over."""

import time
from collections.abc import Iterator
from typing import Any

from rdflib import RDF, Graph, Literal
from rdflib.term import Node

from kb.errors import Invalid
from kb.ontology.owl.options import MAX_IRI, MAX_SECONDS, MAX_TRIPLES


class Triples:
    def __init__(self) -> None:
        # By subject, predicate and object: whether the triple is still unused.
        self._unused: dict[Node, dict[Node, dict[Node, bool]]] = {}

    def add(self, subject: Node, predicate: Node, value: Node) -> None:
        self._unused.setdefault(subject, {}).setdefault(predicate, {})[value] = True

    def subjects(self) -> list[Node]:
        return list(self._unused)

    def values(self, subject: Node, *predicates: Node) -> list[Node]:
        said = self._unused.get(subject, {})
        return [value for predicate in predicates for value in said.get(predicate, ())]

    def use(self, subject: Node, predicate: Node, value: Node) -> bool:
        """Marks the triple as used, and tells whether the file has it."""
        values = self._unused.get(subject, {}).get(predicate, {})
        if value in values:
            values[value] = False
        return value in values

    def take(self, subject: Node, *predicates: Node) -> list[Node]:
        return [
            value
            for predicate in predicates
            for value in self.values(subject, predicate)
            if self.use(subject, predicate, value)
        ]

    def is_a(self, subject: Node, *types: Node) -> bool:
        return any(one in types for one in self.values(subject, RDF.type))

    def members(self, head: Node) -> list[Node]:
        """Those of an RDF list. A broken or circular list has none."""
        found: dict[Node, Node] = {}
        while head != RDF.nil:
            first, rest = self.values(head, RDF.first), self.values(head, RDF.rest)
            if head in found or len(first) != 1 or len(rest) != 1:
                return []
            found[head], head = first[0], rest[0]
        return list(found.values())

    def all(self) -> Iterator[tuple[Node, Node, Node]]:
        for subject, said in self._unused.items():
            for predicate, values in said.items():
                yield from ((subject, predicate, value) for value in values)

    def unused(self) -> Iterator[tuple[Node, Node, Node]]:
        return ((one, predicate, value) for one, predicate, value in self.all() if self._unused[one][predicate][value])


class Collector(Graph):
    """What rdflib's parsers write to. It stops them at the first limit, and merges named graphs."""

    def __init__(self) -> None:
        super().__init__(bind_namespaces="none")
        self.collected = Triples()
        self._count = 0
        self._deadline = time.thread_time() + MAX_SECONDS

    def add(self, triple: tuple[Node, Node, Node]) -> "Collector":
        self._count += 1
        if self._count > MAX_TRIPLES:
            raise Invalid(f"The file has more than the limit of {MAX_TRIPLES:,} triples. Split it.")
        self.check_time()
        for node in triple:
            if not isinstance(node, Literal):
                check_iri(str(node))
            # Encoding fails on half a character.
            if b"\x00" in str(node).encode():
                raise Invalid("The file contains a NUL character, so it is not text.")
        self.collected.add(*triple)
        return self

    def bind(self, *args: Any, **options: Any) -> None:
        """Prefixes are not kept, and rdflib takes quadratic time over them."""

    def check_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise Invalid(f"The file takes more than the limit of {MAX_SECONDS} seconds to parse.")


def check_iri(iri: str) -> None:
    if len(iri) > MAX_IRI:
        raise Invalid(f"An IRI is longer than the limit of {MAX_IRI:,} characters: {iri[:60]!r}…")
