from kb.demo import load_demo
from kb.ledger.queries import find_facts, open_conflicts
from kb.models import Base, Version
from kb.periods import MICROSECOND, period


def test_the_demo_shows_each_kind_of_history_and_leaves_two_memos_to_the_model(admin):
    base = load_demo(admin)

    def lead(day, moment=base.head):
        return find_facts(base, moment, entity="Project Saltmarsh", property="leads", at=period(day)).get().subject.name

    corrected = Version.objects.get(name__startswith="Correction").action.at
    assert (lead("2022"), lead("2023-08")) == ("Ilse Varga", "Kwabena Thorsby")
    assert lead("2023-08", corrected - MICROSECOND) == "Ilse Varga"
    assert [conflict.reason for conflict in open_conflicts(base, base.head)] == ["simultaneous"]
    assert find_facts(base, base.head, property="advises").get().valid_to == "unknown"
    assert find_facts(base, base.head).get(derived=True).object.name == "North Yorkshire"
    assert not find_facts(base, base.head).exclude(flags="").exists()
    assert [reading.version.statements.count() for reading in base.readings.all()] == [0, 0]


def test_loading_it_again_changes_nothing_even_after_a_rename(admin):
    base = load_demo(admin)
    Base.objects.update(name="Renamed")
    assert load_demo(admin).head == base.head
    assert Base.objects.count() == 1
