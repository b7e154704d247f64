"""Turtle, and so N-Triples. It has no way to name another file."""

from rdflib import URIRef
from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser

from kb.ontology.owl.triples import Collector, check_iri


class _Sink(RDFSink):
    def newSymbol(self, *args: str) -> URIRef:
        # Before any triple is complete: each use of a long prefix is a copy of it.
        check_iri(args[0])
        return super().newSymbol(*args)


def parse(text: str, collector: Collector, base: str) -> None:
    try:
        # Without a last line break, a file that is cut short fails with no line number.
        SinkParser(_Sink(collector), baseURI=base, turtle=True).loadBuf(text + "\n")
    except BadSyntax as error:
        # Its own line count runs ahead wherever it backtracked.
        line = text.count("\n", 0, error._i if error._i >= 0 else None) + 1
        raise ValueError(f"line {line}: {error._why}") from None
