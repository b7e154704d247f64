"""English time words: where they are in a text, and which period they name."""

from kb.timewords.finding import TimeWords, find, find_offsets, order_shown
from kb.timewords.resolving import Ambiguous, DateOrder, resolve

__all__ = ["Ambiguous", "DateOrder", "TimeWords", "find", "find_offsets", "order_shown", "resolve"]
