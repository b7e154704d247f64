"""What a person tells one agent holds for the other."""

from errata.applying import answer
from errata.flags import unreviewed
from governance.governor.decisions import accept
from kb.ontology.store import ontology_of
from tests.fixtures.errata import held_verdict


def test_the_governor_does_not_reject_what_a_person_kept_from_errata(governed):
    governed.doubt()
    answer(governed.base, governed.person, held_verdict(governed.base, governed.fact()).id, "reject")
    (decision,) = governed.run(action="reject", confidence=1)
    assert decision.status == "proposed" and "a person has decided" in decision.obstacle


def test_errata_leaves_alone_a_confirmation_that_a_person_agreed_with(governed):
    governed.doubt()
    (decision,) = governed.run(action="confirm")
    version, ontology = governed.base.documents.get().version, ontology_of(governed.base)
    assert unreviewed(version, ontology, 1)[1] == 1
    accept(governed.base, governed.person, decision.id)
    assert unreviewed(version, ontology, 1)[1] == 0
