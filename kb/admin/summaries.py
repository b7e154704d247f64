"""The log keeps its summaries in English. These are their wordings, by which a page says them in another language."""

import re
from functools import cache

from django.utils.translation import gettext, gettext_noop

# The first that fits is taken.
_WORDINGS = (
    gettext_noop("Reverted: %(summary)s"),
    gettext_noop("Restored: %(summary)s"),
    gettext_noop("Added a new version of %(document)s"),
    gettext_noop("Added %(document)s"),
    gettext_noop("Read 1 statement in %(document)s"),
    gettext_noop("Read %(count)s statements in %(document)s"),
    gettext_noop("Deleted %(document)s"),
    gettext_noop("Purged a document"),
    gettext_noop("Dated %(document)s %(date)s"),
    gettext_noop("Declared %(terms)s"),
    gettext_noop("Confirmed %(fact)s"),
    gettext_noop("Rejected %(fact)s"),
    gettext_noop("Asserted %(fact)s in place of %(other)s"),
    gettext_noop("Asserted %(fact)s"),
    gettext_noop("Kept both %(fact)s and %(other)s"),
    gettext_noop("Kept %(name)s apart from %(other)s"),
    gettext_noop("Merged %(name)s into %(other)s"),
    gettext_noop("Split %(name)s: %(count)s of its %(total)s sources speak of another"),
    gettext_noop("Decided %(count)s at once in the queue “%(queue)s”: %(choice)s"),
    gettext_noop("Bound %(phrase)s to no property"),
    gettext_noop("Bound %(phrase)s to %(property)s"),
    gettext_noop("Read “%(words)s” as %(name)s for “%(property)s”"),
    gettext_noop("%(fact)s starts %(date)s and ends %(end)s"),
    gettext_noop("%(fact)s starts %(date)s"),
    gettext_noop("%(fact)s ends %(date)s"),
    gettext_noop("%(fact)s has not ended"),
    gettext_noop("%(fact)s ended on an unknown date"),
)
_NUMERIC = ("count", "total", "date", "end")
# Past this, trying each way to cut a summary in parts is not worth its time.
_LONGEST = 1_000


def in_language(summary: str) -> str:
    """One of no known wording stays as it is."""
    for wording in _WORDINGS if len(summary) <= _LONGEST else ():
        if match := _pattern(wording).fullmatch(summary):
            parts = match.groupdict()
            if "summary" in parts:
                parts["summary"] = in_language(parts["summary"])
            return gettext(wording) % parts
    return summary


@cache
def _pattern(wording: str) -> re.Pattern[str]:
    def group(placeholder: re.Match[str]) -> str:
        return f"(?P<{placeholder[1]}>{'[0-9-]+' if placeholder[1] in _NUMERIC else '.+'})"

    return re.compile(re.sub(r"%\((\w+)\)s", group, wording))
