import pytest

from kb.ontology.checks import refuse_contradictions, refuse_unknown_references
from kb.ontology.owl.fitting import fit
from kb.ontology.owl.reading import read_drafts
from kb.ontology.owl.report import Remarks
from kb.ontology.schema import Ontology

PREFIXES = """
@prefix : <http://example.org/sea#> . @prefix other: <http://example.org/other/> . @prefix s: <https://schema.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix ours: <urn:factledger:vocabulary#> .
"""


@pytest.fixture(scope="session")
def turtle():
    return lambda text: (PREFIXES + text).encode()


@pytest.fixture(scope="session")
def read(turtle):
    """The whole ontology after importing Turtle or bytes, with the report as `left_out` and `adapted`."""

    def imported(source, into=None, language="en", replace=False):
        into, remarks = into or Ontology(), Remarks()
        drafts = read_drafts(source if isinstance(source, bytes) else turtle(source), language, remarks)
        new = fit(drafts, into, remarks, replace=replace)
        whole = Ontology((into.classes | new.classes).values(), (into.properties | new.properties).values())
        refuse_contradictions(whole)
        refuse_unknown_references(whole, [*new.classes.values(), *new.properties.values()])
        for name in ("left_out", "adapted"):
            lines = (f"{one['reason']}: {', '.join(one['terms'])}" for one in getattr(remarks, name).listed())
            setattr(whole, name, "\n".join(lines))
        return whole

    return imported
