"""PostgreSQL's planner keeps samples of each column's values, which `pg_stats` shows until they are taken anew."""

from django.apps import apps
from django.db import connection, models
from pgvector.django import HalfVectorField

from kb.ledger.sql import rows

# A purge is stamped when it begins, so samples from just after that may date from before its commit.
_OUTDATED = """
    SELECT relname FROM pg_stat_user_tables WHERE relid = ANY(%s::regclass[])
        AND coalesce(last_analyze, '-infinity') < (SELECT max(purged_at) FROM kb_base) + interval '5 minutes'
"""
# ANALYZE leaves the samples of a table that has no rows left, and those of its indexes.
_CLEAR_EMPTY = """
    SELECT pg_clear_attribute_stats(schemaname, tablename, attname, inherited)
    FROM pg_class t LEFT JOIN pg_index ON indrelid = t.oid LEFT JOIN pg_class i ON i.oid = indexrelid
    JOIN pg_stats ON schemaname = current_schema() AND tablename IN (t.relname, i.relname)
    WHERE t.oid = ANY(%s::regclass[]) AND t.reltuples = 0
    GROUP BY schemaname, tablename, attname, inherited
"""


def renew_samples() -> None:
    """Those from before the last purge. A table that is busy has its turn the next time."""
    if outdated := [table for (table,) in rows(_OUTDATED, [_tables_with_words()])]:
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(outdated)}")
        rows(_CLEAR_EMPTY, [outdated])


def _tables_with_words() -> list[str]:
    kinds = (models.TextField, models.JSONField, HalfVectorField)
    metas = (model._meta for model in apps.get_models())
    return [meta.db_table for meta in metas if any(isinstance(field, kinds) for field in meta.fields)]
