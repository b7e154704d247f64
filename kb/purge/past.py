"""The inputs as they stood at earlier moments, so that a timeline can be computed again without a document."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from kb.ledger.claims import Said, decisions_in, load_said
from kb.ledger.recompute import timelines_under
from kb.ledger.standing import switched_off
from kb.ledger.timeline.outcome import Content, Timeline
from kb.models import Action, CurrentVersion, Definition
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_from
from kb.purge.plan import Plan, with_reverts


class Support(NamedTuple):
    """A statement, as evidence of a fact. That tells that it counted then, and which entities it spoke of."""

    statement: int
    dated: str
    says: Content


class Switches:
    """When each of some actions was active."""

    def __init__(self, actions: Collection[int]) -> None:
        self._stamps: dict[int, list[tuple[datetime, int, int | None]]] = defaultdict(list)
        first: dict[int | None, int] = {}
        chains = Action.objects.filter(id__in=with_reverts(actions)).order_by("id")
        for action, at, reverts in chains.values_list("id", "at", "reverts"):
            first[action] = first.get(reverts, action)
            self._stamps[first[action]].append((at, action, reverts))

    def stamps(self, action: int) -> list[datetime]:
        return [at for at, *_ in self._stamps[action]]

    def is_active(self, action: int, moment: datetime) -> bool:
        taken = [(later, reverts) for at, later, reverts in self._stamps[action] if at <= moment]
        return bool(taken) and action not in switched_off((later, reverts) for later, reverts in taken if reverts)


class Ontologies:
    def __init__(self, base_id: int) -> None:
        found = Definition.objects.filter(base=base_id).order_by("id")
        self._definitions = list(found.values_list("action", "kind", "key", "body"))
        declarations = {action for action, *_ in self._definitions}
        self._switches = Switches(declarations)
        self._declarations = declarations
        self.stamps = sorted(at for action in declarations for at in self._switches.stamps(action))
        self._built: dict[int, Ontology] = {}

    def at(self, moment: datetime) -> Ontology:
        era = bisect_right(self.stamps, moment)
        if era not in self._built:
            active = {action for action in self._declarations if self._switches.is_active(action, moment)}
            self._built[era] = ontology_from(row[1:] for row in self._definitions if row[0] in active)
        return self._built[era]

    def since(self, moment: datetime) -> list[Ontology]:
        return [self.at(moment), *(self.at(stamp) for stamp in self.stamps if stamp > moment)]


class _Entities(dict[tuple[int | None, int | None], int | None]):
    def entity(self, alias: int | None, document: int | None) -> int | None:
        return self[alias, document]


class Past:
    """What the timelines of those surviving statements were computed from."""

    def __init__(self, plan: Plan, ontologies: Ontologies, statements: Collection[int]) -> None:
        self._ontologies = ontologies
        source = "(SELECT * FROM kb_statement WHERE id = ANY(%s::bigint[]))"
        self._said = {said.id: said for said in load_said(source, [list(statements)], only_counting=False)}
        named = plan.base.actions.filter(claims__overlap=[said.claim for said in self._said.values()])
        found = named.exclude(id__in=plan.actions).values_list("id", "kind", "at", "claims", "arguments")
        self._decisions = {row[0]: row for row in found}
        self._switches = Switches(self._decisions)
        self._decided: dict[int, list[int]] = defaultdict(list)
        for action, _, _, claims, _ in self._decisions.values():
            for claim in claims or ():
                self._decided[claim].append(action)
        self._texts: dict[int | None, list[CurrentVersion]] = defaultdict(list)
        documents = {said.document for said in self._said.values()}
        for current in CurrentVersion.objects.filter(document__in=documents).order_by("id"):
            self._texts[current.document_id].append(current)

    def claim_of(self, statement: int) -> int:
        return self._said[statement].claim

    def stamps(self, statements: Collection[int]) -> Iterator[datetime]:
        """What changed no fact beside the document may have changed one without it."""
        yield from self._ontologies.stamps
        for said in map(self._said.__getitem__, statements):
            yield from (at for action in self._decided[said.claim] for at in self._switches.stamps(action))
            yield from (current.recorded_from for current in self._texts[said.document])

    def timeline(self, moment: datetime, supports: Sequence[Support]) -> Timeline:
        if not supports:
            return Timeline()
        entities, repeats = _Entities(), []
        for statement, dated, says in supports:
            said = self._as_it_was(self._said[statement], moment)
            entities[said.subject, said.document] = says.subject_id
            entities[said.object, said.document] = says.object_id
            # A claim is as old as the first version that made it, and the evidence has that date.
            repeats += [said._replace(version=0, date=dated), said] if dated != said.date else [said]
        actions = {action for said in repeats for action in self._decided[said.claim]}
        active = (self._decisions[action] for action in sorted(actions) if self._switches.is_active(action, moment))
        return timelines_under(decisions_in(active), repeats, entities, self._ontologies.at(moment))

    def _as_it_was(self, said: Said, moment: datetime) -> Said:
        texts = [current for current in self._texts[said.document] if current.recorded_from <= moment]
        if not (texts and said.key_and_current_version):
            return said
        date = next((current.date for current in reversed(texts) if current.version_id == said.version), said.date)
        current = [said.key_and_current_version[0], str(texts[-1].version_id)]
        return said._replace(date=date, key_and_current_version=current)
