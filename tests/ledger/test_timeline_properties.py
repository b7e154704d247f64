"""What holds of any timeline. No database, so many more cases fit in the time."""

from dataclasses import replace
from datetime import date
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from kb.ledger.timeline import compute
from kb.ledger.timeline.claims import Claim, Correction, Decisions
from kb.ontology.schema import Property
from kb.periods import optional_end, optional_period, period
from tests.ledger.strategies import DAYS, dates, intervals, seeded, seldom

TODAY = date(2026, 1, 1)
properties = st.builds(
    Property,
    key=st.just("commands"),
    functional=st.booleans(),
    inverse_functional=st.just(True),
    temporal=st.sampled_from(["state"] * 4 + ["event", "timeless"]),
)
targets, days, confidences = map(st.sampled_from, ([11, 11, 11, 12], [*DAYS, *DAYS, None], [1, 1, 0.5]))


@st.composite
def cases(draw):
    claims = []
    for number in range(draw(st.integers(1, 8))):
        start, end = draw(intervals())
        claims.append(
            Claim(
                statement=number,
                key=number,
                subject=draw(st.integers(1, 3)),
                target=draw(targets),
                recorded=TODAY,
                tiebreak=(str(number),),
                start=optional_period(start),
                end=optional_end(end),
                dated=optional_period(draw(days)),
                confidence=draw(confidences),
                temporary=draw(seldom),
            )
        )
    decisions = Decisions()
    for action in range(1, draw(st.integers(0, 2)) + 1):
        named = frozenset(draw(st.sets(st.integers(0, len(claims) - 1), min_size=1, max_size=2)))
        corrected = (period(draw(dates)), None)
        decisions.corrections.append(Correction(action, named, *draw(st.permutations(corrected)), TODAY))
    return draw(properties), claims, decisions


def overlap(one, other):
    if not (one.holds_from and other.holds_from):
        return False
    return max(one.holds_from, other.holds_from) <= min(one.holds_to or date.max, other.holds_to or date.max)


def drawn(timeline):
    return (
        sorted(repr(fact.says) for fact in timeline.facts),
        sorted(repr((reason, old.says, new.says)) for reason, old, new in timeline.conflicts),
    )


@seeded(300)
@given(cases(), st.data())
def test_neither_order_nor_ids_matter(case, data):
    declared, claims, decisions = case
    arrived = [replace(claim, statement=number) for number, claim in enumerate(data.draw(st.permutations(claims)))]
    assert drawn(compute(declared, arrived, decisions)) == drawn(compute(declared, claims, decisions))


@seeded(600)
@given(cases())
def test_nothing_is_lost_or_picked_silently(case):
    declared, claims, _ = case
    timeline = compute(*case)
    assert {statement for fact in timeline.facts for statement, _ in fact.evidence} == set(range(len(claims)))
    assert all(overlap(old.says, new.says) for _, old, new in timeline.conflicts)
    in_conflict = {fact for _, *pair in timeline.conflicts for fact in pair}
    assert in_conflict == {fact for fact in timeline.facts if fact.says.disputed}
    for one, other in combinations((fact.says for fact in timeline.facts), 2):
        same_subject, same_object = one.subject_id == other.subject_id, one.object_id == other.object_id
        if overlap(one, other) and same_subject != same_object and (same_object or declared.functional):
            assert one.disputed and other.disputed
    assert all(fact.says.holds_from <= fact.says.holds_to for fact in timeline.facts if fact.says.holds_to)


@seeded(300)
@given(cases())
def test_the_same_thing_never_holds_twice_on_one_day(case):
    declared, claims, _ = case
    for one, other in combinations((fact.says for fact in compute(declared, claims, Decisions()).facts), 2):
        assert (one.subject_id, one.object_id) != (other.subject_id, other.object_id) or not overlap(one, other)
