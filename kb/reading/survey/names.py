"""Names that a run of capitals misses or cuts short: the topic's, the titles of works, and countries' adjectives."""

import re
from collections.abc import Iterator, Sequence

from kb.inputs import MAX_NAME
from kb.reading.english import countries
from kb.reading.english.sentences import Sentence
from kb.reading.english.words import BODIES, FUNCTION_WORDS, LEXICON, WORD, phrases
from kb.reading.questions.roster import Roster
from kb.reading.questions.spans import Span, spans
from kb.reading.questions.things import Thing

_CAPITALISED = r"""["“]?[^\W_a-z][\w'’.&!?-]*["”]?"""
_SMALL = r"(?:of|the|an?|and|in|on|to|for|at|with|from|de|la|le|du|del|van|von|der|&)"
_TITLE = rf"{_CAPITALISED}(?::? (?:{_SMALL} ){{0,2}}{_CAPITALISED}){{0,9}}"
# "The Quay Mill (1901) is a museum in Leeds."
_DEFINITION = re.compile(
    rf"(?:The |Sir |Dame )?(?P<name>{_TITLE})(?=[ ,].{{0,250}}?(?<= )(?:is|was|are|were) (?:an?|the|one) )"
)
_DEFINING_NOUN = re.compile(
    r" (?:is|was) (?:an?|the)(?: [\w'’-]+)*? ([a-z]+)"
    r"(?=[,.]| (?:in|of|by|on|for|from|at|that|which|who|and|\w+ed|\w+ing)\b)"
)
_QUOTED = re.compile(r"""(?<!\(the )(?<![(\w])["“](?P<name>[A-Z][^"“”]{1,60}?)[.,]?["”]""")
_NAMED_AFTER = "|".join(LEXICON["words"]["named_after"].title().split())
_OF = re.compile(rf"\b(?:(?:{_NAMED_AFTER}) of (?:the )?|(?:People|Women|Men|Children)['’]s )$")
_YEAR_BEFORE = re.compile(r"(?<=[Tt]he )\d{4}(?:[-–]\d{2,4})? $")
_RECURRING = phrases("recurring")
_REALM = phrases("realm")
_LISTED_KINDS = re.compile(r"[^,.;]+")
_CONTINENTS = frozenset(LEXICON["words"]["continents"].strip().split(", "))
_IN_THE = re.compile(r"^(?:In|After|During|For) the \w+ $")
_MOST_LONG_NAMES = 16


def learn_names(roster: Roster, opening: Sequence[Sentence], own: Sequence[Sentence]) -> Thing | None:
    """Adds them to the roster before the plain names, and returns the thing that the document sets out to define."""
    _learn_countries(roster, own)
    topic = _learn_topic(roster, opening or own)
    prose = [sentence for sentence in own if not sentence.is_heading]
    longer = [(sentence, span) for sentence in prose for span in _long_names(sentence)]
    for sentence, span in longer[:_MOST_LONG_NAMES]:
        if same := roster.named(span.text.removeprefix("The ")):
            roster.also_call(same, span.text)
        _learn_shown(roster, sentence, span)
        roster.learn(sentence, span, [], {}, may_ask=True)
    for sentence in prose:
        for span in roster.free_spans(sentence):
            _learn_shown(roster, sentence, span)
    return topic


def doubt_countries(roster: Roster) -> None:
    """A small model calls any province a country."""
    country, province = _class_called(roster, "country"), _class_called(roster, "province")
    for thing in roster.things if province else ():
        if thing.class_key == country and not (countries.is_country(thing.name) or _REALM.search(thing.name)):
            thing.class_key = province


def _span(match: re.Match[str]) -> Span:
    name = match["name"].strip('"“”') if match["name"].count('"') % 2 or match["name"][0] in '"“' else match["name"]
    start = match.start("name") + match["name"].index(name)
    return Span(start, start + len(name), name, is_title=False, is_doubtful=False)


def _learn_topic(roster: Roster, sentences: Sequence[Sentence]) -> Thing | None:
    first = next((sentence for sentence in sentences[:2] if not sentence.is_heading), None)
    defined = first and _DEFINITION.match(first.text)
    if not first or not defined or len(defined["name"]) > MAX_NAME:
        return None
    span = _span(defined)
    heading = re.sub(r" \(.*|, .*", "", sentences[0].text) if sentences[0].is_heading else ""
    if set(span.words) <= FUNCTION_WORDS or not (heading or re.match(r"[^,]*? (?:is|was) an? ", first.text)):
        return None
    # What defines it follows its dates and its other names.
    said = re.sub(r" ?\([^()]*\)", "", first.text[span.end :])
    gist = first._replace(text=first.text[: span.end] + said[max(0, _verb_at(said)) :])
    noun = _DEFINING_NOUN.match(gist.text, span.end)
    if noun and not roster.knows(span) and (class_key := _class_called(roster, noun[1])):
        roster.add(span.text, class_key)
    roster.learn(gist, span, [], {}, may_ask=True, words_around=9)
    topic = roster.named(span.text)
    if topic and heading and not roster.named(heading) and set(WORD.findall(heading.lower())) & set(span.words):
        roster.also_call(topic, heading)
    if sentences[0].is_heading and topic:
        roster.ignore(sentences[0])
    return topic


def _verb_at(words: str) -> int:
    verb = re.search(r" (?:is|was|are|were) (?:an?|the|one) ", words)
    return verb.start() if verb else 0


def _long_names(sentence: Sentence) -> Iterator[Span]:
    text = sentence.text
    for quoted in _QUOTED.finditer(text):
        words = quoted["name"].split()
        is_a_title = all(not word[0].islower() or word in FUNCTION_WORDS for word in words)
        is_nickname = re.search(r"\b[A-Z]\w+ $", text[: quoted.start()]) and re.match(" [A-Z]", text[quoted.end() :])
        if is_a_title and not is_nickname:
            yield _span(quoted)
    plain = spans(sentence)
    for before, span in zip([None, *plain], plain, strict=False):
        year = _RECURRING.search(span.text) and _YEAR_BEFORE.search(text, 0, span.start)
        goes_on = before and _OF.search(text, before.start, span.start) and not before.is_title
        if year or (before and goes_on):
            start = year.start() if year else before.start if before else span.start
            yield Span(start, span.end, text[start : span.end], is_title=False, is_doubtful=False)


def _learn_countries(roster: Roster, sentences: Sequence[Sentence]) -> None:
    class_key = _class_called(roster, "country") or _class_called(roster, "place")
    for sentence in sentences if class_key else ():
        named = [span for span in spans(sentence) if not span.is_title]
        for match, country in countries.find(sentence.text):
            around = [span for span in named if span.start <= match.start() < span.end]
            is_part = any(span.start < match.start() or " " in sentence.text[match.end() : span.end] for span in around)
            if not is_part and not is_a_language(sentence.text, *match.span()):
                thing = roster.named(country.name) or roster.add(country.name, class_key)
                roster.also_call(thing, match[0])


def is_a_language(text: str, start: int, end: int) -> bool:
    """As in "(Polish: Kraków)", "a Polish-language film" and "written in Polish"."""
    stands_alone = text[:start].endswith((" in ", " into ", "(in ")) and not re.match(
        r" (?!and|as|by|in)\w", text[end:]
    )
    names_it = re.match(r":|[ -](?:language|speaking|pronunciation)", text[end:])
    return countries.is_adjective(text[start:end]) and bool(stands_alone or names_it)


def _learn_shown(roster: Roster, sentence: Sentence, span: Span) -> None:
    """A name that says its kind, as "Orta County" does, needs no question."""
    if roster.knows(span):
        return
    words = span.words
    head = words[words.index("of") - 1] if "of" in words[1:] else words[-1] if len(words) > 1 else ""
    if span.text in _CONTINENTS or countries.is_adjective(span.text):
        class_key = _class_called(roster, "continent" if span.text in _CONTINENTS else "language")
    elif head in BODIES:
        class_key = roster.only("organization")
    else:
        class_key = _class_called(roster, "event" if _RECURRING.fullmatch(head) else head)
    if class_key := class_key or _class_before(roster, sentence.text[: span.start], span):
        roster.add(span.text, class_key)


def _class_before(roster: Roster, before: str, span: Span) -> str:
    """As in "the province of Orta" and "the film Salt Hours". "In the film Eva sings" names no film."""
    noun = re.search(r"""\b([a-z]+) (?:(of) |(["“]))?$""", before)
    class_key = _class_called(roster, noun[1]) if noun else ""
    if noun and noun[2]:
        return class_key if class_key == _class_called(roster, "province") else ""
    return class_key if noun and (noun[3] or len(span.words) > 1) and not _IN_THE.search(before) else ""


def _class_called(roster: Roster, noun: str) -> str:
    """The one class whose label is that noun, or whose description lists it. People's names say nothing."""
    fitting = [
        declared.key
        for declared in roster.classes
        if roster.sorts[declared.key] != "person"
        and noun
        in (
            declared.title.lower(),
            *(each.strip().removeprefix("or ") for each in _LISTED_KINDS.findall(declared.description.lower())),
        )
    ]
    return fitting[0] if len(fitting) == 1 else ""
