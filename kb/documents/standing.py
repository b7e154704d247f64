"""Puts documents' texts on the record clock, inside the write: a deleted one must leave search at once."""

from kb.ledger.standing import DOCUMENT_KINDS
from kb.models import Action
from kb.models.spelled import planned_once

_RECORD = """
    WITH counting AS (
        SELECT v.id, v.date FROM kb_version v
        WHERE v.id = (SELECT current_id FROM kb_document WHERE id = %(document)s) AND v.counts
    ), recorded AS (
        SELECT id, version_id, date FROM kb_currentversion WHERE document_id = %(document)s AND recorded_to IS NULL
    ), closed AS (
        UPDATE kb_currentversion SET recorded_to = %(at)s
        WHERE id = (SELECT id FROM recorded WHERE (version_id, date) NOT IN (SELECT * FROM counting))
    )
    INSERT INTO kb_currentversion (base_id, document_id, version_id, date, recorded_from)
    SELECT %(base)s, %(document)s, id, date, %(at)s FROM counting
    WHERE (id, date) NOT IN (SELECT version_id, date FROM recorded)
    RETURNING id
"""


def record_current_version(action: Action) -> None:
    if action.document_id and action.kind in (*DOCUMENT_KINDS, "revert"):
        planned_once(_RECORD, {"base": action.base_id, "document": action.document_id, "at": action.at})
