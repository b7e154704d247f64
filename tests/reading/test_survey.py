"""Reading under a large ontology. The scripted model knows each name's kind and which claims hold."""

import pytest

from kb.ontology.schema import Class, Ontology, Property
from kb.reading.applicable import MAX_PROPERTIES, properties_for
from kb.reading.survey.asking import MAX_QUESTIONS


def timeless(key, label, domain, range=(), **fields):
    return Property(key=key, label=label, domain=domain, range=range, temporal="timeless", **fields)


CLASSES = [
    *(Class(key=key) for key in ("person", "organization", "country", "film")),
    Class(key="town", description="or province"),
]
LARGE = Ontology(
    CLASSES,
    [
        *(timeless(f"code{number}", f"code{number}", ["film"], datatype="date") for number in range(MAX_PROPERTIES)),
        timeless("located", "is located in", ["town", "organization"], ["town"], transitive=True),
        timeless("country", "country", ["town", "organization"], ["country"], chains=[("located", "country")]),
        timeless("citizen", "is a citizen of", ["person"], ["country"]),
        timeless("director", "was directed by", ["film"], ["person"]),
        timeless("cast", "cast member", ["film"], ["person"], description="Who stars in it."),
        timeless("born", "date of birth", ["person"], datatype="date"),
        timeless("died", "date of death", ["person"], datatype="date"),
        timeless("released", "was released on", ["film"], datatype="date"),
        Property(key="works_for", label="works for", domain=["person"], range=["organization"]),
    ],
)
KINDS = {
    "person": ["Ada Lund", "Bo Eklund", "Cy Moor"],
    "organization": ["Norvik"],
    "town": ["Ostby", "Vell"],
    "country": ["Harn"],
    "film": ["Tides of the North", "Out at Sea"],
}


@pytest.fixture
def read(endpoint, read_text, settings):
    settings.FACTLEDGER_READER = "questions"

    def run(text, no=()):
        def answer(request):
            asked = request.body["messages"][-1]["content"].splitlines()[-1]
            if asked.startswith("Claim: "):
                run.claims.append(asked.removeprefix("Claim: ").rstrip("."))
                return endpoint.odds({"no" if no == "everything" or run.claims[-1] in no else "yes": 1})
            return endpoint.odds({next((kind for kind in KINDS if asked.strip('"') in KINDS[kind]), "other"): 1})

        run.claims, endpoint.default = [], answer
        return read_text(text, ontology=LARGE)

    return run


def said(reading):
    return {
        f"{each.subject.name} {each.property} {each.object.name if each.object else each.value}": each
        for each in reading.statements
        if each.property
    }


def test_the_dates_and_adjective_after_a_name_are_read(read):
    found = said(read("Ada Lund (4 May 1901 - 2 June 1980) was a Kenyan poet."))
    assert set(found) == {"Ada Lund born 1901-05-04", "Ada Lund died 1980-06-02", "Ada Lund citizen Kenya"}
    assert found["Ada Lund citizen Kenya"].object.other_names == ("Kenyan",)


def test_later_sentences_are_about_the_topic_and_the_model_decides(read):
    text = "Tides of the North is a 1971 film. Bo Eklund and Cy Moor are seen. The stars are Ada Lund and Cy Moor."
    found = said(read(text, no=["The cast member of Tides of the North is Cy Moor"]))
    assert set(found) == {"Tides of the North released 1971", "Tides of the North cast Ada Lund"}
    assert not any("Bo Eklund" in claim for claim in read.claims)


def test_a_quoted_title_is_one_name(read):
    assert set(said(read('Critics praised "Out at Sea" (1971), directed by Ada Lund.'))) == {
        "Out at Sea released 1971",
        "Out at Sea director Ada Lund",
    }


def test_what_the_axioms_give_is_not_asked_and_what_is_inferred_is_doubtful(read):
    found = said(read("Ostby is a village in Harn, Chile. Trains run to Vell."))
    assert set(found) == {"Ostby located Harn", "Harn country Chile", "Vell country Chile"}
    assert found["Harn country Chile"].subject.class_key == "town"
    assert found["Vell country Chile"].confidence < 0.75 < found["Harn country Chile"].confidence


def test_a_language_is_no_nationality(read):
    assert not said(read("Ada Lund is a poet who writes in Polish."))


def test_a_state_keeps_its_dates(read):
    assert said(read("Ada Lund joined Norvik on 1 May 2020."))["Ada Lund works_for Norvik"].valid_from == "2020-05-01"


def test_the_questions_are_bounded_and_the_rest_is_reported(read):
    years = ", ".join(f"code{number % MAX_PROPERTIES} in {1900 + number}" for number in range(30))
    reading = read(f"Tides of the North is a film. It had {years}.", no="everything")
    assert len(read.claims) == MAX_QUESTIONS
    assert [drop.reason for drop in reading.drops] == ["over_budget"]


def test_an_endpoint_is_shown_the_properties_of_places_and_may_name_a_country_by_its_adjective(endpoint, read_text):
    text = "Ada Lund is a Kenyan poet."
    assert LARGE.properties["citizen"] in properties_for(LARGE, text)
    claim = {"quote": text, "subject": "Ada Lund", "property": "citizen"}
    endpoint.script({"statements": [claim | {"object": "Kenya"}, claim | {"object": "Uganda"}]})
    reading = read_text(text, ontology=LARGE)
    assert (set(said(reading)), reading.drops[0].reason) == ({"Ada Lund citizen Kenya"}, "name_not_found")
