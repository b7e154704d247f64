from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from django.db import connection, connections
from psycopg_pool import ConnectionPool

from config.runtime.process import wait_until
from kb.ledger.sql import rows


@pytest.mark.django_db
def test_a_pool_full_of_broken_connections_still_serves():
    pooled = [connection.pool.getconn() for _ in range(8)]
    backends = [each.info.backend_pid for each in pooled]
    for each in pooled:
        connection.pool.putconn(each)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(pid, 60000) FROM unnest(%s::int[]) AS pid", [backends])

    # Enough requests to go through whatever else the pool holds, too.
    for _ in range(20):
        request = connections.create_connection("default")
        with request.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid()")
            assert cursor.fetchone()[0] not in backends
        request.close()


@pytest.mark.django_db
def test_a_pool_goes_on_reconnecting_after_a_long_outage(settings, caplog):
    database = settings.DATABASES["default"]
    options = database["OPTIONS"]["pool"] | {"reconnect_timeout": 0.01}
    with TemporaryDirectory() as folder:
        sockets = Path(folder) / "sockets"
        address = {"host": str(sockets), "port": database["PORT"], "user": database["USER"], "dbname": "postgres"}
        with ConnectionPool(kwargs=address, open=True, **options) as pool:
            assert wait_until(lambda: "reconnection attempt" in caplog.text, 30)
            sockets.symlink_to(database["HOST"])
            pool.wait()


@pytest.mark.django_db
def test_the_server_is_told_to_notice_a_dead_client():
    assert rows("SELECT source FROM pg_settings WHERE name = 'tcp_keepalives_idle'") == [("session",)]
