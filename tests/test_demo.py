from datetime import date, timedelta

from django.utils import timezone

from kb.alignment.job import alignment
from kb.ask.upcoming import coming_up
from kb.demo import load_demo
from kb.ledger.queries import find_facts
from kb.models import Base, Version
from kb.periods import MICROSECOND, period
from kb.review.registry import counts


def test_the_demo_shows_each_kind_of_history(admin):
    base = load_demo(admin)

    def lead(day, moment=base.head):
        return find_facts(base, moment, entity="Project Saltmarsh", property="leads", at=period(day)).get().subject.name

    corrected = Version.objects.get(name__startswith="Correction").action.at
    assert (lead("2022"), lead("2023-08")) == ("Ilse Varga", "Kwabena Thorsby")
    assert lead("2023-08", corrected - MICROSECOND) == "Ilse Varga"
    assert find_facts(base, base.head, entity="Project Saltmarsh", property="advises").get().valid_to == "unknown"
    assert find_facts(base, base.head, property="located_in").get(derived=True).object.name == "North Yorkshire"

    Base.objects.update(name="Renamed")
    assert load_demo(admin).head == base.head
    assert Base.objects.count() == 1


def test_years_from_now_it_still_fills_the_queues_has_things_coming_up_and_needs_no_model(admin, monkeypatch):
    today = date.today() + timedelta(days=4000)
    monkeypatch.setattr(timezone, "localdate", lambda: today)
    base = load_demo(admin)
    waiting = {name for name, count in counts(base).items() if count}
    assert waiting >= {"conflicts", "doubtful", "stale", "pending", "phrases", "suggestions", "violations", "flagged"}
    assert {kind for _day, _fact, kind in coming_up(base, today)} == {"starts", "ends", "due"}
    assert not (base.governor or base.errata or base.readings.exists() or alignment.has_work(base))
