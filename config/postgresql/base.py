from typing import Any

import psycopg
from django.db.backends.postgresql import base

from config.runtime.connections import KEEPALIVES


class DatabaseWrapper(base.DatabaseWrapper):
    """After a restart of the server, replaces all of the pool's broken connections at once.

    With CONN_HEALTH_CHECKS the pool pauses twice as long after each one, and a request times out by the fifth.
    """

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if not self.pool:
            return connection
        try:
            self.pool.check_connection(connection)
        except psycopg.OperationalError:
            self.pool.putconn(connection)
            self.pool.check()
            return super().get_new_connection(conn_params)
        return connection

    def _configure_connection(self, connection: Any) -> bool:
        """The server's side of KEEPALIVES: until it notices a dead client, that client's locks are held."""
        connection.execute("; ".join(f"SET tcp_{name} = {value}" for name, value in KEEPALIVES.items()))
        super()._configure_connection(connection)  # type: ignore[misc]
        return True
