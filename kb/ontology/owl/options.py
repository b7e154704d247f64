"""What a caller chooses, and how much one file may hold."""

import re
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from kb.inputs import Input

MAX_BYTES = 20 * 2**20
MAX_TRIPLES = 300_000
MAX_IRI = 2_000
MAX_TURTLE_STRING = 200_000
MAX_NAMESPACES = 1_000
MAX_DEPTH = 100
MAX_ENTITIES = 200
MAX_EXPANSION = 5 * MAX_BYTES
MAX_SECONDS = 30

Syntax = Literal["turtle", "rdfxml", "jsonld"]


class FileType(NamedTuple):
    title: str
    suffix: str
    media_type: str


SYNTAXES: dict[Syntax, FileType] = {
    "turtle": FileType("Turtle", ".ttl", "text/turtle"),
    "rdfxml": FileType("RDF/XML", ".rdf", "application/rdf+xml"),
    "jsonld": FileType("JSON-LD", ".jsonld", "application/ld+json"),
}


def _language_tag(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,8}", tag):
        raise ValueError("must be a language tag, such as en, de or pt-BR")
    return tag


class ImportOptions(Input):
    preview: bool = Field(False, description="A dry run: answer with the report, and store nothing.")
    language: Annotated[str, AfterValidator(_language_tag)] = Field("en", description="Of labels and descriptions.")
    replace: bool = Field(False, description="A term that the base has loses whatever the file does not say of it.")


class ExportOptions(Input):
    syntax: Syntax = "turtle"
