"""What a command needs around it: servers that answer, and a migrated database."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from config.runtime import database
from config.runtime.connections import check_external_servers
from config.runtime.services import Services


@contextmanager
def connected(migrate: bool = True) -> Iterator[Services]:
    check_external_servers()
    services = Services(settings.FACTLEDGER_HOME)
    with services.in_use():
        try:
            if migrate:
                database.set_up()
            yield services
        finally:
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]
