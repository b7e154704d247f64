"""A small invented company to look around in."""

import json
from importlib import resources

from django.contrib.auth.models import User
from django.db import transaction

from kb.documents.intake import add_text
from kb.inputs import parse
from kb.ledger.bases import create_base
from kb.ledger.drafts import DocumentDraft
from kb.ledger.write import Actor
from kb.models import Base

NAME = "Wrenfold Instruments (demo)"
_DOCUMENTS = resources.files(__name__) / "company.json"


@transaction.atomic
def load_demo(user: User) -> Base:
    """Documents with statements can be browsed at once; the model reads the others. A second call changes nothing."""
    drafts = [parse(DocumentDraft, item) for item in json.loads(_DOCUMENTS.read_bytes())]
    # Known by its first document, since its name can be changed.
    if loaded := Base.objects.filter(members__user=user, documents__key=drafts[0].key).order_by("id").first():
        return loaded
    base = create_base(user, NAME)
    for draft in drafts:
        add_text(base, Actor(user), draft)
    return base
