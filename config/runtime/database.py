"""Brings a database, new or old, to the state that the code expects."""

import os
import secrets
import sys

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from config.runtime.backups import back_up_before_upgrade, unknown_migrations
from config.runtime.errors import CannotStart
from kb.ledger.bulk import collecting_seldom

ADMIN = "admin"
# The two-number form has a key space of its own, apart from the single numbers that name rows.
_SET_UP_LOCK = [0x464C4447, 1]


def set_up(is_backed_up: bool = False) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", _SET_UP_LOCK)
        try:
            with collecting_seldom():
                _migrate(is_backed_up)
            if not User.objects.filter(is_superuser=True).exists() and not User.objects.filter(username=ADMIN).exists():
                # No password yet: `serve` makes one when it can show it.
                User.objects.create_superuser(ADMIN)
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s, %s)", _SET_UP_LOCK)


def first_password() -> str | None:
    """Gives `admin` a random password, unless it has one."""
    admin = User.objects.filter(username=ADMIN, is_active=True, last_login=None).first()
    if admin is None or admin.has_usable_password():
        return None
    password = secrets.token_urlsafe(15)
    admin.set_password(password)
    admin.save(update_fields=["password"])
    return password


def _migrate(is_backed_up: bool) -> None:
    executor = MigrationExecutor(connection)
    applied = executor.loader.applied_migrations
    if unknown_migrations(applied):
        raise CannotStart("A later release of Factledger has changed this database. Run that one, or restore a backup.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if any(app == "kb" for app, _ in applied) and not (is_backed_up or os.environ.get("DATABASE_URL")):
            back_up_before_upgrade()
        print("Setting up the database.", file=sys.stderr)
        try:
            call_command("migrate", interactive=False, verbosity=0)
        except DatabaseError as error:
            raise CannotStart(f"Cannot set up the database: {error}") from None
