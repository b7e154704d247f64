import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from rdflib import OWL, RDF, RDFS, Graph

from kb.errors import Invalid
from kb.ontology.owl import triples
from kb.ontology.owl.options import MAX_BYTES

CONTEXT = json.dumps({"@context": {"label": str(RDFS.label)}})
SHIP = {"@id": "urn:x:Ship", "@type": str(OWL.Class)}


def xml(body="", doctype="", encoding="UTF-8"):
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>\n{doctype}\n'
        f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:rdfs="{RDFS}" xmlns:owl="{OWL}">\n'
        f'<owl:Class rdf:about="urn:x:Ship">{body}</owl:Class></rdf:RDF>'
    )


def dtd(declarations):
    return f"<!DOCTYPE rdf:RDF [{declarations}]>"


@pytest.fixture(scope="module")
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            listening.asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "application/ld+json")
            self.end_headers()
            self.wfile.write(CONTEXT.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        listening.asked, listening.url = [], f"http://127.0.0.1:{listening.server_port}/context"
        threading.Thread(target=listening.serve_forever, args=[0.01]).start()
        yield listening
        listening.shutdown()


@pytest.fixture(params=["http", "file"])
def link(request, server, tmp_path):
    """Where a good context waits. The test fails if the server is asked for it."""
    (tmp_path / "context.json").write_text(CONTEXT)
    server.asked.clear()
    yield server.url if request.param == "http" else (tmp_path / "context.json").as_uri()
    assert server.asked == []


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_rdflib_alone_would_follow_these_links(server, link):
    graph = Graph().parse(data=json.dumps({"@context": link, **SHIP, "label": "Ship"}), format="json-ld")
    assert (None, RDFS.label, None) in graph
    server.asked.clear()


@pytest.mark.parametrize(
    "document",
    [
        lambda link: {"@context": link},
        lambda link: {"@context": [{}, [[link]]]},
        lambda link: {"@context": {"@context": link}},
        lambda link: {"@context": {"@import": link}},
        lambda link: {"@context": {"p": {"@id": "urn:x:p", "@context": link}}, "p": {}},
        lambda link: {"@graph": [{"urn:x:p": {"@context": {"@import": link}, "@id": "urn:x:b"}}]},
    ],
)
def test_a_context_outside_the_file_is_refused(read, link, document):
    with pytest.raises(Invalid, match="import fetches nothing"):
        read(json.dumps(SHIP | document(link)).replace("@", "\\u0040").encode())


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE rdf:RDF SYSTEM "{}">',
        dtd('<!ENTITY e SYSTEM "{}">'),
        dtd('<!ENTITY e PUBLIC "x" "{}">'),
        dtd('<!ENTITY % e SYSTEM "{}"> %e;'),
    ],
)
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_external_entities_are_refused(read, link, doctype, encoding):
    with pytest.raises(Invalid, match="import fetches nothing"):
        read(xml("<rdfs:label>&e;</rdfs:label>", doctype.format(link), encoding).encode(encoding))


def test_imports_are_reported_and_not_followed(read, link):
    assert link in read(f"<urn:x:o> owl:imports <{link}> . :A a owl:Class .").left_out


def test_a_file_that_holds_only_an_address_is_not_taken_for_one(read, link):
    for text in (link, json.dumps(link), json.dumps([link])):
        with pytest.raises(Invalid):
            read(text.encode())


def test_entities_as_editors_write_them(read):
    doctype = dtd('<!ENTITY site "http://example.org/"> <!ENTITY sea "&site;sea#"> <!ENTITY co "A &amp; B">')
    got = read(xml('<rdfs:subClassOf rdf:resource="&sea;Craft"/><rdfs:label>&co;</rdfs:label>', doctype).encode())
    assert (got.classes["craft"].iri, got.classes["ship"].label) == ("http://example.org/sea#Craft", "A & B")


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
REFUSED = {
    "laughs": (xml("<rdfs:label>&e12;</rdfs:label>", dtd(LAUGHS)), "could expand"),
    "one entity often": (xml(f'<a b="{"&e;" * 20_000}"/>', dtd(f'<!ENTITY e "{"x" * 20_000}">')), "could expand"),
    "circular entities": (xml("", dtd('<!ENTITY a "&b;"><!ENTITY b "&a;">')), "before that is declared"),
    "many entities": (xml("", dtd("".join(f'<!ENTITY e{n} "x">' for n in range(201)))), "200 entities"),
    "entity with markup": (xml("", dtd('<!ENTITY a "&#60;a/>">')), "holds markup"),
    "default attributes": (xml("", dtd('<!ATTLIST a b CDATA "c">')), "a default"),
    "deep xml": (xml("<rdfs:seeAlso><owl:Class>" * 60), "100 levels"),
    "deep json": ('{"urn:x:p":' * 101 + "1" + "}" * 101, "100 levels"),
    "deeper json": ('{"urn:x:p":' * 50_000, "nested too deeply"),
    "deep turtle": ("<urn:a> <urn:b> " + "[ <urn:b> " * 5_000, "nested too deeply"),
    "long prefix": (f"@prefix a: <urn:{'x' * 2_000}> . a:a a:b a:c .", "IRI is longer"),
    "long term": (json.dumps({"@context": {"a": "a:" + "x" * 2_000}}), "IRI is longer"),
    "long string": ('<urn:a> <urn:b> """' + 'a\\"""\n' * 40_000 + '""" .', "string is longer"),
    "many namespaces": (xml("<a " + " ".join(f'xmlns:p{n}="urn:x"' for n in range(1_000)) + "/>"), "namespaces"),
    "owl/xml": (f'<Ontology xmlns="{OWL}"><Declaration/></Ontology>', "is OWL/XML"),
    "bad turtle": ("<urn:a> <urn:b> <urn:c> .\n\n<urn:a> x:b 1 .", 'Turtle: line 3: Prefix "x:" not bound'),
    "cut turtle": ("<urn:a> <urn:b> <urn:c> .\n<urn:a> <urn:b>", "Turtle: line 2"),
    "bad xml": (xml("<rdfs:label>"), "RDF/XML: line 4: mismatched tag"),
    "bad json": ('{"@id": }', "JSON-LD: Expecting value: line 1"),
    "odd json": ('{"@context": 5}', "not valid JSON-LD"),
    "nul": ('<urn:a> <urn:b> "\\u0000" .', "NUL"),
    "half a character": ('<urn:a> <urn:b> "\\ud800" .', "surrogates"),
    "empty": ("", "no class"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(read, case):
    text, reason = REFUSED[case]
    with pytest.raises(Invalid, match=reason):
        read(text.encode())


def test_size_is_bounded(read):
    with pytest.raises(Invalid, match="limit of 20 MB"):
        read(b" " * (MAX_BYTES + 1))


@pytest.mark.parametrize(
    ("limit", "value", "reason"), [("MAX_TRIPLES", 1, "1 triples"), ("MAX_SECONDS", -1, "seconds")]
)
def test_parsing_stops_at_its_limits(read, monkeypatch, limit, value, reason):
    monkeypatch.setattr(triples, limit, value)
    with pytest.raises(Invalid, match=reason):
        read(":A a owl:Class . :B a owl:Class . This is never reached")


def test_a_huge_number_is_not_spelled_out(read):
    assert read(':A a owl:Class; rdfs:label "1e99999"^^xsd:decimal .').classes["a"].label == "1e99999"


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-8-sig", "UTF-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_as_people_save_them(read, encoding, newline):
    for text in (
        f'# Ships\n<urn:x:Ship> a <{OWL.Class}> ;\n<{RDFS.comment}> """Größe\nzwei""" .',
        xml("<rdfs:comment>Größe\nzwei</rdfs:comment>", encoding=encoding.removesuffix("-sig")),
        json.dumps([SHIP | {str(RDFS.comment): "Größe\nzwei"}], indent=1, ensure_ascii=False),
    ):
        assert read(text.replace("\n", newline).encode(encoding)).classes["ship"].description == "Größe\nzwei"


def test_xml_in_the_encoding_that_it_declares(read):
    data = xml("<rdfs:label>Größe</rdfs:label>", encoding="ISO-8859-1").encode("latin-1")
    assert read(data).classes["ship"].label == "Größe"


def test_relative_iris_tell_nothing_of_the_server(read):
    for text in (f"<#A> a <{OWL.Class}> .", xml().replace("urn:x:Ship", "#A"), json.dumps(SHIP | {"@id": "#A"})):
        assert read(text.encode()).classes["a"].iri == "http://relative.invalid/ontology#A"


def test_named_graphs_are_read(read):
    assert list(read(json.dumps({"@id": "urn:x:graph", "@graph": [SHIP]}).encode()).classes) == ["ship"]
