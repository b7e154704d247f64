import pytest

from kb.amounts import amount, find


@pytest.mark.parametrize(
    "words", ["EUR 1.2 million", "€1,200,000", "1.200.000 EUR", "1 200 000,00 €", "€1.2m", "1,2 Mio euros", "eur 1200k"]
)
def test_an_amount_is_the_same_however_it_is_written(words):
    assert amount(words) == ("1200000", "EUR")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("$151,500 a year", ("151500", "USD")),
        ("$40,000 CAD", ("40000", "CAD")),
        ("1.234,50", ("1234.5", "")),
        ("0.125", ("0.125", "")),
        ("£1.250 million", ("1250000", "GBP")),
        ("₹12,50,000", ("1250000", "INR")),
        ("-4.5 per cent", ("-4.5", "%")),
        ("420 square metres", ("420", "square metres")),
        ("12 m", ("12", "m")),
    ],
)
def test_the_unit_is_kept(words, expected):
    assert amount(words) == expected


@pytest.mark.parametrize("words", ["", "a lot", "clause 3.1.2", "from £5 to £6", "P45"])
def test_words_without_exactly_one_amount_give_none(words):
    assert amount(words) is None


def test_found_amounts_have_their_offsets():
    text = "It rises from £5,000 to £6,000."
    assert [text[found.start : found.end] for found in find(text)] == ["£5,000", "£6,000"]
