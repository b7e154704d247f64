"""A small invented company to look around in. Nothing in it needs the chat model."""

import json
import re
from datetime import timedelta
from importlib import resources

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone, translation

from kb import pending
from kb.documents.intake import add_text
from kb.inputs import parse
from kb.ledger.bases import create_base
from kb.ledger.declarations import declare
from kb.ledger.drafts import DocumentDraft, StatementDraft
from kb.ledger.write import Actor
from kb.models import Base, Inquiry
from kb.ontology.store import ontology_of
from kb.periods import day_period
from kb.review.queues.suggestions import survey
from kb.wording import period_words

NAME = "Wrenfold Instruments (demo)"
_DOCUMENTS = resources.files(__name__) / "company.json"
# `{+14}` is the day two weeks from now: a date when it is a whole string, and in words inside a sentence.
_DAYS_FROM_NOW = re.compile(r'"\{([+-]\d+)\}"|\{([+-]\d+)\}')
_MANAGES = {"key": "manages", "domain": ["person"], "range": ["person"], "inverse_of": "reports_to"}
_REMEMBERED = {
    "subject": {"name": "Benedek Halloran", "class": "person"},
    "property": "works_on",
    "object": {"name": "Project Saltmarsh", "class": "project"},
    "quote": "Benedek Halloran will work on Project Saltmarsh.",
}


@transaction.atomic
def load_demo(user: User) -> Base:
    """Its agents are off, so that its queues stay full. A second call changes nothing."""
    drafts = [
        parse(DocumentDraft, item) for item in json.loads(_DAYS_FROM_NOW.sub(_day, _DOCUMENTS.read_text("utf-8")))
    ]
    # Known by its first document, since its name can be changed.
    if loaded := Base.objects.filter(members__user=user, documents__key=drafts[0].key).order_by("id").first():
        return loaded
    base, actor = create_base(user, NAME, governor=False, errata=False), Actor(user)
    declare(base, actor, {"properties": [_MANAGES]})
    for draft in drafts:
        add_text(base, actor, draft)
    pending.keep(base, actor, parse(StatementDraft, _REMEMBERED), ontology_of(base), "chat")
    # Its phrases are left to the visitor: the alignment job would fetch the model to bind them.
    passed_over = {"ontology_tag": base.ontology_tag, "implications_tag": base.ontology_tag}
    Inquiry.objects.bulk_create(Inquiry(signature=signature, **passed_over) for signature in base.signatures.all())
    survey(base)
    return base


def _day(found: re.Match[str]) -> str:
    day = day_period(timezone.localdate() + timedelta(days=int(found[1] or found[2])))
    with translation.override("en"):
        return f'"{day}"' if found[1] else period_words(day)
