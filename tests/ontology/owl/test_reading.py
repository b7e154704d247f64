import pytest

from kb.errors import Invalid
from kb.ontology.schema import Class, Ontology, Property

SEA = "http://example.org/sea#"


def test_classes_keep_their_iri_words_and_parents(read):
    got = read("""
        :Ship a owl:Class; rdfs:subClassOf owl:Thing, :Ship . :Home a rdfs:Class .
        :HouseBoat rdfs:label "House boat"; rdfs:comment "Lived in."; rdfs:subClassOf :Ship, :Home .""")
    assert got.classes["house_boat"] == Class(
        key="house_boat", label="House boat", description="Lived in.", iri=SEA + "HouseBoat", parents=("home", "ship")
    )
    assert (got.classes["ship"].parents, got.left_out, got.adapted) == ((), "", "")


def test_parents_are_found_in_intersections_and_unions(read):
    got = read("""
        :Ship a owl:Class . :Car a owl:Class . :Vehicle a owl:Class; owl:unionOf (:Ship :Car) .
        :Tug rdfs:subClassOf [owl:intersectionOf (:Ship [a owl:Restriction; owl:onProperty :tows])] .
        :Ferry a owl:Class; owl:equivalentClass [owl:intersectionOf (:Ship [a owl:Restriction])] .""")
    assert got.lineage("tug") - {"tug"} == got.lineage("ferry") - {"ferry"} == {"ship", "vehicle"}
    assert f"restrictions, expressions or words of RDF itself: {SEA}Tug" in got.left_out
    assert f"owl:equivalentClass: {SEA}Ferry" in got.left_out


@pytest.mark.parametrize(
    ("said", "domain", "remark"),
    [
        ("rdfs:domain [owl:unionOf (:B [owl:unionOf (:A :C)])]", ("b", "a", "c"), ""),
        ("s:domainIncludes :B, :A, s:Text", ("a", "b"), ""),
        ("<http://schema.org/domainIncludes> :A", ("a",), ""),
        ("rdfs:domain owl:Thing, :A", ("a",), ""),
        ("rdfs:domain [owl:unionOf (:A owl:Thing)]", (), ""),
        ("rdfs:domain :A, :B", ("a", "b"), "demands all of several"),
        ("rdfs:domain [owl:unionOf (:A [owl:complementOf :B])]", (), "not named classes"),
        ("rdfs:domain [owl:unionOf _:l] . _:l rdf:first :A; rdf:rest _:l", (), "not named classes"),
        ("rdfs:domain _:u . _:u owl:unionOf (_:u)", (), "not named classes"),
    ],
)
def test_domains(read, said, domain, remark):
    got = read(f":A a owl:Class . :B a owl:Class . :C a owl:Class . :p a owl:ObjectProperty; {said} .")
    assert got.properties["p"].domain == domain
    assert remark in got.left_out + got.adapted if remark else not got.left_out + got.adapted


@pytest.mark.parametrize(
    ("said", "datatype"),
    [
        ("rdfs:range xsd:nonNegativeInteger", "number"),
        ("rdfs:range xsd:gYear", "date"),
        ("rdfs:range xsd:boolean", "boolean"),
        ("rdfs:range xsd:duration", "text"),
        ("rdfs:range rdf:langString", "text"),
        ("rdfs:range [a rdfs:Datatype; owl:onDatatype xsd:int]", "number"),
        ("rdfs:range :Age . :Age a rdfs:Datatype; owl:equivalentClass [owl:onDatatype xsd:int]", "number"),
        ("a owl:DatatypeProperty; rdfs:range other:Colour", "text"),
        ("s:rangeIncludes s:Date, s:DateTime", "date"),
        ("s:rangeIncludes s:Number, s:Text", "text"),
        ("s:rangeIncludes :Count . :Count a rdfs:Class; rdfs:subClassOf s:Integer", "number"),
        ("rdfs:subPropertyOf :q . :q rdfs:range xsd:date", "date"),
        ("a rdf:Property", "text"),
        ("a owl:TransitiveProperty", None),
        ("a rdf:Property . :q owl:inverseOf :p", None),
        ("rdfs:range rdfs:Resource", None),
    ],
)
def test_datatypes(read, said, datatype):
    got = read(f":p {said} .")
    assert (got.properties["p"].datatype, got.classes) == (datatype, {})


def test_a_range_of_classes_and_text_links_unless_the_base_takes_text(read):
    source = ":port s:rangeIncludes :Place, s:Text ."
    got = read(source)
    assert (got.properties["port"].range, "several kinds of value" in got.adapted) == (("place",), True)
    again = read(source, Ontology(properties=[Property(key="port", datatype="text")]))
    assert again.properties == {"port": Property(key="port", datatype="text", iri=SEA + "port")}


def test_axioms(read):
    got = read("""
        :in a owl:TransitiveProperty, owl:FunctionalProperty; owl:inverseOf :has; rdfs:subPropertyOf :near .
        :has a owl:InverseFunctionalProperty . :near a owl:SymmetricProperty .
        :flag a owl:ObjectProperty; owl:propertyChainAxiom (:in :flag), (:in :in :flag), ([owl:inverseOf :in] :in) .""")
    said = {key: one.model_dump(exclude_defaults=True, exclude={"key", "iri"}) for key, one in got.properties.items()}
    assert said == {
        "in": {"transitive": True, "functional": True, "inverse_of": "has", "sub_property_of": ("near",)},
        "has": {"inverse_functional": True},
        "near": {"symmetric": True},
        "flag": {"chains": (("in", "flag"),)},
    }
    assert got.left_out == f"Chains that are not two named properties: {SEA}flag"


@pytest.mark.parametrize(("language", "label"), [("en", "Ship"), ("DE", "Schiff"), ("pt-PT", "Navio"), ("fi", "Boat")])
def test_the_label_in_the_language_asked_for(read, language, label):
    got = read(':A a owl:Class; rdfs:label "Schiff"@de, "Ship"@en-GB, "Navio"@pt-BR, "Boat" .', language=language)
    assert (got.classes["a"].label, "Further labels" in got.left_out) == (label, True)


def test_long_and_blank_texts_do_not_stop_the_import(read):
    got = read(f':A a owl:Class; rdfs:label " "; rdfs:comment "{"x" * 10_001}" .')
    assert (got.classes["a"].label, len(got.classes["a"].description)) == (None, 10_000)
    assert "cut at 10,000" in got.adapted


def test_keys_are_distinct_and_do_not_depend_on_order(read):
    names = [":Ship", "other:Ship", ":HTTPServer", ":3DModel", "<urn:x:Größe>", "<http://example.org/%21/>", ":ship"]
    names += [f":{'Long' * 40}{ending}" for ending in "AB"]
    one, other = (read("".join(f"{name} a owl:Class .\n" for name in order)) for order in (names, names[::-1]))
    assert one.classes == other.classes
    assert len(one.classes) == len(names)
    assert {"http_server", "3_d_model", "größe", "term"} < one.classes.keys()
    assert "ship" not in one.classes


def test_a_later_file_never_moves_a_key(read):
    first = read(":Ship a owl:Class .")
    both = ":Ship a owl:Class . other:Ship a owl:Class ."
    second = read(both, first)
    assert (second.classes["ship"].iri, len(second.classes)) == (SEA + "Ship", 2)
    assert read(both, second).classes == second.classes


def test_a_term_of_the_base_becomes_its_namesake_only_if_its_facts_still_fit(read):
    own = [Property(key=key, domain=("ship",), datatype="date", functional=True) for key in ("built", "due", "sold")]
    source = """
        :Ship rdfs:subClassOf :Craft . :built rdfs:domain :Craft; rdfs:range xsd:date .
        :due rdfs:domain :Book; rdfs:range xsd:date . :sold rdfs:range xsd:boolean ."""
    got = read(source, Ontology([Class(key="ship")], own))
    assert got.properties["built"] == own[0].model_copy(update={"iri": SEA + "built", "domain": ("craft",)})
    assert [got.properties["due"], got.properties["sold"], len(got.properties)] == [*own[1:], 5]
    assert "nothing of functional, so the base's stays: built" in got.adapted
    assert read(source, got).properties == got.properties
    assert not read(source, got, replace=True).properties["built"].functional


def test_a_class_defined_elsewhere_is_filled_in_by_its_own_file(read):
    first = read(":Tug rdfs:subClassOf other:Craft .")
    assert (first.classes["tug"].parents, "declared bare" in first.adapted) == (("craft",), True)
    second = read('other:Craft a owl:Class; rdfs:label "Craft" .', first)
    assert read(":Tug rdfs:subClassOf other:Craft .", second, replace=True).classes["craft"].label == "Craft"


def test_a_property_defined_elsewhere_counts_once_the_base_has_it(read):
    source = ":tows a owl:ObjectProperty; rdfs:subPropertyOf other:moves ."
    first = read(source)
    assert (list(first.properties), "defined elsewhere" in first.left_out) == (["tows"], True)
    assert read(source, read("other:moves a owl:ObjectProperty .")).properties["tows"].sub_property_of == ("moves",)


def test_a_cycle_is_reported_and_the_base_keeps_its_links(read):
    got = read(":B rdfs:subClassOf :C, :D . :C rdfs:subClassOf :A .", read(":A rdfs:subClassOf :B ."))
    assert {key: one.parents for key, one in got.classes.items()} == {"a": ("b",), "b": ("d",), "c": (), "d": ()}
    assert "form a cycle: a → b → c → a" in got.left_out


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (":a owl:inverseOf :b . :c owl:inverseOf :b . :b a rdf:Property .", "c is the inverse of b, but"),
        (":a owl:inverseOf :b . :b owl:inverseOf :c . :c a rdf:Property .", "but the inverse of that is c"),
        (":a owl:inverseOf :b . :b rdfs:range xsd:int .", "has values, not objects"),
        (":a a owl:TransitiveProperty; rdfs:range xsd:int .", "cannot have transitive"),
        (":a rdfs:range :A; rdfs:subPropertyOf :b . :b rdfs:range xsd:int .", "cannot follow from the other"),
        (":a owl:propertyChainAxiom (:b :a) . :b rdfs:range xsd:int .", "cannot begin a chain"),
        (":a a rdf:Property; ours:endsWith :a .", "form a cycle: a → a"),
        (':a a rdf:Property; ours:temporal "often" .', "temporal: Input should be"),
    ],
)
def test_a_contradiction_is_left_out_with_its_reason(read, source, reason):
    got = read(source)
    assert reason in got.left_out
    assert read(source, got).properties == got.properties


def test_all_that_is_not_taken_over_is_reported(read):
    got = read("""
        <http://example.org/sea> a owl:Ontology; owl:imports other:more .
        :A a owl:Class; owl:disjointWith :B . :p a owl:ObjectProperty, owl:AsymmetricProperty .
        :note a owl:AnnotationProperty; rdfs:range xsd:string . :argo a :A .
        [] a owl:AllDisjointClasses; owl:members (:A :B) .""")
    assert (list(got.classes), list(got.properties), len(got.left_out.splitlines())) == (["a"], ["p"], 7)
    for name in ("other/more", "owl:disjointWith", "owl:Asymmetric", "#note", "#argo", "owl:AllDisjointClasses"):
        assert name in got.left_out


def test_a_file_without_terms_is_refused(read):
    with pytest.raises(Invalid, match="no class and no property"):
        read(":argo a :Ship .")


def test_a_file_full_of_cycles_is_refused(read):
    with pytest.raises(Invalid, match=r"100 cycles, such as a\d+ → b"):
        read("".join(f":A{n} rdfs:subClassOf :B{n} . :B{n} rdfs:subClassOf :A{n} .\n" for n in range(101)))
