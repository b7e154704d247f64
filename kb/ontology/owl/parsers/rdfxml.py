"""RDF/XML with internal entities only, and a bound on what they expand to."""

import re
from io import BytesIO
from typing import Any
from xml.sax import SAXParseException
from xml.sax.expatreader import ExpatParser
from xml.sax.xmlreader import InputSource

from rdflib import OWL
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler

from kb.errors import Invalid
from kb.ontology.owl.options import MAX_DEPTH, MAX_ENTITIES, MAX_EXPANSION, MAX_NAMESPACES
from kb.ontology.owl.triples import Collector, check_iri

_PREDEFINED = dict.fromkeys(("lt", "gt", "amp", "apos", "quot"), 1)


def parse(data: bytes, collector: Collector, base: str) -> None:
    source = InputSource(base)
    source.setByteStream(BytesIO(data))
    parser = _GuardedParser(collector, references=data.count(b"&"))
    parser.setContentHandler(RDFXMLHandler(collector))  # type: ignore[arg-type]
    try:
        parser.parse(source)
    except SAXParseException as error:
        raise ValueError(f"line {error.getLineNumber()}: {error.getMessage()}") from None


class _GuardedParser(ExpatParser):
    """defusedxml allows all entities or none, and ontology editors write their namespaces as entities."""

    _parser: Any

    def __init__(self, collector: Collector, references: int) -> None:
        super().__init__(namespaceHandling=1, bufsize=2**20)
        self._collector, self._references = collector, references
        self._lengths: dict[str, int] = {}
        self._depth = self._prefixes = 0

    def reset(self) -> None:
        super().reset()
        self._parser.StartDoctypeDeclHandler = self._check_doctype
        self._parser.EntityDeclHandler = self._check_entity
        self._parser.AttlistDeclHandler = self._check_default
        # rdflib joins the pieces of a text in quadratic time.
        self._parser.buffer_text, self._parser.buffer_size = True, 2**20

    def _check_doctype(self, name: str, system_id: str | None, *_: object) -> None:
        if system_id is not None:
            raise Invalid(f"The file needs the external DTD {system_id[:200]!r}, and import fetches nothing.")

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        entity = f"entity {name[:100]!r}"
        if value is None:
            raise Invalid(f"The file declares the external {entity}, and import fetches nothing.")
        if is_parameter or "<" in value:
            raise Invalid(f"The {entity} holds markup. Only entities that hold plain text are read.")
        if len(self._lengths) >= MAX_ENTITIES:
            raise Invalid(f"The file declares more than the limit of {MAX_ENTITIES} entities.")
        length = len(value)
        for inner in re.findall(r"&([^#&;][^&;]*);", value):
            if inner not in _PREDEFINED and inner not in self._lengths:
                raise Invalid(f"The {entity} uses {inner[:100]!r} before that is declared.")
            length += self._lengths.get(inner, 0)
        # As if every reference in the file were to this one: nothing has to be expanded to know.
        if length * self._references > MAX_EXPANSION:
            raise Invalid(f"The {entity} could expand the file past the limit of {MAX_EXPANSION >> 20} MB.")
        self._lengths[name] = length

    def _check_default(self, element: str, name: str, kind: str, default: str | None, *_: object) -> None:
        if default is not None:
            raise Invalid(f"The DTD gives the attribute {name[:100]!r} a default. Only its entities are read.")

    def start_namespace_decl(self, prefix: str | None, uri: str) -> None:
        check_iri(uri or "")
        # For each, rdflib keeps a copy of all the others.
        self._prefixes += 1
        if self._prefixes > MAX_NAMESPACES:
            raise Invalid(f"The file declares more than the limit of {MAX_NAMESPACES:,} namespaces at once.")
        super().start_namespace_decl(prefix, uri)

    def end_namespace_decl(self, prefix: str | None) -> None:
        self._prefixes -= 1
        super().end_namespace_decl(prefix)

    def start_element_ns(self, name: str, attrs: Any) -> None:
        if self._depth == 0 and name.split()[:2] == [str(OWL), "Ontology"]:
            raise Invalid("The file is OWL/XML. Save it as RDF/XML, Turtle or JSON-LD.")
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Invalid(f"The file is nested deeper than the limit of {MAX_DEPTH} levels.")
        self._collector.check_time()
        super().start_element_ns(name, attrs)

    def end_element_ns(self, name: str) -> None:
        self._depth -= 1
        super().end_element_ns(name)
