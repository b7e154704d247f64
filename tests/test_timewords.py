import pytest

from kb.periods import period
from kb.timewords import Ambiguous, find, find_offsets, order_shown, resolve

SUNDAY = period("2019-03-10")


@pytest.mark.parametrize(
    "words",
    [
        "2024-07-05",
        "2024/7/5",
        "5 July 2024",
        "5th of July, 2024",
        "the 5th day of July 2024",
        "July 5, 2024",
        "JULY 5TH 2024",
        "Friday, 5 Jul. 2024",
        "05-Jul-24",
        "5.7.2024",
        "on 5\nJuly 2024",
    ],
)
def test_a_day_is_the_same_however_it_is_spelled(words):
    assert resolve(words, None) == period("2024-07-05")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("2017", "2017"),
        ("early 2017", "2017"),
        ("Sept 2017", "2017-09"),
        ("09/2017", "2017-09"),
        ("last month", "2019-02"),
        ("next year", "2020"),
        ("yesterday", "2019-03-09"),
        ("with immediate effect", "2019-03-10"),
        ("three months ago", "2018-12"),
        ("two weeks ago", "2019-02"),
        ("next Monday", "2019-03-11"),
        ("Friday (past)", "2019-03-08"),
        ("last March", "2018-03"),
        ("1 April", "2019-04-01"),
        ("1 April (past)", "2018-04-01"),
        ("1 November (future)", "2019-11-01"),
        ("June last year", "2018-06"),
        ("two years later (May 1990)", "1992"),
        ("October (1990)", "1990-10"),
    ],
)
def test_words_resolve_at_their_written_precision(words, expected):
    assert resolve(words, SUNDAY) == period(expected)


@pytest.mark.parametrize(
    ("words", "anchor"),
    [
        ("last month", None),
        ("last month", period("2019")),
        ("yesterday", period("2019-03")),
        ("the following year", SUNDAY),
        ("30 February 2024", SUNDAY),
        ("next year", period("9999")),
        ("soon", SUNDAY),
    ],
)
def test_what_cannot_be_computed_is_not_guessed(words, anchor):
    assert resolve(words, anchor) is None


def test_numeric_dates_need_an_order_unless_they_show_it():
    with pytest.raises(Ambiguous):
        resolve("03/04/2024", SUNDAY)
    assert resolve("03/04/2024", None, "dmy") == period("2024-04-03")
    assert resolve("03/04/2024", None, "mdy") == period("2024-03-04")
    assert resolve("25/04/2024", None, "mdy") == period("2024-04-25")
    assert [order_shown(text) for text in ("25/04/2024", "04/25/24", "25/04/2024 04/25/2024")] == ["dmy", "mdy", ""]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from March to August 2023", ["March 2023", "August 2023"]),
        ("November to February 2024", ["November 2023", "February 2024"]),
        ("from 3 to 9 May 2023", ["3 May 2023", "9 May 2023"]),
        ("in 1998-02", ["1998-02"]),
        ("the seasons 1995–98", ["1995", "1998"]),
        ("In 1990 and the following year", ["1990", "the following year (1990)"]),
        ("She may pay $2024 to April Jones for 1500 units in May.", ["May"]),
    ],
)
def test_found_words_resolve_alone(text, expected):
    assert [found.words for found in find(text)] == expected


def test_a_span_counted_from_an_event_is_found_but_names_no_period():
    (found,) = find_offsets("Payment falls due ten (10) business days after Completion, in cash.")
    assert found.words == "ten (10) business days after Completion"
    assert resolve(found.words, SUNDAY) is None
