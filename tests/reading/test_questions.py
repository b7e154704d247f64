"""The closed questions. The scripted model knows each name's kind and which claims hold: all else is code's work."""

import re

import pytest

from kb.ontology.schema import Class, Ontology, Property
from kb.reading.questions.verdicts import MAX_QUESTIONS

KINDS = {
    "person": ["Ada", "Bo", "Dan", "Ada Lund", "Bo Eklund", "Cy Moor", "Dee Park"],
    "organization": ["Norvik", "Ostra", "Norvik Marine"],
    "place": ["Leeds", "Bristol"],
}


@pytest.fixture
def read(endpoint, read_text, settings):
    settings.FACTLEDGER_READER = "questions"

    def run(text, yes=(), ended=(), date="2025-01-10", kinds=KINDS, words="none", **options):
        def answer(request):
            asked = request.body["messages"][-1]["content"].splitlines()[-1]
            if "response_format" in request.body:
                return {"words": words}
            if asked.startswith("Claim: "):
                claim = asked.removeprefix("Claim: ").rstrip(".")
                holds = yes == "everything" or claim in yes
                return endpoint.odds({"yes" if holds else "ended" if claim in ended else "no": 0.98, "No": 0.02})
            if asked.startswith("In the last sentence"):
                return endpoint.odds({re.search(r" or (\w+)", asked)[1]: 1})
            return endpoint.odds({next((kind for kind in kinds if asked.strip('"') in kinds[kind]), "other"): 1})

        endpoint.default = answer
        return read_text(text, date=date, **options)

    return run


def said(reading):
    def line(each):
        target = each.object.name if each.object else each.value
        dates = f" {each.valid_from or ''}..{each.valid_to or ''}" if each.valid_from or each.valid_to else ""
        return f"{each.subject.name} {each.property} {target}{dates}{' temporary' * each.temporary}"

    return sorted(line(each) for each in reading.statements if each.property)


AT_NORVIK, AT_OSTRA, LEADS = "Ada works for Norvik", "Ada works for Ostra", "{} leads Project Kite"
CASES = {
    "relative start and unknown end": (
        "Ada joined Norvik last month. Bo once worked there.",
        {"yes": [AT_NORVIK], "ended": ["Bo works for Norvik"], "date": "2019-03-10"},
        ["Ada works_for Norvik 2019-02..", "Bo works_for Norvik ..unknown"],
    ),
    "commitment": ("Ada will join Ostra on 1 March 2030.", {"yes": [AT_OSTRA]}, ["Ada works_for Ostra 2030-03-01.."]),
    "wishes and denials": (
        "Ada may join Ostra. Dan was considered but not chosen. Ada never worked at Ostra.",
        {"yes": "everything"},
        [],
    ),
    "acting": (
        "Bo is acting lead of Project Kite from March to August 2023.",
        {"yes": [LEADS.format("Bo")]},
        ["Bo leads Project Kite 2023-03..2023-08 temporary"],
    ),
    "leaving, though the model says yes": (
        "Ada left Norvik on 30 September 2023.",
        {"yes": [AT_NORVIK]},
        ["Ada works_for Norvik ..2023-09-30"],
    ),
    "raise": (
        "Ada is well. From 1 January 2025 her salary rises from $128,000 to $151,500.",
        {"yes": ["The salary of Ada is $151,500", "The salary of Ada is $128,000"], "kinds": KINDS},
        ["Ada salary 151500 2025-01-01.."],
    ),
    "moved deadline": (
        "# Project Kite\n\nThe deadline moves from 31 December 2024 to 31 March 2025.",
        {"yes": "everything"},
        ["Project Kite deadline 2025-03-31"],
    ),
    "deadline counted from an event": (
        "# Second Amendment to the Quay Lease\n\nThe deadline is 45 days after the Trigger Date.",
        {"yes": "everything"},
        ["Quay Lease deadline 45 days after the Trigger Date"],
    ),
    "each clause has its own dates": (
        "Ada worked at Norvik from 2003 to 2012 and at Ostra since 2013.",
        {"yes": [AT_OSTRA], "ended": [AT_NORVIK]},
        ["Ada works_for Norvik 2003..2012", "Ada works_for Ostra 2013.."],
    ),
    "joined and left": (
        "Ada joined Norvik in 2011 and left in 2018.",
        {"ended": [AT_NORVIK]},
        ["Ada works_for Norvik 2011..2018"],
    ),
    "a date that is no start": (
        "On 3 May 2024 Ada of Norvik spoke about her work.",
        {"yes": [AT_NORVIK]},
        ["Ada works_for Norvik"],
    ),
    "a date does not leak into the next sentence": (
        "Ada joined Norvik in 2011. She is based in Leeds.",
        {"yes": [AT_NORVIK, "Ada is based in Leeds"]},
        ["Ada based_in Leeds", "Ada works_for Norvik 2011.."],
    ),
    "announced handover": (
        "On 1 May 2025 Bo takes over from Ada as lead of Project Kite.",
        {"yes": [LEADS.format("Ada"), LEADS.format("Bo")]},
        ["Ada leads Project Kite ..2025-05-01", "Bo leads Project Kite 2025-05-01.."],
    ),
    "past handover": (
        "On 1 May 2024 Bo took over from Ada as lead of Project Kite.",
        {"yes": [LEADS.format("Ada"), LEADS.format("Bo")]},
        ["Bo leads Project Kite 2024-05-01.."],
    ),
    "successor in the next sentence": (
        "Ada Lund steps down as lead of Project Kite on 30 June. Bo Eklund will succeed her on 1 July.",
        {"ended": [LEADS.format("Ada Lund")]},
        ["Ada Lund leads Project Kite ..2025-06-30", "Bo Eklund leads Project Kite 2025-07-01.."],
    ),
    "successor from the next day": (
        "Ada steps down as lead of Project Kite on 30 June 2025; Bo takes over the next day.",
        {"ended": [LEADS.format("Ada")], "yes": [LEADS.format("Bo")]},
        ["Ada leads Project Kite ..2025-06-30", "Bo leads Project Kite 2025-07-01.."],
    ),
    "replaced in a later sentence": (
        "Ada became lead of Project Kite in 2020. She stepped down in 2022 and was replaced by Bo Eklund.",
        {"yes": [LEADS.format("Ada")]},
        ["Ada leads Project Kite 2020..2022", "Bo Eklund leads Project Kite 2022.."],
    ),
    "whoever is replaced does not lead on": (
        "Ada will lead Project Kite from 1 May 2025. She replaces Bo Eklund.",
        {"yes": [LEADS.format("Ada"), "Bo Eklund leads the project"]},
        ["Ada leads Project Kite 2025-05-01..", "Bo Eklund leads Project Kite ..unknown"],
    ),
    "to head something is no job title": (
        "Ada will head Project Kite from 1 May 2025.",
        {"yes": "everything", "words": "head"},
        ["Ada leads Project Kite 2025-05-01.."],
    ),
    "a bare name is the project that the text speaks of": (
        "Ostra is run by Ada Lund. The project is going well.",
        {"yes": ["Ada Lund leads Ostra"]},
        ["Ada Lund leads Ostra"],
    ),
    "letter": (
        "Ms Ada Lund\n\nDear Ada,\n\nYou will join Norvik as Senior Analyst. Your salary will be £50,000. "
        "You start on 3 March.",
        {
            "yes": [
                "Ada Lund works for Norvik",
                "The job title of Ada Lund is Senior Analyst",
                "The salary of Ada Lund is £50,000",
            ]
        },
        [
            "Ada Lund job_title Senior Analyst 2025-03-03..",
            "Ada Lund salary 50000 2025-03-03..",
            "Ada Lund works_for Norvik 2025-03-03..",
        ],
    ),
    "a title in lower case": (
        "Ada was promoted to data engineer in 2024.",
        {"yes": ["The job title of Ada is data engineer"], "words": "a data engineer"},
        ["Ada job_title data engineer 2024.."],
    ),
    "the model chooses between two people": (
        "Ada Lund met Bo Eklund. He is based in Leeds.",
        {"yes": ["Bo Eklund is based in Leeds", "Ada Lund is based in Leeds"]},
        ["Bo Eklund based_in Leeds"],
    ),
    "a longer name is another thing": (
        "Norvik Marine is a subsidiary of Norvik.",
        {"yes": ["Norvik Marine is part of Norvik"]},
        ["Norvik Marine part_of Norvik"],
    ),
    "a list under its lead-in": (
        "Leads of Project Kite:\n- Ada Lund (2019-2021)\n- Bo Eklund (2022 to present)",
        {"yes": ["Ada Lund leads the project", "Bo Eklund leads the project"]},
        ["Ada Lund leads Project Kite 2019..2021", "Bo Eklund leads Project Kite 2022.."],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_reading(read, case):
    text, script, expected = CASES[case]
    assert said(read(text, **script)) == expected


def test_a_defined_term_reaches_later_chunks(read):
    opening = 'The Quay Lease is between Ostra and Norvik Marine ("NVM") (the "Recipient").'
    filler = "nothing more is said here. " * 60
    text = f"{opening} {filler}\n\n{filler}Since 2020 Ostra has supplied the Recipient."
    reading = read(text, yes=["Ostra supplies Norvik Marine"])
    assert "Ostra supplies Norvik Marine 2020.." in said(reading)
    assert reading.statements[-1].object.other_names == ("NVM",)


def test_rows_of_one_shape_are_asked_about_once(read, endpoint):
    rows = [f"Name: {name}; Employer: Norvik; Start: 201{n}" for n, name in enumerate(KINDS["person"][3:])]
    reading = read("\n".join(rows), yes=["Ada Lund works for Norvik"])
    assert said(reading) == [f"{name} works_for Norvik 201{n}.." for n, name in enumerate(KINDS["person"][3:])]
    assert not any("Dee Park" in request.text for request in endpoint.requests)


def test_any_ontology_drives_it(read):
    ontology = Ontology(
        [Class(key="vessel"), Class(key="port")],
        [
            Property(key="home", label="home port", domain=("vessel",), range=("port",), functional=True),
            Property(key="refit", label="was refitted at", domain=("vessel",), range=("port",), temporal="event"),
            Property(key="tonnage", domain=("vessel",), datatype="number"),
        ],
    )
    reading = read(
        "The Alba has had Leeds as home port since 1990. Alba was refitted at Bristol in 2001. "
        "Its tonnage is 900 tonnes.",
        yes=["The home port of Alba is Leeds", "Alba was refitted at Bristol", "The tonnage of Alba is 900 tonnes"],
        kinds={"vessel": ["Alba"], "port": KINDS["place"]},
        ontology=ontology,
    )
    assert said(reading) == ["Alba home Leeds 1990..", "Alba refit Bristol 2001..", "Alba tonnage 900"]


def test_the_model_is_spared_the_words_that_code_reads(read, endpoint):
    read("Ada's salary rises from £5 to £6. Bo no longer works for Norvik. Bo is acting lead of Project Kite.")
    texts = {request.body["messages"][-1]["content"].splitlines()[0] for request in endpoint.requests}
    assert {
        "Text: Ada's salary rises to £6.",
        "Text: Bo works for Norvik.",
        "Text: Bo is lead of Project Kite.",
    } <= texts


def test_what_fits_no_property_is_kept_in_its_phrase(read):
    (statement,) = read("Project Kite is sponsored by Norvik.").statements
    assert (statement.property, statement.phrase, statement.object.name) == (None, "is sponsored by", "Norvik")


def test_what_the_budget_cuts_is_a_visible_drop(read, endpoint):
    many = [Property(key=f"link_{n}", domain=("person",), range=("organization",)) for n in range(30)]
    reading = read("Ada met Norvik.", ontology=Ontology([Class(key="person"), Class(key="organization")], many))
    assert [drop.reason for drop in reading.drops] == ["over_budget"]
    assert sum("Claim:" in request.text for request in endpoint.requests) == MAX_QUESTIONS


def test_a_long_chunk_is_skimmed_and_says_so(read, endpoint):
    text = "It was a quiet week for us all. " * 50 + "Then Dee Park waved. Ada joined Norvik in 2020."
    reading = read(text, yes=[AT_NORVIK])
    assert said(reading) == ["Ada works_for Norvik 2020.."]
    assert [(drop.reason, drop.quote) for drop in reading.drops] == [("over_budget", "Then Dee Park waved.")]
    assert not any("Dee Park" in request.text for request in endpoint.requests)


def test_text_without_capitals_goes_to_the_structured_call(read_text, endpoint, settings):
    settings.FACTLEDGER_READER = "questions"
    text = "ada works at norvik"
    item = {"quote": text, "subject": "ada", "subject_class": "person", "property": "works_for", "object": "norvik"}
    endpoint.script({"statements": [item]})
    assert said(read_text(text)) == ["ada works_for norvik"]
