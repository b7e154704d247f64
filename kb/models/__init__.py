from kb.models.bases import Base, Member, Role, Token
from kb.models.documents import Document, Version
from kb.models.facts import Conflict, Evidence, Fact, Identity
from kb.models.log import Action, Definition
from kb.models.reading import Reading
from kb.models.statements import Alias, OtherName, Statement

__all__ = [
    "Action",
    "Alias",
    "Base",
    "Conflict",
    "Definition",
    "Document",
    "Evidence",
    "Fact",
    "Identity",
    "Member",
    "OtherName",
    "Reading",
    "Role",
    "Statement",
    "Token",
    "Version",
]
