from datetime import UTC, datetime

import pytest

from kb.ask.chat.dates import UnclearDate, days_of, find_dates, surely_believed_on
from kb.ask.chat.directions import end_by_wording
from kb.ontology.schema import Property

NOW = datetime(2025, 2, 12, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("words", "at"),
    [
        ("on 5 July 2024", "2024-07-05"),
        ("in March", "2024-03"),
        ("last year", "2024"),
        ("between 2021 and June 2023", "2021..2023-06"),
        ("before 2023", "..2022-12-31"),
        ("after May 2023", "2023-06-01.."),
        ("since 2022", "2022.."),
        ("at the end of 2023", "2023-12-31"),
        ("in Q2 2023", "2023-04..2023-06"),
        ("in the second half of 2023", "2023-07..2023-12"),
        ("last week", "2025-02-03..2025-02-09"),
        ("in the past 10 days", "2025-02-02..2025-02-12"),
        ("last quarter", "2024-10..2024-12"),
        ("in the next 10 days", "2025-02-12..2025-02-22"),
        ("what is the rent in March", "2025-03"),
        ("which expire by the end of 2026", "..2026"),
        ("2023年6月15日谁负责", "2023-06-15"),
        ("去年3月", "2024-03"),
        ("2023年之前", "..2022-12-31"),
        ("for £2000", None),
    ],
)
def test_the_days_that_words_stand_for(words, at):
    assert days_of(find_dates(words, NOW, "")) == at


@pytest.mark.parametrize(
    "words",
    [
        *("on 03/04/2024", "on 31 February 2024", "2024年13月", "in H3 2024", "2024-01-01T25:00"),
        *("in FY22", "in '22", "in Q3", "last summer", "a while ago", "in the 1990s"),
    ],
)
def test_an_unclear_date_is_never_guessed(words):
    with pytest.raises(UnclearDate):
        find_dates(words, NOW, "")


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("What did we believe on 3 May 2024 about who led it in 2022?", "2024-05-03"),
        ("Who led it in 2022, as far as we knew in June 2024?", "2024-06-30"),
        ("In June 2024, who did we think led it in 2022?", "2024-06-30"),
        ("Who led it in 2022, as of 2024-05-03T10:00:00Z?", "2024-05-03"),
        ("Who led it as of June 2024?", None),
        ("Do you know who led it in 2022?", None),
    ],
)
def test_which_date_is_on_the_bases_own_clock(words, day):
    believed = surely_believed_on(words, find_dates(words, NOW, ""))
    assert (believed and str(believed.as_of.date())) == day


@pytest.mark.parametrize(
    ("question", "label", "end"),
    [
        ("Who reports to P?", "reports to", "object"),
        ("Who does P report to?", "reports to", "subject"),
        ("Who are P's direct reports?", "reports to", "object"),
        ("Who is P's boss?", "reports to", "subject"),
        ("Who does P manage?", "reports to", "object"),
        ("How many suppliers does P have?", "supplies", "object"),
        ("Who does P buy from?", "supplies", "object"),
        ("What is part of P?", "is part of", "object"),
        ("What is P part of?", "is part of", "subject"),
        ("Who owns P?", "owned by", "subject"),
        ("Who are P's suppliers?", "supplies", "object"),
        ("Who is supplied by P?", "supplies", "subject"),
        ("Who is the father of P?", "father", None),
    ],
)
def test_word_order_gives_the_end(question, label, end):
    assert end_by_wording(question, "P", Property(key="k", label=label)) == end
