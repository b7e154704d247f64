"""Questions whose small words change what is asked. Each is answered as asked, or the answer says that it was not."""

import pytest

from kb.ledger.actions import act
from tests.fixtures.ledger import said
from tests.fixtures.talk import MILL, REED, picks, post

NOTHING = "The base has no record of that"


@pytest.fixture
def first_line(talk):
    def ask(question, *replies):
        talk.conversation = None
        return talk(question, *replies)[0]

    return ask


def test_joining_and_leaving_are_not_working_there(first_line, firm):
    post(
        firm,
        "staff",
        "2020-06-01",
        said("Pia Roos", "works_for", MILL, "2015", "2020-04"),
        said("Ty Moor", "works_for", MILL),
    )
    assert first_line("Who joined Corvid Mills in 2020?") == "Starting in 2020: Omar Haddad."
    assert first_line("Who left Corvid Mills in 2020?") == "Ending in 2020: Pia Roos."
    assert first_line("Has Ines Okoro left Corvid Mills?").startswith(NOTHING)
    assert first_line("Did Ines Okoro join Corvid Mills in 2022?").startswith(NOTHING)
    assert first_line("Has Pia Roos left Corvid Mills?") == "Yes."
    assert first_line("Who used to lead Project Reed?").endswith(": Ines Okoro.")
    assert first_line("Who first led Project Reed?") == "The earliest on record: Ines Okoro."
    assert first_line("Who took over Project Reed from Ines Okoro?") == "After that: Omar Haddad."


def test_yes_is_said_only_of_what_was_asked(first_line, talk, firm):
    post(firm, "visit", "2024", said("Ty Moor", "works_for", MILL, "2024") | {"confidence": 0.5})
    assert first_line("Does Ty Moor work for Corvid Mills?").startswith("Possibly")
    assert first_line("Has Omar Haddad led Project Reed since 2020?").endswith("dates: From 6 March 2023 onwards.")
    first_line("Is Omar Haddad the deputy lead of Project Reed?", picks("leads"))
    assert "may not be all that you meant" in talk.answer.text and "Yes" not in talk.answer.text


def test_a_negation_is_not_passed_over_in_silence(talk):
    lines = talk("Who does not work for Corvid Mills?")
    assert "leaves out your “not”" in lines[0] and lines[1] == "This is what the base has:"
    assert "Omar Haddad · works for" in "".join(talk("Who besides Ines Okoro works for Corvid Mills?"))


def test_days_that_another_fact_gives_are_not_guessed(first_line):
    assert first_line("Who led Project Reed when Omar Haddad joined?").startswith("Ask first when")
    assert first_line("Who led Project Reed before Ines Okoro left?").startswith("Ask first when")
    assert first_line("Do you know when Omar Haddad joined Corvid Mills?") == "From 2020 onwards."


def test_our_records_alone_put_no_date_on_the_bases_clock(first_line):
    assert first_line("According to our records, who led Project Reed in 2022?") == "In 2022: Ines Okoro."


def test_a_range_can_be_the_value_looked_for(first_line, firm):
    post(
        firm, "leases", "2022", said("Dock/contract", "expires", "2031-04-30"), said("Yard/contract", "expires", "2029")
    )
    assert first_line("Which contracts expire before 2030?").endswith(": Yard.")
    assert first_line("Which contracts expire in Q2 2031?").endswith(": Dock.")


def test_a_name_is_not_silently_taken_for_another(first_line, talk, firm):
    post(firm, "plan", "2022", said("Vision 2030/project", "budget", "5000", "2022"))
    assert first_line("Who leads Project Reed 2?") == "The base has no facts under that name."
    assert first_line("What is the budget of Vision 2031?") == "The base has no facts under that name."
    lines = talk("What did Omar Hadad earn in 2021?")
    assert lines[0].startswith("No name is spelt that way") and lines[1] == "In 2021: 51,000 EUR."


def test_a_follow_up_takes_only_what_it_leaves_out(talk):
    assert talk("What does she earn?")[0].startswith("I answer from")
    talk("Who leads Project Zebra?")
    assert talk("Who led it in 2022?")[0].startswith("I answer from")
    talk("Who leads Project Reed?")
    assert talk("When did he start?")[0] == "From 6 March 2023 onwards."
    assert talk("who leads project zebra", picks("leads"))[1] == "This is what the base has:"


def test_words_that_no_property_stands_for_are_answered_from_the_documents(talk, firm, indexed):
    mentors = {"phrase": "mentors", "quote": "Ines Okoro mentors Omar Haddad."}
    statement = said("Ines Okoro", "reports_to", "Omar Haddad") | mentors
    del statement["property"]
    post(firm, "handbook", "2024", statement)
    assert "still being indexed" in talk("Who mentors Omar Haddad?")[-2]
    indexed(firm)
    assert talk("Who mentors Omar Haddad?")[1] == "“Ines Okoro mentors Omar Haddad.” (handbook)"


def test_before_the_deletion(talk, firm, actor):
    note = post(firm, "note", "2024", said("Ty Moor", "leads", REED, "2024"))
    act(firm, actor, {"kind": "delete_document", "document": note.document.id})
    assert talk("Who led Project Reed in 2025, before the deletion?")[0] == "In 2025: Ty Moor."
