"""Answers that list facts: who, what, when, how many, yes or no, why, and who came before or after."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from kb.ask.chat.draft import Draft, days_in_words
from kb.ask.chat.query import End, Query
from kb.ask.tools.clocks import TO
from kb.ask.tools.facts import Explain, FactsOf, entity_facts, explain_fact, timeline
from kb.ask.tools.lines import marks_of, quote_line
from kb.ask.tools.results import Result
from kb.ledger.describe import FactView, Named
from kb.ledger.queries import spell_instant
from kb.models import Base
from kb.periods import DAY, day_before

MOST_LISTED = 20
_MOST_HOPS = 5
_MOST_EXPLAINED = 3
_ENOUGH_NEIGHBOURS = 50


@dataclass(frozen=True)
class FactAnswer:
    """The answer for one entity, or with none for a whole property."""

    base: Base
    query: Query
    draft: Draft
    entity: int | None
    other: int | None = None
    value: str | None = None
    value_in: str | None = None

    def _asked(self, **changed: Any) -> FactsOf:
        query = self.query
        asked = {"entity_id": self.entity, "other_id": self.other, "value": self.value, "limit": MOST_LISTED}
        asked |= {"property": query.property, "end": query.end, "at": query.at}
        asked |= {"turn": query.turn, "value_in": self.value_in}
        return FactsOf.model_validate(asked | {"as_of": spell_instant(self.draft.as_of)} | changed)

    def _facts(self, **changed: Any) -> Result:
        return entity_facts(self.base, self._asked(**changed))

    def find(self) -> Result:
        return self._facts()

    def give(self) -> None:
        if self.query.via:
            self._two_hops()
        elif self.query.ask in ("before", "after"):
            self._neighbours()
        elif self.query.is_first and self.entity and (found := timeline(self.base, self._asked())).facts:
            first = [fact for fact in found.facts if fact["holds_from"] == found.facts[0]["holds_from"]]
            self._state(Result(found.as_of, facts=first, entities=found.entities), _("The earliest on record"))
        elif (found := self._facts(count=self.query.is_count)).facts:
            self._state(found)
        else:
            self._nothing()

    def _far_end(self, fact: FactView, found: Result) -> Named | None:
        is_at_object = fact["object"] and fact["object"]["id"] in {entity.id for entity in found.entities}
        return fact["subject"] if is_at_object or self.value or self.value_in else fact["object"]

    def _state(self, found: Result, opening: str = "") -> None:
        query, draft = self.query, self.draft
        facts = sorted(
            found.facts, key=lambda fact: ("" if query.property else fact["property"], fact["holds_from"] or "")
        )
        answers = [(fact, self._far_end(fact, found)) for fact in facts]
        draft.answers += answers
        draft.is_cut |= found.is_cut
        draft.say(self._headline(answers, found.count, opening or self._opening()))
        for fact in facts:
            draft.cite([fact])
            if query.ask == "why" and facts.index(fact) < _MOST_EXPLAINED:
                self._explain(fact)

    def _opening(self) -> str:
        when = days_in_words(self.query.at)
        if self.query.turn:
            return (_("Starting %(when)s") if self.query.turn == "began" else _("Ending %(when)s")) % {"when": when}
        return _sentence_case(when)

    def _headline(self, answers: list[tuple[FactView, Named | None]], count: int | None, when: str) -> str:
        query, draft = self.query, self.draft
        declared = draft.ontology.properties.get(query.property or "")
        if query.is_negated:
            return _("This is what the base has:")
        is_closed = query.is_yes_or_no and not (query.is_loose or query.is_first)
        if is_closed and self.other and declared and (query.end or declared.symmetric):
            return self._yes([fact for fact, _end in answers])
        if count and not (declared and declared.datatype == "number" and self.entity):
            return _("%(when)s, the base knows of %(count)s.") % {"when": when, "count": f"{count:,}"}
        is_listing = not (self.entity or self.value or self.value_in) or (query.is_yes_or_no and self.other)
        if not declared or is_listing or query.ask == "why":
            return _("This is the evidence:") if query.ask == "why" else _("This is what the base has:")
        if self.other or (query.is_when and declared.datatype != "date"):
            return f"{'; '.join(dict.fromkeys(draft.interval(fact) for fact, _end in answers))}."
        said = "; ".join(dict.fromkeys(end["name"] if end else draft.target(fact) for fact, end in answers))
        is_dated = query.at or query.is_first or query.ask in ("before", "after")
        return _("%(when)s: %(answer)s.") % {"when": when, "answer": said} if is_dated else f"{said}."

    def _yes(self, facts: list[FactView]) -> str:
        at = self.query.at
        if any(fact["disputed"] for fact in facts):
            return _("Possibly: the base's sources disagree.")
        if all({"doubtful", "stale"} & {*marks_of(fact)} for fact in facts):
            return _("Possibly: the base has it, but in doubt.")
        if at and TO in at and not self.query.turn:
            # It may hold for one day of the range.
            return _("It holds for these dates: %(dates)s.") % {"dates": "; ".join(map(self.draft.interval, facts))}
        return _("Yes, %(when)s.") % {"when": days_in_words(at)} if at and TO not in at else _("Yes.")

    def _explain(self, fact: FactView) -> None:
        asked = Explain.model_validate({"fact": fact["id"], "as_of": spell_instant(self.draft.as_of)})
        explained, *related = explain_fact(self.base, asked).facts
        if not explained["derived"]:
            self.draft.lines += [f"    {quote_line(quote)}" for quote in explained["evidence"][:_MOST_EXPLAINED]]
        for other in related:
            self.draft.cite(
                [other], _("It follows from: ") if other["id"] in explained["premises"] else _("Against it: ")
            )

    def _nothing(self) -> None:
        query, draft = self.query, self.draft
        draft.say(self._no_record(query.property))
        if query.turn and self.entity and (held := self._facts(at=None, turn=None, limit=3)).facts:
            if self.other or query.end == "subject":
                draft.say(_("Instead, it has:"))
                draft.cite(held.facts)
        elif self.value_in:
            return
        elif (self.other or query.end_is_guessed) and query.property and (instead := self._instead()):
            draft.say(_("Instead, it has:"))
            draft.cite(instead)
        elif query.at and (other_times := self._facts(at=None, limit=3).facts):
            if query.at_is_assumed or self.other:
                draft.say(_("At other times, it has:"))
                draft.cite(other_times)
            else:
                draft.say(_("It has such facts for other dates."))

    def _no_record(self, key: str | None) -> str:
        """It names the property, so that a misread question shows."""
        nothing = _("The base has no record of that %(when)s.") % {
            "when": days_in_words(self.value_in or self.query.at)
        }
        declared = self.draft.ontology.properties.get(key or "")
        where = _("It looked under “%(property)s”.") % {"property": declared.shown_title} if declared else ""
        return f"{nothing} {where}".strip()

    def _instead(self) -> list[FactView]:
        """What fills the place that was asked about, if only one thing can; or what a guess may have missed."""
        if self.query.end_is_guessed:
            return self._facts(end=None).facts
        declared = self.draft.ontology.properties[self.query.property or ""]
        if not (self.query.at and self.query.end and (declared.functional or declared.inverse_functional)):
            return []
        owner_end: End = "subject" if declared.functional else "object"
        owner = self.entity if self.query.end == owner_end else self.other
        return self._facts(entity_id=owner, other_id=None, end=owner_end).facts

    def _two_hops(self) -> None:
        query, draft = self.query, self.draft
        first = self._facts(property=query.via, end=query.via_end, other_id=None, limit=_MOST_HOPS)
        draft.is_cut |= first.is_cut
        reached = {end["id"]: end for fact in first.facts if (end := self._far_end(fact, first))}
        for entity_id, end in reached.items():
            if len(reached) > 1:
                draft.say(f"{end['name']}:")
            FactAnswer(self.base, query.model_copy(update={"via": None}), draft, entity_id, self.other).give()
        if reached:
            draft.say(_("Found by way of:"))
            draft.cite(first.facts)
        else:
            draft.say(self._no_record(query.via))

    def _neighbours(self) -> None:
        """Finds the facts that the question starts from, then what held in the same place before or after each."""
        query, is_before = self.query, self.query.ask == "before"
        pivots = self._facts(limit=_ENOUGH_NEIGHBOURS)
        places: dict[tuple[int, str, End], FactView] = {}
        for fact in sorted(pivots.facts, key=lambda fact: fact["holds_from"] or ""):
            if fact["holds_from"] and (place := self._place(fact, pivots)):
                # Of a named holder's turns, the first has the predecessor. With no holder named, start from today's.
                is_named = self.other or place[0] not in {entity.id for entity in pivots.entities}
                is_passed_over = is_before if is_named else fact["holds_from"] > str(self.draft.as_of.date())
                if not (is_passed_over and place in places):
                    places[place] = fact
        said = len(self.draft.lines)
        for (owner, key, end), pivot in list(places.items())[:_MOST_HOPS]:
            day = date.fromisoformat(pivot["holds_from"] or "")
            at = f"{TO}{day_before(day)}" if is_before else f"{min(day, date.max - DAY) + DAY}{TO}"
            asked = self._asked(entity_id=owner, other_id=None, property=key, end=end, at=at, limit=_ENOUGH_NEIGHBOURS)
            found = (entity_facts if is_before else timeline)(self.base, asked)
            starts = [
                fact["holds_from"] or "" for fact in found.facts if is_before or (fact["holds_from"] or "") > str(day)
            ]
            if nearest := (max if is_before else min)(starts, default=None):
                facts = [fact for fact in found.facts if fact["holds_from"] == nearest]
                answer = FactAnswer(self.base, query.model_copy(update={"property": key}), self.draft, owner)
                result = Result(found.as_of, facts=facts, entities=found.entities)
                answer._state(result, _("Before that") if is_before else _("After that"))
                self.draft.cite([pivot], _("Then: ") if is_before else _("Earlier: "))
        if len(self.draft.lines) == said:
            self.draft.say(
                _("The base has no record of an earlier one.")
                if is_before
                else _("The base has no record of a later one.")
            )

    def _place(self, fact: FactView, found: Result) -> tuple[int, str, End] | None:
        """The entity, property and end that stay the same while holders come and go."""
        declared = self.draft.ontology.properties.get(fact["property"])
        subject, target = fact["subject"]["id"], fact["object"]["id"] if fact["object"] else None
        if (
            declared
            and declared.inverse_functional
            and target
            and not (declared.functional and self.query.end == "subject")
        ):
            return target, fact["property"], "object"
        is_subject = subject in {entity.id for entity in found.entities}
        if not self.query.property and (is_subject or not (declared and declared.functional)):
            return None
        if is_subject or (declared and declared.functional) or not target:
            return subject, fact["property"], "subject"
        return target, fact["property"], "object"


def _sentence_case(words: str) -> str:
    return words[:1].upper() + words[1:]
