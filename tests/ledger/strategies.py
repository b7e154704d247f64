"""Few names and close dates, so that random claims collide often."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from kb.periods import period
from tests.fixtures.ledger import said

DATES = ["2019", "2020", "2020-01-01", "2020-06", "2020-06-30", "2021", "2021-03-01", "2022-12-31", "2023-01"]
DAYS = ["2019-05-05", "2020-01-01", "2020-06-30", "2021-03-01", "2022-07-07", "2024-01-01"]
NAMES = ["Ida", "IDA", "Jon", "Kai", "Ida/pilot", "Ida/cook", "Jon/person/17", "Kai/person/17", "Jon/person/18"]
SHIPS = ["Tern/ship", "Skua/ship"]


def seeded(examples, **more):
    """LEDGER_EXAMPLES=20 runs twenty times as many, from a new seed each time."""
    times = int(os.environ.get("LEDGER_EXAMPLES", 0))
    return settings(
        max_examples=examples * (times or 1),
        derandomize=not times,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        **more,
    )


# Made once: making a strategy takes longer than drawing from it.
dates, names, ships = map(st.sampled_from, (DATES, NAMES, SHIPS))
_starts, _ends = st.none() | dates, st.sampled_from([None] * 8 + ["unknown"] * 2 + DATES)
seldom = st.sampled_from([False] * 4 + [True])
_targets = {
    "commands": ships,
    "serves": ships,
    "wage": st.sampled_from(["10", "10.0", "20"]),
    "married": names,
    "inside": names,
    "born": st.sampled_from(["1990", "1991"]),
    "won": ships,
}
_keys = st.sampled_from(["commands", "commands", "inside", "serves", "wage", *_targets])
_confidences = st.sampled_from([1, 0.9, 0.5])


@st.composite
def intervals(draw):
    start, end = draw(_starts), draw(_ends)
    if start and end and end != "unknown" and period(end).last < period(start).first:
        start, end = end, start
    return start, end


@st.composite
def statements(draw):
    key, marks = draw(_keys), {"confidence": draw(_confidences), "temporary": draw(seldom)}
    return said(draw(names), key, draw(_targets[key]), *draw(intervals()), **marks)


def documents(dated=False):
    dating = st.sampled_from(DAYS if dated else [*DAYS, None])
    return st.tuples(dating, st.lists(statements(), min_size=1, max_size=5))
