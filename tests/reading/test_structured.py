"""The structured proposer, and the checks that every proposal goes through."""

import pytest

from kb.errors import Invalid
from kb.ontology.schema import Class, Ontology, Property
from kb.periods import period
from kb.reading.applicable import MAX_PROPERTIES
from kb.timewords import resolve

WORKS = {"subject": "Ada", "subject_class": "person", "property": "works_for", "object": "Norvik"}
SALARY = {"subject": "Ada", "subject_class": "person", "property": "salary"}
DEADLINE = {"subject": "Quay Lease", "subject_class": "contract", "property": "deadline"}


@pytest.fixture
def read(endpoint, read_text):
    """Reads `text` with a model that proposes `items`, each quoting the whole text unless it has a quote."""

    def run(text, *items, other_names=(), **options):
        statements = [{"quote": text, **item} if isinstance(item, dict) else item for item in items]
        endpoint.script({"statements": statements, "other_names": list(other_names)})
        return read_text(text, **options)

    return run


def reasons(reading):
    return [drop.reason for drop in reading.drops]


def bounds(reading):
    return [(each.valid_from, each.valid_to) for each in reading.statements]


def test_a_statement_keeps_its_quote_phrase_and_time_words(read):
    text = "News.\nAda joined\nNorvik last month."
    item = WORKS | {"quote": "ada joined Norvik last month.", "phrase": "joined", "from": "last month"}
    (statement,) = read(text, item, date="2019-03-10").statements
    assert (statement.quote, statement.quote_start) == ("Ada joined\nNorvik last month.", 6)
    assert (statement.phrase, statement.from_words, statement.valid_from) == ("joined", "last month", "2019-02")
    assert (statement.object.class_key, statement.confidence) == ("organization", 0.9)


@pytest.mark.parametrize("bad", [{"subject": ["Ada"]}, "Ada works", WORKS | {"object": None}, WORKS | {"subject": " "}])
def test_a_malformed_item_is_dropped_and_the_others_kept(read, bad):
    reading = read("Ada works at Norvik for £5.", WORKS, bad, SALARY | {"value": "£5"})
    assert [each.property for each in reading.statements] == ["works_for", "salary"]
    assert reasons(reading) == ["malformed"]


@pytest.mark.parametrize(
    ("text", "item", "reason"),
    [
        ("Lunch is at noon.", WORKS | {"quote": "Ada works at Norvik."}, "quote_not_found"),
        ("Lunch is at noon.", WORKS | {"quote": ""}, "quote_not_found"),
        ("Lunch is at noon.", WORKS, "name_not_found"),
        ("Ada met Norvik. Lunch is at noon.", WORKS | {"quote": "Lunch is at noon."}, "name_not_found"),
        ("Adam works at Norvik.", WORKS, "name_not_found"),
        ("Ada earns £50,000.", SALARY | {"value": "£5,000"}, "value_not_found"),
        (
            "Ada sails for Norvik.",
            WORKS | {"property": None, "phrase": "sails for", "subject_class": "ship"},
            "no_class",
        ),
        ("Ada may join Norvik.", WORKS, "not_asserted"),
        ("Ada never worked at Norvik.", WORKS, "not_asserted"),
        ("If the deal closes, Ada will join Norvik.", WORKS, "not_asserted"),
        ("It is not true that Ada works for Norvik.", WORKS, "not_asserted"),
        ("Ada's pay rises from $128,000 to $151,500.", SALARY | {"value": "$128,000"}, "replaced"),
        ("Ada was at Norvik from 2020 to 2015.", WORKS | {"from": "2020", "to": "2015"}, "impossible_dates"),
    ],
)
def test_what_the_text_does_not_bear_out_is_a_visible_drop(read, text, item, reason):
    reading = read(text, item)
    assert (reading.statements, reasons(reading)) == ([], [reason])


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Ada will join Norvik on 1 March 2030.", {"from": "on 1 March 2030"}, ("2030-03-01", None)),
        ("Ada left Norvik on 30 September 2023.", {"to": "30 September 2023", "ended": True}, (None, "2023-09-30")),
        ("Ada once worked at Norvik.", {"ended": True}, (None, "unknown")),
        ("Ada doesn't work at Norvik any more.", {"ended": True}, (None, "unknown")),
        ("Ada joined Norvik in March 2021.", {"from": "2021-03-01"}, ("2021-03", None)),
        ("Ada joined Norvik on 2 June.", {"from": "2 June"}, ("2024-06-02", None)),
        ("Ada will join Norvik on 2 October.", {"from": "2 October"}, ("2025-10-02", None)),
        ("Ada is at Norvik from March to August 2023.", {"from": "March", "to": "August 2023"}, ("2023-03", "2023-08")),
        ("Ada is at Norvik from May to February.", {"from": "May", "to": "February"}, ("2025-05", "2026-02")),
        (
            "It starts on 1 May 2025 (the “Start Date”). Ada joins Norvik on the Start Date.",
            {"from": "the Start Date"},
            ("2025-05-01", None),
        ),
    ],
)
def test_code_computes_the_dates(read, text, words, expected):
    reading = read(text, WORKS | words, date="2025-01-10")
    assert (bounds(reading), reading.drops) == ([expected], [])


@pytest.mark.parametrize(
    "text",
    [
        "After a talk about the candidates it was agreed that Ada joins Norvik.",
        "As requested, Ada joins Norvik.",
        "Ada joins Norvik, but Bo may not.",
        "I would like to announce that Ada joins Norvik.",
    ],
)
def test_a_hedge_about_something_else_drops_nothing(read, text):
    reading = read(text, WORKS)
    assert (len(reading.statements), reading.drops) == (1, [])


def test_relative_words_wait_for_the_documents_date(read):
    (statement,) = read("Ada joined Norvik on 2 June.", WORKS | {"from": "2 June"}).statements
    assert statement.valid_from is None
    assert resolve(statement.from_words, period("2025-01-10")) == period("2024-06-02")


@pytest.mark.parametrize(("words", "reason"), [("03/04/2024", "ambiguous_date"), ("May 1999", "date_not_found")])
def test_a_date_that_cannot_be_trusted_leaves_the_statement_for_review(read, words, reason):
    reading = read("Ada joined Norvik on 03/04/2024.", WORKS | {"from": words})
    assert (bounds(reading), reasons(reading)) == ([(None, None)], [reason])
    assert reading.statements[0].confidence < 0.75


def test_the_document_or_else_the_base_says_which_number_is_the_month(read):
    text, item = "Ada joined Norvik on 03/04/2024.", WORKS | {"from": "03/04/2024"}
    assert bounds(read(text, item, order="mdy")) == [("2024-03-04", None)]
    assert bounds(read(f"{text} Sent 25/04/2024.", item, order="mdy")) == [("2024-04-03", None)]


def test_a_number_keeps_its_currency_though_the_model_left_it_out(read):
    (statement,) = read("Ada earns EUR 1.2 million.", SALARY | {"value": 1200000}).statements
    assert (statement.value, statement.unit, statement.value_words) == ("1200000", "EUR", "EUR 1.2 million")


def test_neither_date_of_a_moved_deadline_is_a_start(read):
    text = "The Quay Lease deadline moves from 31 December 2024 to 31 March 2025."
    reading = read(text, DEADLINE | {"value": "31 March 2025", "from": "31 December 2024", "to": "31 March 2025"})
    assert (reading.statements[0].value, bounds(reading)) == ("2025-03-31", [(None, None)])


def test_a_deadline_that_is_no_date_is_kept_as_written(read):
    words = "45 days after the Trigger Date"
    (statement,) = read(f"The Quay Lease deadline is {words}.", DEADLINE | {"value": words}).statements
    assert (statement.value, statement.confidence) == (words, 0.9)


def test_an_acting_role_is_temporary_whatever_the_model_says(read):
    item = {"subject": "Bo", "subject_class": "Person", "property": "leads", "object": "Kite"}
    assert read("Bo is acting lead of Kite.", item).statements[0].temporary


def test_a_statement_that_fits_no_property_keeps_its_phrase(read):
    item = WORKS | {"property": None, "phrase": "owns shares in", "object_class": "organization"}
    (statement,) = read("Ada owns shares in Norvik.", item).statements
    assert (statement.property, statement.phrase, statement.object.name) == (None, "owns shares in", "Norvik")


def test_a_start_and_an_end_in_two_sentences_are_one_statement(read):
    first, second = "Ada left Norvik in 2020.", "She had joined Norvik in 2014."
    reading = read(
        f"{first} {second}", WORKS | {"quote": first, "to": "2020"}, WORKS | {"quote": second, "from": "2014"}
    )
    assert bounds(reading) == [("2014", "2020")]


def test_later_chunks_are_told_the_opening_and_the_names(read_text, endpoint):
    first, last = 'Ada works at Norvik (the "Employer").', "She has left the Employer."
    other_names = [{"name": "Norvik", "also": "the Employer"}, {"name": "Norvik", "also": "Invented"}]
    endpoint.script(
        {
            "statements": [WORKS | {"quote": first}],
            "other_names": [{"name": "Norvik", "also": "Employer"}, *other_names],
        },
        {"statements": [WORKS | {"quote": last, "ended": True}]},
    )
    filler = "Nothing more is said here. " * 60
    reading = read_text(f"{first} {filler}\n\n{filler}{last}")
    assert bounds(reading) == [(None, None), (None, "unknown")]
    assert reading.statements[0].object.other_names == ("Employer",)
    assert first in endpoint.requests[1].text
    assert "Norvik = Employer (organization)" in endpoint.requests[1].text


def test_a_large_ontology_is_cut_to_what_the_text_signals(read, endpoint):
    filler = [Property(key=f"filler_{n}") for n in range(200)]
    read("Ada sponsors Norvik.", ontology=Ontology([Class(key="person")], [*filler, Property(key="sponsor")]))
    assert "- sponsor (" in endpoint.requests[0].text
    assert endpoint.requests[0].text.count("- filler_") == MAX_PROPERTIES - 1


def test_an_unknown_reader_is_named(read_text, settings):
    settings.FACTLEDGER_READER = "guess"
    with pytest.raises(Invalid, match="FACTLEDGER_READER: must be structured or questions"):
        read_text("Ada works at Norvik.")


def test_a_quote_may_be_that_of_the_statement_before(endpoint, read_text):
    text = "Ada and Bo work for Norvik."
    claim = {"subject_class": "person", "property": "works_for", "object": "Norvik"}
    quotes = [("Bo", "same"), ("Ada", text), ("Bo", "same")]
    endpoint.script({"statements": [claim | {"subject": name, "quote": quote} for name, quote in quotes]})
    reading = read_text(text)
    assert [(each.subject.name, each.quote) for each in reading.statements] == [("Ada", text), ("Bo", text)]
    assert [drop.reason for drop in reading.drops] == ["malformed"]
