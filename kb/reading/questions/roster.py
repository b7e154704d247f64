"""Which things a chunk names. Code settles what it can, and the model is asked the class of the rest."""

import re
from collections.abc import Sequence

from kb.ledger.drafts import MentionDraft
from kb.llm.client import Model
from kb.names import fold
from kb.ontology.schema import Class, Ontology
from kb.quotes import squeeze
from kb.reading.applicable import gist
from kb.reading.english.sentences import Sentence
from kb.reading.english.words import COMMON_NOUNS, HONORIFICS, JOBS, LEGAL_FORMS, WORD
from kb.reading.questions import prompts
from kb.reading.questions.spans import Span, spans
from kb.reading.questions.things import NOUNS, Sort, Spot, Thing, sort_of

_WORDS_AROUND = 5
_LEAST_ODDS = 0.04
_TIE_BREAK = 3
# For a lone word that is the object of a cue: what somebody heads is a project, unless the model is sure.
_STRONG_HINT = 12
_HONORIFIC = re.compile(rf"\b({'|'.join(sorted(HONORIFICS))}|dear)\.?\s+$", re.IGNORECASE)
_PRONOUN_BY_HONORIFIC = {"mr": "he", "sir": "he", "mrs": "she", "ms": "she", "miss": "she", "dame": "she"}
_DEFINED = re.compile(
    r"""(?:,?\s(?:an?|of|whose|registered|incorporated|company)\s(?:(?!\band\s[A-Z])[^()"“;]){0,160}?)?
        \s*\(\s*(?:hereinafter\s+(?:referred\s+to\s+as\s+|called\s+)?)?(?:the\s+)?
        (?:\**["“'‘]\**(?:the\s+)?(?P<quoted>[A-Z][^"”'’()*]{1,40})\**["”'’]\**
          |(?P<bare>[A-Z]{2,8}|(?<=the\s)[A-Z][a-z]+))\s*\)
    | ,?\s+\(?(?:also\s+)?(?:known|trading)\s+as\s+["“]?(?P<known>[A-Z][\w&-]*(?:\s[A-Z][\w&-]*)*)""",
    re.VERBOSE,
)
_ITS_LEAD = re.compile(rf" lead\b(?! (?:{'|'.join(sorted(JOBS))}))")
_CELL_LABEL = re.compile(r"(?:^|; )([^:;]+): $")


class Roster:
    def __init__(self, model: Model, ontology: Ontology, classes: list[Class], known: Sequence[MentionDraft]) -> None:
        self.model, self.ontology, self.classes = model, ontology, classes
        self.sorts = {declared.key: sort_of(declared, ontology) for declared in ontology.classes.values()}
        self.things: list[Thing] = []
        self.ignored: set[Sentence] = set()
        self._by_name: dict[str, Thing | None] = {}
        self._column_classes: dict[str, list[str]] = {}
        for mention in known:
            thing = self._by_name.get(fold(mention.name)) or self.add(mention.name, mention.class_key)
            for name in mention.other_names:
                self.also_call(thing, name.removeprefix("the "), is_term=name.startswith("the "))

    def add(self, name: str, class_key: str) -> Thing:
        thing = self._by_name[fold(name)] = Thing(name, class_key, self.sorts.get(class_key, ""))
        self.things.append(thing)
        return thing

    def knows(self, span: Span) -> bool:
        return fold(span.text) in self._by_name

    def named(self, name: str) -> Thing | None:
        return self._by_name.get(fold(name))

    def ignore(self, heading: Sentence) -> None:
        """For a heading that only repeats a name which is known."""
        self.ignored.add(heading)

    def free_spans(self, sentence: Sentence) -> list[Span]:
        """Those that are no job title, and no part of a longer name as "Orta" is of a known "Battle of Orta"."""
        names = self.spots(sentence)
        return [
            span
            for span in spans(sentence)
            if not span.is_title
            and not any(
                spot.start <= span.start and span.end <= spot.end and spot.end - spot.start > len(span.text)
                for spot in names
            )
        ]

    def learn(
        self,
        sentence: Sentence,
        span: Span,
        others: Sequence[Span],
        weights: dict[str, float],
        may_ask: bool,
        words_around: int = _WORDS_AROUND,
    ) -> bool:
        """Takes in a span, given its sentence's spans and the classes' weights. Says whether that took a question."""
        asked = False
        if not self.knows(span):
            if same := self._same_as(sentence, span):
                self.also_call(same, span.text)
            elif class_key := self._class_shown(sentence, span):
                self.add(self._whole_name(sentence, span), class_key)
                self._by_name[fold(span.text)] = self.things[-1]
            elif may_ask:
                asked, class_key = True, self._ask_class(sentence, span, weights, words_around)
                if whole := self._shortened(span, class_key, others):
                    self.also_call(whole, span.text)
                else:
                    self._by_name[fold(span.text)] = self.add(span.text, class_key) if class_key else None
        if thing := self._by_name.get(fold(span.text)):
            if honorific := _HONORIFIC.search(sentence.text[: span.start]):
                thing.pronoun = _PRONOUN_BY_HONORIFIC.get(honorific[1].lower(), thing.pronoun)
            # In "Halden, of Leeds (the "Tenant")" the term is not the town's.
            if thing.sort or not re.search(r"\b(?:of|at|in)\b|,", sentence.text[: span.start]):
                self._learn_definitions(thing, sentence.text, span.end)
        return asked

    def spots(self, sentence: Sentence) -> list[Spot]:
        """Where the sentence uses a name or a defined term. The longest wins."""
        text, found = sentence.text, list[Spot]()
        lowered = squeeze(text.lower())
        names = [(name, thing) for thing in self.things for name in (thing.name, *thing.other_names)]
        names += [
            (name, thing)
            for name, thing in self._by_name.items()
            if thing and name in lowered and name not in map(fold, thing.terms)
        ]
        # The "London" of "the London Aquarium" is no mention of London. A first word may be no part of the name.
        longer = [span for span in spans(sentence) if span.start and not span.is_title and not sentence.is_heading]
        for name, thing in sorted(names, key=lambda each: -len(each[0])):
            if name.lower() in lowered:
                for match in re.finditer(rf"(?<![\w@.-]){_spaced(name)}(?![\w@]|-\w|\.[a-z])", text, re.IGNORECASE):
                    is_part = " " not in name and any(
                        span.start <= match.start() < span.end and len(span.text.split()) > 1 for span in longer
                    )
                    if (
                        not match[0].islower()
                        and not is_part
                        and not any(spot.overlaps(*match.span()) for spot in found)
                    ):
                        found.append(Spot(*match.span(), "name", thing))
        for thing in self.things:
            for term in thing.terms:
                for match in re.finditer(
                    rf"(?<![(\"“])(?:\b(?:[Tt]he|[Tt]his)\s+|(?<!the )(?<![\w*])){_spaced(term)}\b(?![\"”:)])", text
                ):
                    if not any(spot.overlaps(*match.span()) for spot in found):
                        found.append(Spot(*match.span(), "reference", thing))
        return sorted(found, key=lambda spot: spot.start)

    def _learn_definitions(self, thing: Thing, text: str, at: int) -> None:
        while defined := _DEFINED.match(text, at):
            name, at = defined["quoted"] or defined["bare"] or defined["known"], defined.end()
            is_short_name = name.isupper() or (name in thing.name and name.lower() not in COMMON_NOUNS)
            self.also_call(thing, name, is_term=not defined["known"] and not is_short_name)

    def also_call(self, thing: Thing, name: str, is_term: bool = False) -> None:
        names = thing.terms if is_term else thing.other_names
        if fold(name) != fold(thing.name) and name not in names:
            names.append(name)
            self._by_name[fold(name)] = thing

    def _same_as(self, sentence: Sentence, span: Span) -> Thing | None:
        """The thing that the span is a shorter or longer name of."""
        words = span.words
        for thing in self.things:
            full = WORD.findall(thing.name.lower())
            if thing.sort == "person":
                is_part = len(words) == 1 and words[0] in (full[0], full[-1])
                same = is_part or (
                    len(words) > 1 and len(words) != len(full) and (words[0], words[-1]) == (full[0], full[-1])
                )
                # "Eva Maria" is "Eva Maria Lund".
                same = same or (
                    len(words) > 1
                    and any(name.startswith(f"{span.text} ") for name in (thing.name, *thing.other_names))
                )
            else:
                generic = LEGAL_FORMS | set(NOUNS.get(thing.sort, ()) if thing.sort == "project" else ())
                same = [word for word in full if word not in generic] == [word for word in words if word not in generic]
                # A heading adds words to a name that the body has given.
                same = same or (
                    sentence.is_heading
                    and len(full) > 1
                    and f" {' '.join(full)} " in f" {' '.join(words)} "
                    and set(words) - set(full) <= COMMON_NOUNS
                )
            if same:
                return thing
        return None

    def _shortened(self, span: Span, class_key: str, others: Sequence[Span]) -> Thing | None:
        """The one organization whose name begins with this word, unless a sentence sets the two side by side."""
        whole = [
            thing for thing in self.things if thing.class_key == class_key and thing.name.startswith(f"{span.text} ")
        ]
        is_short = len(whole) == 1 and whole[0].sort == "organization" and len(span.words) == 1
        return whole[0] if is_short and whole[0].name not in (other.text for other in others) else None

    def _class_shown(self, sentence: Sentence, span: Span) -> str:
        """The class that the name's own words, or the column that it is in, give away."""
        words, before = span.words, sentence.text[: span.start]
        after = sentence.text[span.end :].split()[:1]
        edges = {words[0], words[-1]} if len(words) > 1 else set()
        edges |= {after[0].strip(".,;")} if after else set()
        if words[-1] in LEGAL_FORMS:
            return self.only("organization")
        if _HONORIFIC.search(before):
            return self.only("person")
        for declared in self.classes:
            if declared.title.lower() in edges and self.sorts[declared.key] not in ("person", "organization"):
                return declared.key
        for sort in ("contract", "project"):
            if edges & set(NOUNS[sort]):
                return self.only(sort)
        if len(words) == 1 and not span.is_doubtful and _ITS_LEAD.match(sentence.text, span.end):
            return self.only("project")
        seen = self._column_classes.get(_column(sentence, span), [])
        return seen[0] if len(seen) > 1 and len(set(seen)) == 1 else ""

    def only(self, sort: Sort) -> str:
        fitting = [declared.key for declared in self.classes if self.sorts[declared.key] == sort]
        return fitting[0] if len(fitting) == 1 else ""

    def _whole_name(self, sentence: Sentence, span: Span) -> str:
        """A contract's noun is part of its name even in lower case: "the Quay Street lease"."""
        noun = re.match(rf" (?:{'|'.join(NOUNS['contract'])})\b", sentence.text[span.end :])
        name = span.text + (noun[0] if noun else "")
        return name.title() if name.isupper() and len(name) > 12 else name

    def _ask_class(self, sentence: Sentence, span: Span, weights: dict[str, float], words_around: int) -> str:
        before, after = sentence.text[: span.start].split(" "), sentence.text[span.end :].split(" ")
        passage = " ".join(before[-_WORDS_AROUND - 1 :]) + span.text + " ".join(after[: words_around + 1])
        keys = {declared.title.lower(): declared.key for declared in self.classes}
        kinds = {declared.title.lower(): gist(declared) for declared in self.classes}
        messages = prompts.about_kind(squeeze(passage), span.text, kinds)
        odds = self.model.choose("names", messages, list(dict.fromkeys([*kinds, prompts.OTHER])))
        best = max(odds, key=odds.__getitem__)
        if best not in keys and not span.is_doubtful:
            best = max(odds, key=lambda label: odds[label] * min(weights.get(keys.get(label, ""), 1), _TIE_BREAK))
        # Cues may overrule "place", which is what a small model calls any odd word, and otherwise only break ties.
        if best in keys and self.sorts[keys[best]] != "person":
            if self.sorts[keys[best]]:
                most = _STRONG_HINT if len(span.words) == 1 else _TIE_BREAK
                weights = {key: min(weight, most) for key, weight in weights.items()}
            rivals = [label for label in keys if self.sorts[keys[label]] != "person"]
            best = max(rivals, key=lambda label: (odds[label] + _LEAST_ODDS) * weights.get(keys[label], 1))
        class_key = keys.get(best, "")
        if column := _column(sentence, span):
            self._column_classes.setdefault(column, []).append(class_key)
        return class_key


def _column(sentence: Sentence, span: Span) -> str:
    label = _CELL_LABEL.search(sentence.text[: span.start]) if sentence.is_row else None
    return label[1] if label else ""


def _spaced(name: str) -> str:
    return r"\s+".join(map(re.escape, name.split()))
