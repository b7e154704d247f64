"""Turtle, and so N-Triples. It has no way to name another file."""

import re

from rdflib import URIRef
from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser

from kb.errors import Invalid
from kb.ontology.owl.options import MAX_TURTLE_STRING
from kb.ontology.owl.triples import Collector, check_iri


class _Sink(RDFSink):
    def newSymbol(self, *args: str) -> URIRef:
        # Before any triple is complete: each use of a long prefix is a copy of it.
        check_iri(args[0])
        return super().newSymbol(*args)


class _Parser(SinkParser):
    def __init__(self, collector: Collector, base: str) -> None:
        super().__init__(_Sink(collector), baseURI=base, turtle=True)
        self._collector = collector

    def strconst(self, argstr: str, i: int, delim: str) -> tuple[int, str]:
        """rdflib reads a string in quadratic time, so its end is found first."""
        self._collector.check_time()
        limit = i + MAX_TURTLE_STRING + 1
        body = re.compile(rf"(?s:\\.?|(?!{delim}).)*+").match(argstr, i, limit)
        if body and body.end() == limit:
            raise Invalid(f"A string is longer than the limit of {MAX_TURTLE_STRING:,} characters, or is not closed.")
        return super().strconst(argstr, i, delim)


def parse(text: str, collector: Collector, base: str) -> None:
    try:
        # Without a last line break, a file that is cut short fails with no line number.
        _Parser(collector, base).loadBuf(text + "\n")
    except BadSyntax as error:
        # Its own line count runs ahead wherever it backtracked.
        line = text.count("\n", 0, error._i if error._i >= 0 else None) + 1
        raise ValueError(f"line {line}: {error._why}") from None
