import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import OWL, RDF, RDFS, Graph, URIRef
from rdflib.compare import isomorphic

from kb.errors import Invalid
from kb.ontology.owl.options import SYNTAXES
from kb.ontology.owl.writing import write
from kb.ontology.schema import Class, Ontology, Property

EVERYTHING = Ontology(
    [
        Class(key="ship", label="Ship", description='Two\r\nlines & "<b>"', iri="http://example.org/sea#Vessel"),
        Class(key="Ship"),
        Class(key="größe:a.b-", parents=("Ship", "ship"), iri="not an IRI"),
        Class(key="twin_a", iri="urn:x:twin"),
        Class(key="twin_b", iri="urn:x:twin"),
        Class(key="thing", iri=str(OWL.Thing)),
    ],
    [
        Property(key="ship", domain=("ship", "Ship"), range=("thing",), inverse_of="crew", functional=True),
        Property(key="crew", inverse_functional=True, iri="https://example.org/crew?x=1&y=(2)."),
        Property(key="near", symmetric=True, transitive=True, sub_property_of=("crew", "ship")),
        Property(key="flag", chains=(("near", "flag"), ("ship", "near")), temporal="event"),
        Property(key="wage", datatype="number", unit="EUR", ends_with="ship"),
        Property(key="built", datatype="date", temporal="timeless"),
        Property(key="afloat", datatype="boolean"),
        Property(key="motto", datatype="text"),
    ],
)


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("into", [None, EVERYTHING], ids=["empty", "itself"])
def test_export_then_import_gives_the_same_ontology(read, syntax, into):
    got = read(write(EVERYTHING, syntax), into)
    assert (got.classes, got.properties) == (EVERYTHING.classes, EVERYTHING.properties)
    assert (got.left_out, got.adapted) == ("", "")


@settings(max_examples=40, deadline=None, database=None)
@given(text=st.text("\"'\\\n\r\t <>&]ué\x85\u2028😀", max_size=6), syntax=st.sampled_from(list(SYNTAXES)))
def test_any_text_comes_back(read, text, syntax):
    ship = Class(key="ship", description=text)
    assert read(write(Ontology([ship]), syntax)).classes == {"ship": ship}


def test_an_edited_export_takes_an_axiom_away(read):
    edited = write(EVERYTHING, "turtle").replace(b"owl:FunctionalProperty", b"owl:ObjectProperty")
    assert not read(edited, EVERYTHING).properties["ship"].functional


def test_an_export_that_meets_its_key_on_another_term_imports_once(read):
    exported = write(Ontology([Class(key="ship"), Class(key="vessel", iri="urn:x:Ship")]), "turtle")
    once = read(exported, Ontology([Class(key="ship", iri="urn:x:Ship")]))
    assert len(once.classes) == 2
    assert read(exported, once).classes == once.classes


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_three_syntaxes_hold_the_same_plain_owl():
    formats = {"turtle": "turtle", "rdfxml": "xml", "jsonld": "json-ld"}
    graph, *others = (Graph().parse(data=write(EVERYTHING, syntax), format=name) for syntax, name in formats.items())
    assert all(isomorphic(graph, other) for other in others)
    ship = URIRef("http://example.org/sea#Vessel")
    assert (ship, RDF.type, OWL.Class) in graph
    assert (None, RDFS.subClassOf, ship) in graph


def test_what_xml_cannot_hold_is_refused(read):
    ontology = Ontology([Class(key="ship", description="a\x0cb")])
    with pytest.raises(Invalid, match="Export Turtle"):
        write(ontology, "rdfxml")
    assert read(write(ontology, "turtle")).classes == ontology.classes
