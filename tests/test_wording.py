from datetime import date

import pytest

from kb.ontology.schema import Property
from kb.wording import interval_words, value_words


@pytest.mark.parametrize(
    ("stated", "holds", "words", "note"),
    [
        (("2019", None), ("2019-01-01", None), "From 2019 onwards", ""),
        (("2023-01", "2024-07-05"), ("2023-01-01", "2024-07-05"), "January 2023 to 5 July 2024", ""),
        (("2023-01", None), ("2023-01-01", "2024-07-04"), "January 2023 to 4 July 2024", "No end is stated"),
        (("2023", "2024"), ("2023-01-01", "2024-07-04"), "2023 to 4 July 2024", "Its stated end is 2024"),
        (("2024-07", None), ("2024-07-11", None), "From 11 July 2024 onwards", "Its stated start is July 2024"),
        ((None, None), ("2022-05-01", None), "From May 2022 onwards", "No start is stated"),
        (("2020", "unknown"), ("2020-01-01", "2024-03-20"), "2020 to an unknown date", "through 20 March 2024"),
        (("2024-07", None), ("2024-07-01", "2024-07-31"), "July 2024", ""),
        ((None, "2021"), ("2021-01-01", "2021-12-31"), "2021", ""),
        ((None, "unknown"), (None, None), "On no day", "no day"),
    ],
)
def test_an_interval_is_as_precise_as_it_was_written_and_says_what_moved_it(stated, holds, words, note):
    interval = interval_words(*stated, *(day and date.fromisoformat(day) for day in holds), opening="2022-05")
    assert interval.words == words
    assert note in " ".join(interval.notes) if note else not interval.notes


@pytest.mark.parametrize(
    ("datatype", "value", "unit", "words"),
    [
        ("number", "151500.5", "EUR", "151,500.5 EUR"),
        ("number", "2024", "", "2024"),
        ("number", "market rate", "EUR", "market rate EUR"),
        ("date", "2025-03", "", "March 2025"),
        ("date", "45 days after signing", "", "45 days after signing"),
        ("text", "2025-03", "", "2025-03"),
    ],
)
def test_values(datatype, value, unit, words):
    assert value_words(value, unit, Property(key="p", datatype=datatype)) == words
