"""Bytes to triples. `Graph.parse` is never called: it would follow a file's links to the network and the disk."""

import json
import logging
import re

import rdflib

from kb.errors import Invalid, Refused
from kb.ontology.owl.options import MAX_BYTES, SYNTAXES, Syntax
from kb.ontology.owl.parsers import jsonld, rdfxml, turtle
from kb.ontology.owl.triples import Collector, Triples

# For relative IRIs in a file that names no base. rdflib would take the working directory.
BASE = "http://relative.invalid/ontology"

# Normalising spells out "1e999999999", and each odd literal would be logged with a traceback.
rdflib.NORMALIZE_LITERALS = False
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


def parse_triples(data: bytes) -> Triples:
    if len(data) > MAX_BYTES:
        raise Invalid(f"The file is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
    encoding = json.detect_encoding(data)
    syntax = _syntax_of(data[:4096].decode(encoding, "replace").lstrip())
    collector = Collector()
    try:
        if syntax == "rdfxml":
            rdfxml.parse(data, collector, BASE)
        else:
            parser = turtle if syntax == "turtle" else jsonld
            parser.parse(data.decode(encoding).replace("\r\n", "\n"), collector, BASE)
    except Refused:
        raise
    except RecursionError:
        raise Invalid("The file is nested too deeply.") from None
    except Exception as error:  # rdflib meets bad input with whatever exception comes first.
        raise Invalid(f"The file is not valid {SYNTAXES[syntax].title}: {repr(str(error)[:300])[1:-1]}") from None
    return collector.collected


def _syntax_of(beginning: str) -> Syntax:
    """A file's name does not tell: editors save every syntax as `.owl`."""
    if re.match(r"<([?!]|[\w:.-]+\s)", beginning):
        return "rdfxml"
    return "jsonld" if re.match(r"\{|\[\s*(\{|\]\s*\Z)", beginning) else "turtle"
