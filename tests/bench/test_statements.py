import pytest

from bench.temporal.sheet import Label, Sheet
from bench.temporal.statements import Said, compare, reading_score

SHEET = Sheet(entities={}, spellings={"Acme": ["Acme Ltd"]}, documents=[], questions=[])
JOB = ("Ida Voss", "works_for", "Acme")
HIRED = Label(fact=JOB, starts="2020-03")


def counts(labels, *read):
    score = reading_score([compare(SHEET, labels, read)])
    return score.right, score.wrong, score.missed


@pytest.mark.parametrize(
    "said",
    [
        Said(JOB),
        Said(JOB, "2020"),
        Said(JOB, "2020-03-01"),
        Said(JOB, end="2020-03"),
        Said(JOB, "2020-03", "unknown"),
        Said(JOB, "2020-03", temporary=True),
        Said(("Ida", "works_for", "Acme"), "2020-03"),
        Said(("Ida Voss", "advises", "Acme"), "2020-03"),
        Said(("Acme", "works_for", "Ida Voss"), "2020-03"),
    ],
    ids=str,
)
def test_any_difference_is_both_wrong_and_missed(said):
    assert counts([HIRED], said) == (0, 1, 1)


def test_letter_case_and_listed_spellings_agree_and_a_repeat_earns_nothing():
    assert counts([HIRED], Said(("IDA VOSS", "works_for", "Acme Ltd"), "2020-03"), Said(JOB, "2020-03")) == (1, 0, 0)


def test_any_listed_date_is_right_once():
    label = Label(fact=JOB, starts=["", "2020-03"])
    assert counts([label], Said(JOB), Said(JOB, "2020-03"), Said(JOB, "2021")) == (1, 1, 0)


def test_an_optional_label_counts_neither_way_unless_misdated():
    optional = Label(fact=JOB, optional=True)
    assert counts([optional]) == counts([optional], Said(JOB)) == (0, 0, 0)
    assert counts([optional], Said(JOB, "1999")) == (0, 1, 0)


def test_a_start_and_an_ending_read_apart_are_one_statement():
    label = Label(fact=JOB, starts="2020", ends="2022")
    assert counts([label], Said(JOB, end="2022"), Said(JOB, "2020")) == (1, 0, 0)
    assert counts([label], Said(JOB, "2020")) == (0, 1, 1)


def test_shares_pool_the_documents_and_reading_nothing_has_no_precision():
    nothing = compare(SHEET, [HIRED], [])
    mixed = compare(SHEET, [HIRED], [Said(JOB, "2020-03"), Said(JOB, "1999"), Said(JOB, "1998"), Said(JOB, "1997")])
    assert (reading_score([nothing]).precision, reading_score([nothing]).recall) == (None, 0)
    assert (reading_score([nothing, mixed]).precision, reading_score([nothing, mixed]).recall) == (0.25, 0.5)
