"""Answers that quote documents."""

import re

from django.utils.translation import gettext as _

from kb.ask.chat.cues import SMALL_WORDS
from kb.ask.chat.draft import Draft
from kb.ask.chat.words import stems
from kb.ask.tools.finding import Search, search
from kb.ask.tools.lines import one_line
from kb.ask.tools.results import Excerpt
from kb.inputs import MAX_NAME
from kb.ledger.queries import spell_instant
from kb.models import Base
from kb.names import plain

OPENING_QUOTE = "“"
_SIFTED = 10
_MOST_QUOTED = 3
_ABOUT = re.compile(r"\b(?:about|regarding|concerning|mentions?)\b|关于|提到", re.IGNORECASE)
_SENTENCE = re.compile(r"\S.*?(?:(?<!\d)[.!?](?=\s)|\d{3}\.(?=\s)|[。！？]|$)", re.MULTILINE)


def quote_passages(
    base: Base, draft: Draft, words: str, topic: str, *, literally: bool = False, or_nearest: bool = False
) -> bool:
    """Searches for the words, and quotes of each passage the sentence that is most about the topic."""
    query = " ".join(word for word in words.split() if word.strip("?.,!").lower() not in SMALL_WORDS)[:MAX_NAME]
    if not query.strip():
        return False
    asked = {"q": query, "kind": "passage", "as_of": spell_instant(draft.as_of), "limit": _SIFTED}
    passages = search(base, Search.model_validate(asked)).passages
    # In "What does the lease say about pets?" the lease is only where to look.
    context = stems(words)
    wanted = stems(_ABOUT.split(words)[-1] if _ABOUT.search(words) else topic) or context
    sentences = [max(_sentences(one), key=lambda one: _fit(one, wanted, context), default=one) for one in passages]
    if literally:
        sentences = [one for one in sentences if plain(words) in plain(one.text)]
    on_topic = [one for one in sentences if wanted & stems(one.text)]
    if not (on_topic or (sentences and or_nearest)):
        return False
    if on_topic:
        draft.say(_("The documents say:"))
    else:
        draft.say(_("No document uses those words. The nearest passage is:"))
    for excerpt in on_topic[:_MOST_QUOTED] or passages[:1]:
        draft.passages.append(excerpt)
        draft.say(f"{OPENING_QUOTE}{one_line(excerpt.text)}” ({excerpt.document['name']})")
    return True


def _sentences(passage: Excerpt) -> list[Excerpt]:
    return [
        passage._replace(start=passage.start + found.start(), end=passage.start + found.end(), text=found[0])
        for found in _SENTENCE.finditer(passage.text)
    ]


def _fit(sentence: Excerpt, wanted: set[str], context: set[str]) -> tuple[int, int, int]:
    said = stems(sentence.text)
    return len(wanted & said), len(context & said), len(said)
