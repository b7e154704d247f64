"""From a question, and the one before it, to a query. The model is asked at most twice."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, partial
from typing import NamedTuple, cast

from kb.ask.chat import cues
from kb.ask.chat.dates import days_of, surely_believed_on
from kb.ask.chat.form import Form
from kb.ask.chat.mentions import Mention, candidates, is_respelt
from kb.ask.chat.paths import Name, Paths
from kb.ask.chat.query import Ask, End, Query
from kb.ask.chat.question import Question, date_placeholder, placeholder
from kb.ask.chat.weighing import ends_for, is_a, is_an_unbound_phrase, properties_in_use
from kb.ask.chat.words import names_a_topic, without_placeholders
from kb.ask.tools.clocks import TO
from kb.ask.tools.results import Entity
from kb.ledger.queries import find_entities, moment
from kb.models import Base
from kb.ontology.schema import Ontology, Property
from kb.ontology.store import ontology_of
from kb.periods import day_before

_MOST_DATES = 4


class Topic(NamedTuple):
    """A name or a pronoun: how the model sees it, and the entities that it may stand for."""

    placeholder: str
    entities: list[Entity]


def _ids(topics: list[Topic], fits: Callable[[Entity], bool] = bool) -> list[int]:
    return [entity.id for topic in topics for entity in topic.entities if fits(entity)]


@dataclass
class Understanding:
    base: Base
    form: Form
    question: Question
    previous: Query | None
    now: datetime
    query: Query = field(default_factory=Query)

    @cached_property
    def ontology(self) -> Ontology:
        return ontology_of(self.base)

    def read(self) -> Query:
        question, previous = self.question, self.previous
        if previous and question.only_changes_a_name_or_date:
            return self._same_again(previous)
        masked, referred = self._with_pronoun_replaced()
        query, rest = self.query, question.rest
        kind = cast(Ask | None, cues.kind_of(masked))
        query.ask = kind or "fact"
        # After a name that the base lacks, "it" is that name.
        follows_an_unknown = previous and previous.has_unknown_name and cues.OTHER_PRONOUN.search(masked)
        has_pronoun = follows_an_unknown or cues.PERSON_PRONOUN.search(masked)
        if has_pronoun and not (referred or question.known or question.unknown):
            return Query(ask="chat")
        query.is_yes_or_no, query.is_count, query.is_when, query.is_first, query.is_negated = (
            bool(cue.search(rest)) for cue in (cues.YES_OR_NO, cues.COUNT, cues.WHEN, cues.FIRST, cues.NEGATED)
        )
        self._read_clocks()
        topics = [*map(self._topic, question.known), *([referred] if referred else [])]
        query.has_unknown_name = bool(question.unknown) or not all(topic.entities for topic in topics)
        topics = [one for one in topics if one.entities and not re.search(cues.EXCEPT + one.placeholder, masked, re.I)]
        query.entities, query.others = _ids(topics[:1]), _ids(topics[1:2])
        if query.has_unknown_name and not topics:
            # Whichever property is meant, the answer is the same.
            self.form.requests_left = 0
        follows = previous if not (question.known or question.unknown) else None
        if follows and follows.property and query.is_when:
            # "When did he start?" is about what was just said of him.
            masked = cues.BARE_TURN.sub("", masked)
        if kind != "text" and names_a_topic(without_placeholders(masked)):
            self._read_path(masked, topics or self._carried_over(follows))
            query.ask = query.ask if query.property or kind else "text"
        elif not kind and not (follows and query.is_when):
            query.ask = "profile" if topics else "changes" if question.arrival else "chat"
        if follows:
            self._follow_up(follows, has_pronoun=bool(referred))
        self._read_turn()
        self._assume_days()
        return self.query

    def _same_again(self, previous: Query) -> Query:
        """With another name or date."""
        self.query = query = previous.model_copy(update={"has_unknown_name": False, "is_respelt": False})
        if cues.NOW.search(self.question.rest):
            query.at, query.as_of, query.turn, query.is_first = str(self.now.date()), None, None, False
        elif cues.EVER.search(self.question.rest):
            query.at = None
        if self.question.dates:
            query.at_is_assumed = query.is_first = False
            query.ask = "fact" if query.ask in ("before", "after") and not query.others else query.ask
            self._read_clocks()
        for mention in self.question.known[:1]:
            found = self._topic(mention).entities
            replaced = {entity.class_key for entity in self._entities(previous.others)}
            ids = [entity.id for entity in found]
            if mention.class_key in replaced:
                query.others = ids
            else:
                query.entities = ids
                declared = self.ontology.properties.get(query.via or query.property or "")
                ends = ends_for(self.ontology, declared, mention.class_key) if declared else []
                query.end = ends[0] if len(ends) == 1 and not query.via else query.end
            query.has_unknown_name = not found
        if self.question.unknown:
            query.entities, query.others, query.has_unknown_name = [], [], True
        return query

    def _with_pronoun_replaced(self) -> tuple[str, Topic | None]:
        masked = self.question.masked
        personal = cues.PERSON_PRONOUN.search(masked)
        pronoun = personal or (None if self.question.known else cues.OTHER_PRONOUN.search(masked))
        if not (self.previous and pronoun) or self.question.unknown:
            return masked, None
        if any(self._is_person(one.class_key) for one in self.question.known if one.start < pronoun.start()):
            return masked, None
        named = self._entities(self.previous.entities)
        answered = self._entities(self.previous.answered_entities)
        fitting = [
            [one for one in group if self._is_person(one.class_key) == bool(personal)]
            for group in ((answered, named) if pronoun[0].lower() in ("they", "them", "their") else (named, answered))
        ]
        if pronoun[0].lower() in ("they", "them", "their") and answered:
            fitting = [answered]
        if not (found := next(filter(None, fitting), [] if personal and self._knows_people() else answered or named)):
            return masked, None
        name = placeholder(self.ontology, found[0].class_key, len(self.question.known))
        replaced = f"{masked[: pronoun.start()]}{cues.with_name_for(pronoun[0], name)}{masked[pronoun.end() :]}"
        return replaced, Topic(name, found)

    def _is_person(self, class_key: str) -> bool:
        return is_a(self.ontology, class_key, "person")

    def _knows_people(self) -> bool:
        return any(map(self._is_person, self.ontology.classes))

    def _entities(self, ids: list[int]) -> list[Entity]:
        found = (find_entities(self.base, self.base.head, entity_id=one).first() for one in ids)
        return [Entity(one.entity_id, one.name, one.class_key) for one in found if one]

    def _topic(self, mention: Mention) -> Topic:
        when = moment(self.base, None if self.query.ask == "changes" else self.query.as_of)
        found = candidates(self.base, when, mention.words, loosely=mention not in self.question.exact)
        if found and mention not in self.question.exact:
            self.query.is_respelt |= is_respelt(self.base, when, mention.words)
        return Topic(placeholder(self.ontology, mention.class_key, self.question.known.index(mention)), found)

    def _read_clocks(self) -> None:
        query, dates = self.query, self.question.dates
        if query.ask == "changes":
            if dates:
                first, last = dates[0], dates[-1]
                query.since = first.last_moment if first.side in ("after", "end") else first.first_moment
                is_open = len(dates) == 1 and (first.side in ("since", "after", "end") or first.instant)
                query.at, query.as_of = days_of(dates), None if is_open else last.last_moment
            return
        believed = surely_believed_on(self.question.text, dates)
        speaks_of_belief = any(
            not cues.OUR_RECORDS.fullmatch(belief[0]) for belief in cues.BELIEF.finditer(self.question.rest)
        )
        if dates and speaks_of_belief and not (believed or self.question.arrival):
            names = [date_placeholder(number) for number in range(min(len(dates), _MOST_DATES))]
            chosen = self.form.which_clock(self.question.masked, names)
            believed = None if chosen is None else dates[chosen]
        if believed:
            query.as_of = believed.as_of
        query.at = days_of([one for one in dates if one != believed]) or query.at

    def _carried_over(self, previous: Query | None) -> list[Topic]:
        """A question with no name is about the last one's entity or its answer, unless it asks across the base."""
        if not previous or cues.ACROSS_THE_BASE.search(self.question.rest):
            return []
        groups = (self._entities(ids) for ids in (previous.entities, previous.answered_entities))
        return [Topic("", entities) for entities in groups if entities]

    def _follow_up(self, previous: Query, *, has_pronoun: bool) -> None:
        """What a question about the same thing leaves out, it takes from the one before."""
        query = self.query
        if cues.THEN.search(self.question.rest) and not self.question.dates:
            query.at, query.as_of = previous.at, previous.as_of
        if query.property not in (None, previous.property) or (query.property and has_pronoun):
            return
        kept = {"entities", "property", "end", "via", "via_end"}
        if query.ask in ("before", "after"):
            query.at = previous.answered_day
        elif query.ask == "why":
            kept |= {"others", "at", "at_is_assumed", "as_of"}
        elif query.ask == "fact" and query.is_when:
            query.others = previous.others or (
                previous.answered_entities if len(previous.answered_entities) == 1 else []
            )
        else:
            return
        self.query = query.model_copy(update=previous.model_dump(include=kept))

    def _read_path(self, masked: str, topics: list[Topic]) -> None:
        query = self.query
        spelled = " ".join(entity.name for topic in topics for entity in topic.entities)
        in_use = properties_in_use(self.base, _ids(topics))
        paths = Paths(self.ontology, self.form, in_use, spelled, partial(is_an_unbound_phrase, self.base))
        names = [Name(topic.placeholder, [entity.class_key for entity in topic.entities]) for topic in topics]
        may_hop = names and names[0].placeholder and query.ask in ("fact", "why")
        if may_hop and (steps := paths.two_steps(masked, names[0])):
            (via, query.via_end, _), (declared, query.end, accounts_for_all) = steps
            query.is_loose = not accounts_for_all
            query.via, query.property, query.entities = via.key, declared.key, _ids(topics[:1], self._fits(via))
            return
        if not (step := paths.one_step(masked, names)):
            return
        query.property, query.end, query.end_is_guessed = step.declared.key, step.end, self.form.has_guessed_an_end
        query.is_loose = not step.accounts_for_all
        is_carried_over = not any(topic.placeholder for topic in topics)
        if is_carried_over and not cues.CARRIES_ON.match(masked) and (query.is_loose or query.property not in in_use):
            # A new question: its stray words may be a name that the base lacks.
            query.end = None
            return
        fits = self._fits(step.declared)
        if not (fitting := [topic for topic in topics if _ids([topic], fits)]):
            return
        others = [topic for topic in fitting[1:] if topic.placeholder]
        query.entities, query.others = _ids(fitting[:1], fits), _ids(others, self._fits(step.declared, step.end))
        query.names_several = len(others) > 1
        if others and not query.others:
            query.entities, query.names_several = _ids(fitting, fits), True

    def _fits(self, declared: Property, taken: End | None = None) -> Callable[[Entity], bool]:
        return lambda entity: bool(set(ends_for(self.ontology, declared, entity.class_key)) - {taken})

    def _read_turn(self) -> None:
        """Those who joined in a year are fewer than those who worked there in it."""
        query, words = self.query, self.question.rest
        declared = self.ontology.properties.get(query.property or "")
        if not declared or declared.temporal != "state" or declared.datatype or query.ask != "fact" or query.via:
            return
        if re.search(r"\bhad\b", words):
            # "Who had taken over by then?" asks what held.
            return
        own = declared.title
        if cues.ENDED.search(words) and not cues.ENDED.search(own):
            # "Who used to lead it in 2022?" asks what held then.
            query.turn = None if query.at and cues.FORMER.search(words) else "ended"
            if not (query.at or query.is_when or cues.TURNS_LATER.search(words)):
                query.at = f"{TO}{day_before(self._today())}"
        elif cues.BEGAN.search(words) and not cues.BEGAN.search(own):
            query.turn = "began"

    def _today(self) -> date:
        return min(self.query.as_of or self.now, self.now).date()

    def _assume_days(self) -> None:
        """A question in the present tense is about today, or about the day on which the belief was held."""
        query = self.query
        declared = self.ontology.properties.get(query.property or "")
        if query.at or not declared or declared.temporal != "state" or query.ask not in ("fact", "why"):
            return
        words = cues.BELIEF.sub(" ", self.question.rest)
        if query.turn and cues.TURNS_LATER.search(words) and not query.is_when:
            query.at, query.at_is_assumed = f"{self._today()}{TO}", True
        if query.turn or query.is_first:
            return
        is_about_the_past = cues.PAST.search(words) or (query.is_when and declared.datatype != "date")
        if cues.EVER.search(words) or (is_about_the_past and not cues.NOW.search(words)):
            return
        query.at, query.at_is_assumed = f"{self._today()}{TO if cues.FUTURE.search(words) else ''}", True
