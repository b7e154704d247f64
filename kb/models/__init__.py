from kb.models.alignment import Inquiry, ProposedRule, SuggestionAnswer
from kb.models.bases import Base, Member, Role, Token
from kb.models.documents import Document, Version
from kb.models.facts import Conflict, Evidence, Fact, Identity, Proof, Violation
from kb.models.jobs import JobState
from kb.models.log import Action, Definition
from kb.models.reading import ChunkResult, Drop, Reading
from kb.models.rules import Rule, Signature
from kb.models.statements import Alias, OtherName, Statement
from kb.models.usage import ModelCall

__all__ = [
    "Action",
    "Alias",
    "Base",
    "ChunkResult",
    "Conflict",
    "Definition",
    "Document",
    "Drop",
    "Evidence",
    "Fact",
    "Identity",
    "Inquiry",
    "JobState",
    "Member",
    "ModelCall",
    "OtherName",
    "Proof",
    "ProposedRule",
    "Reading",
    "Role",
    "Rule",
    "Signature",
    "Statement",
    "SuggestionAnswer",
    "Token",
    "Version",
    "Violation",
]
