import pytest
from django.db import connection, connections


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
