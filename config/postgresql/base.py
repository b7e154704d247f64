from typing import Any

import psycopg
from django.db.backends.postgresql import base, operations

from config.runtime.connections import KEEPALIVES

_SETTINGS = {
    # Until the server notices a dead client, that client's locks are held.
    **{f"tcp_{name}": value for name, value in KEEPALIVES.items()},
    # Compiling a query, or starting processes for it, costs more than any of ours takes.
    "jit": "off",
    "max_parallel_workers_per_gather": 0,
    # Every query has an index, but a poor estimate, or a plan kept from before an import, may pass it over.
    "enable_seqscan": "off",
    # For `preparing_cursor`. The ORM's queries come with their values filled in, and are planned for those.
    "plan_cache_mode": "force_generic_plan",
}
_MOST_PLANS = 200


class DatabaseOperations(operations.DatabaseOperations):
    def last_executed_query(self, cursor: Any, sql: str, params: Any) -> str:
        """For logs and profiles. The driver does not keep the text of a prepared query."""
        return super().last_executed_query(cursor, sql, params) or self.compose_sql(sql, params)


class DatabaseWrapper(base.DatabaseWrapper):
    """After a restart of the server, replaces all of the pool's broken connections at once.

    With CONN_HEALTH_CHECKS the pool pauses twice as long after each one, and a request times out by the fifth.
    """

    ops_class = DatabaseOperations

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

    def preparing_cursor(self) -> Any:
        """The server keeps the plans of its queries."""
        self.ensure_connection()
        with self.wrap_database_errors:
            return self._prepare_cursor(psycopg.Cursor(self.connection))  # type: ignore[attr-defined]

    def _configure_connection(self, connection: Any) -> bool:
        connection.execute("; ".join(f"SET {name} = {value}" for name, value in _SETTINGS.items()))
        connection.prepare_threshold, connection.prepared_max = 0, _MOST_PLANS
        super()._configure_connection(connection)  # type: ignore[misc]
        return True
