from errata.models.accounts import Account, Bookmark
from errata.models.verdicts import Kind, Outcome, Verdict

__all__ = ["Account", "Bookmark", "Kind", "Outcome", "Verdict"]
