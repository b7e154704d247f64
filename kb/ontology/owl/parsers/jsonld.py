"""JSON-LD whose contexts are all in the file."""

import json
from typing import Any

from rdflib.plugins.parsers.jsonld import to_rdf

from kb.errors import Invalid
from kb.ontology.owl.options import MAX_DEPTH
from kb.ontology.owl.triples import Collector, check_iri


def parse(text: str, collector: Collector, base: str) -> None:
    document = json.loads(text)
    _check(document, 0, is_link=False, in_context=False)
    to_rdf(document, collector, base, version=1.1)


def _check(value: Any, depth: int, *, is_link: bool, in_context: bool) -> None:
    """rdflib opens any string under `@context` or `@import`, through lists of any depth. Neither can be aliased."""
    if depth > MAX_DEPTH:
        raise Invalid(f"The file is nested deeper than the limit of {MAX_DEPTH} levels.")
    if isinstance(value, dict):
        for key, inner in value.items():
            opens = key in ("@context", "@import")
            _check(inner, depth + 1, is_link=opens, in_context=in_context or opens)
    elif isinstance(value, list):
        for inner in value:
            _check(inner, depth + 1, is_link=is_link, in_context=in_context)
    elif isinstance(value, str) and is_link:
        raise Invalid(
            f"The file needs the context {value[:200]!r}, and import fetches nothing. Paste it into the file."
        )
    elif isinstance(value, str) and in_context:
        check_iri(value)
