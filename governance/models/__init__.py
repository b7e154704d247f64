from governance.models.decisions import Decision, Seen, Topic
from governance.models.duplicates import Comparison, NameKey, Pair

__all__ = ["Comparison", "Decision", "NameKey", "Pair", "Seen", "Topic"]
