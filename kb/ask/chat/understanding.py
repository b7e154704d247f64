"""From a question, and the one before it, to a query. The model is asked at most twice."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, cast

from kb.ask.chat import cues
from kb.ask.chat.dates import days_of, surely_believed_on
from kb.ask.chat.form import Ask, End, Form, fill, which_end
from kb.ask.chat.mentions import Mention, candidates
from kb.ask.chat.properties import ends_beyond, ends_for, ends_in_use, offered, paths_from
from kb.ask.chat.query import Query
from kb.ask.chat.question import Question, date_placeholder, placeholder
from kb.ask.tools.clocks import TO
from kb.ask.tools.results import Entity
from kb.ledger.queries import find_entities, moment
from kb.llm.client import Model
from kb.models import Base
from kb.ontology.schema import Ontology, Property
from kb.ontology.store import ontology_of


class Topic(NamedTuple):
    """A name or a pronoun: how the model sees it, and the entities that it may stand for."""

    placeholder: str
    entities: list[Entity]


@dataclass
class Understanding:
    base: Base
    model: Model
    question: Question
    previous: Query | None
    now: datetime
    query: Query = field(default_factory=Query)
    has_asked_for_an_end: bool = False

    @cached_property
    def ontology(self) -> Ontology:
        return ontology_of(self.base)

    def read(self) -> Query:
        question, previous = self.question, self.previous
        if previous and question.only_changes_a_name_or_date:
            return self._same_again(previous)
        masked, referred = self._with_pronoun_replaced()
        form = self._form(masked, referred)
        self._read_small_words(form)
        self._read_clocks(form)
        topics = [*map(self._topic, question.known), *([referred] if referred else [])]
        self.query.has_unknown_name = bool(question.unknown) or not all(topic.entities for topic in topics)
        topics = [topic for topic in topics if topic.entities]
        if previous and not (question.known or question.unknown) and self.query.ask != "chat":
            topics = self._following_up(previous, topics)
        if topics:
            self._read_path(masked, topics)
        self._assume_days()
        return self.query

    def _same_again(self, previous: Query) -> Query:
        """With another name or date."""
        self.query = query = previous.model_copy(update={"has_unknown_name": False})
        if cues.NOW.search(self.question.rest):
            query.at, query.as_of = str(self.now.date()), None
        elif cues.EVER.search(self.question.rest):
            query.at = None
        if self.question.dates:
            query.at_is_assumed = False
            query.ask = "fact" if query.ask in ("before", "after") and not query.others else query.ask
            self._read_clocks(Form(query.ask))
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
        if not (found := next(filter(None, fitting), answered or named)):
            return masked, None
        name = placeholder(self.ontology, found[0].class_key, len(self.question.known))
        replaced = f"{masked[: pronoun.start()]}{cues.with_name_for(pronoun[0], name)}{masked[pronoun.end() :]}"
        return replaced, Topic(name, found)

    def _is_person(self, class_key: str) -> bool:
        return any(re.search("person|human", key, re.IGNORECASE) for key in self.ontology.lineage(class_key))

    def _entities(self, ids: list[int]) -> list[Entity]:
        found = (find_entities(self.base, self.base.head, entity_id=one).first() for one in ids)
        return [Entity(one.entity_id, one.name, one.class_key) for one in found if one]

    def _topic(self, mention: Mention) -> Topic:
        when = moment(self.base, None if self.query.ask == "changes" else self.query.as_of)
        found = candidates(self.base, when, mention.words, loosely=mention not in self.question.exact)
        return Topic(placeholder(self.ontology, mention.class_key, self.question.known.index(mention)), found)

    def _form(self, masked: str, referred: Topic | None) -> Form:
        question = self.question
        kind = cast(Ask | None, cues.kind_of(masked))
        topics = [*map(self._topic, question.known), *([referred] if referred else [])]
        is_open = cues.BELIEF.search(question.rest) and not surely_believed_on(question.text, question.dates)
        dates = [date_placeholder(number) for number in range(len(question.dates)) if is_open and not question.arrival]
        if kind == "text" or not (dates or cues.names_a_topic(question.rest) or (question.unknown and not kind)):
            follows_up = self.previous and cues.WHEN.search(masked) and not question.known
            without_a_name: Ask = "fact" if follows_up else "changes" if question.arrival else "chat"
            return Form(kind or ("profile" if topics and not follows_up else without_a_name))
        entities = [entity for topic in topics for entity in topic.entities]
        classes = [entity.class_key for entity in entities] + [one.class_key for one in question.known]
        in_use = ends_in_use(self.base, [entity.id for entity in entities])
        properties = offered(self.ontology, question.rest, classes, in_use)
        hops = bool(cues.NESTED.search(masked)) and kind not in ("before", "after", "changes")
        paths = paths_from(self.ontology, properties, classes, in_use, hops=hops)
        form = fill(self.model, masked, properties, paths, dates)
        return form._replace(ask=kind or form.ask)

    def _read_small_words(self, form: Form) -> None:
        query, rest = self.query, self.question.rest
        query.ask, query.property, query.via = form.ask, form.property, form.via
        query.is_yes_or_no = bool(cues.YES_OR_NO.search(rest))
        query.is_count = bool(cues.COUNT.search(rest))
        query.is_when = bool(cues.WHEN.search(rest))

    def _read_clocks(self, form: Form) -> None:
        query, dates = self.query, self.question.dates
        if query.ask == "changes":
            if dates:
                first, last = dates[0], dates[-1]
                query.since = first.last_moment if first.side in ("after", "end") else first.first_moment
                is_open = len(dates) == 1 and (first.side in ("since", "after", "end") or first.instant)
                query.at, query.as_of = days_of(dates), None if is_open else last.last_moment
            return
        chosen = (one for number, one in enumerate(dates) if date_placeholder(number) == form.known_on)
        if believed := surely_believed_on(self.question.text, dates) or next(chosen, None):
            query.as_of = believed.as_of
        query.at = days_of([one for one in dates if one != believed]) or query.at

    def _following_up(self, previous: Query, topics: list[Topic]) -> list[Topic]:
        """What a question with no name of its own leaves out, it takes from the one before."""
        query = self.query
        if cues.THEN.search(self.question.rest) and not self.question.dates:
            query.at, query.as_of = previous.at, previous.as_of
        is_about_the_same = query.property in (None, previous.property) and query.ask not in (
            "text",
            "profile",
            "changes",
        )
        if is_about_the_same and (not topics or query.ask in ("before", "after", "why") or query.is_when):
            kept = {"entities", "property", "end", "via", "via_end"}
            if query.ask in ("before", "after"):
                query.at = previous.answered_day
            elif query.ask == "why":
                kept |= {"others", "at", "at_is_assumed", "as_of"}
                query.at = previous.at
            elif query.is_when:
                query.others = previous.others or previous.answered_entities[:1] * (
                    len(previous.answered_entities) == 1
                )
            elif not query.property:
                query.ask = "text"
                return topics
            self.query = query.model_copy(update=previous.model_dump(include=kept))
            return []
        declared = self.ontology.properties.get(query.property or "")
        if topics or not declared or re.search(r"\b(?:which|all|list|many)\b", self.question.rest, re.IGNORECASE):
            return topics
        for ids in (previous.entities, previous.answered_entities):
            if fitting := [one for one in self._entities(ids) if ends_for(self.ontology, declared, one.class_key)]:
                return [Topic("", fitting)]
        return []

    def _read_path(self, masked: str, topics: list[Topic]) -> None:
        query = self.query
        declared, via = (self.ontology.properties.get(key or "") for key in (query.property, query.via))
        if declared and via and self._read_two_hops(masked, topics, via, declared):
            return
        query.via = None
        if not declared:
            query.entities, query.others = (
                [entity.id for topic in part for entity in topic.entities] for part in (topics[:1], topics[1:2])
            )
            return
        first, *others = [topic for topic in topics if self._fitting(topic, declared)] or topics
        found = self._fitting(first, declared) or first.entities
        query.entities = [entity.id for entity in found]
        query.end = self._end(masked, first, declared, ends_for(self.ontology, declared, found[0].class_key))
        if others and not declared.datatype:
            far_end = [
                one for one in others[0].entities if set(ends_for(self.ontology, declared, one.class_key)) - {query.end}
            ]
            query.others = [entity.id for entity in far_end]
        if others and not query.others:
            query.entities += [entity.id for topic in others for entity in self._fitting(topic, declared)]
            query.names_several = len(query.entities) > len(found)

    def _read_two_hops(self, masked: str, topics: list[Topic], via: Property, declared: Property) -> bool:
        query = self.query
        topic = next((topic for topic in topics if self._fitting(topic, via)), None)
        found = self._fitting(topic, via) if topic else []
        ends = ends_for(self.ontology, via, found[0].class_key) if found else []
        if not (topic and (ends := [end for end in ends if ends_beyond(self.ontology, via, end, declared)])):
            return False
        query.entities = [entity.id for entity in found]
        query.others = [entity.id for other in topics if other != topic for entity in other.entities]
        query.via_end = self._end(masked, topic, via, ends)
        beyond = ends_beyond(self.ontology, via, query.via_end or ends[0], declared)
        query.end = query.via_end if via == declared else self._end(masked, topic, declared, beyond)
        return True

    def _fitting(self, topic: Topic, declared: Property) -> list[Entity]:
        return [entity for entity in topic.entities if ends_for(self.ontology, declared, entity.class_key)]

    def _end(self, masked: str, topic: Topic, declared: Property, ends: list[End]) -> End | None:
        """None is either end. Each fact is shown whole, so that cannot mislead."""
        if len(ends) == 1:
            return ends[0]
        if not ends or declared.symmetric or not topic.placeholder:
            return None
        if end := cues.end_by_word_order(masked, topic.placeholder, declared):
            return cast(End, end)
        if self.has_asked_for_an_end or not (declared.domain and declared.range):
            return None
        self.has_asked_for_an_end = True
        return which_end(self.model, masked, topic.placeholder, declared)

    def _assume_days(self) -> None:
        """A question in the present tense is about today, or about the day on which the belief was held."""
        query = self.query
        declared = self.ontology.properties.get(query.property or "")
        if query.at or not declared or declared.temporal != "state" or query.ask not in ("fact", "why"):
            return
        words = cues.BELIEF.sub(" ", self.question.rest)
        is_about_the_past = cues.PAST.search(words) or (query.is_when and declared.datatype != "date")
        if cues.EVER.search(words) or (is_about_the_past and not cues.NOW.search(words)):
            return
        day = min(query.as_of or self.now, self.now).date()
        query.at, query.at_is_assumed = f"{day}{TO if cues.FUTURE.search(words) else ''}", True
