from kb.models.alignment import Inquiry, ProposedRule, SuggestionAnswer
from kb.models.answers import Answer
from kb.models.bases import Base, Member, Role, Scope, Token
from kb.models.documents import Document, LooseFile, Version
from kb.models.facts import Conflict, Evidence, Fact, Identity, Proof, Violation
from kb.models.fuses import Fuse
from kb.models.jobs import JobState
from kb.models.log import Action, Definition
from kb.models.pending import Pending
from kb.models.purges import PurgedFile
from kb.models.reading import ChunkResult, Drop, Reading
from kb.models.review import Offer, Ruling
from kb.models.rules import Rule, Signature
from kb.models.search import CurrentVersion, Embedding, EmbeddingModel, Entry, SearchIndex, Term
from kb.models.statements import Alias, OtherName, Statement
from kb.models.tallies import Tally
from kb.models.usage import ModelCall, ModelCheck

__all__ = [
    "Action",
    "Alias",
    "Answer",
    "Base",
    "ChunkResult",
    "Conflict",
    "CurrentVersion",
    "Definition",
    "Document",
    "Drop",
    "Embedding",
    "EmbeddingModel",
    "Entry",
    "Evidence",
    "Fact",
    "Fuse",
    "Identity",
    "Inquiry",
    "JobState",
    "LooseFile",
    "Member",
    "ModelCall",
    "ModelCheck",
    "Offer",
    "OtherName",
    "Pending",
    "Proof",
    "ProposedRule",
    "PurgedFile",
    "Reading",
    "Role",
    "Rule",
    "Ruling",
    "Scope",
    "SearchIndex",
    "Signature",
    "Statement",
    "SuggestionAnswer",
    "Tally",
    "Term",
    "Token",
    "Version",
    "Violation",
]
