"""How to reach the database and the broker: the embedded ones, or those that the environment names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from config.runtime.errors import CannotStart
from config.runtime.places import socket_folder
from config.runtime.servers import DATABASE_PORT, DATABASE_USER, valkey_socket

CONNECT_SECONDS = 5
# A machine that has lost power is noticed within a minute, where the system's default takes two hours.
KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


def database_address(home: Path) -> dict[str, Any]:
    """In libpq's words."""
    if url := os.environ.get("DATABASE_URL"):
        return _parse_database_url(url)
    return embedded_address(home)


def embedded_address(home: Path) -> dict[str, Any]:
    return {"dbname": "postgres", "user": DATABASE_USER, "host": str(socket_folder(home)), "port": DATABASE_PORT}


def database_settings(home: Path) -> dict[str, Any]:
    given = database_address(home)
    pool = {"min_size": 1, "max_size": 32, "reconnect_timeout": 3, "reconnect_failed": _reconnect_afresh}
    return {
        "ENGINE": "config.postgresql",
        "NAME": given.pop("dbname"),
        **{key.upper(): given.pop(key, "") for key in ("user", "password", "host", "port")},
        "OPTIONS": {"connect_timeout": CONNECT_SECONDS, **KEEPALIVES, **given, "pool": pool},
    }


def _reconnect_afresh(pool: Any) -> None:
    """The pool's pauses double, so after a long outage it would go on waiting for minutes."""
    pool.check()


def broker_url(home: Path) -> str:
    return _verifying(os.environ.get("REDIS_URL") or f"redis+socket://{valkey_socket(home)}")


def _verifying(url: str) -> str:
    """Unless it is told to, Celery checks no certificate."""
    if url.startswith("rediss://") and "ssl_cert_reqs=" not in url:
        return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
    return url


def check_external_servers() -> None:
    """The pool and Celery would retry in silence, so ask each server once, directly."""
    if url := os.environ.get("DATABASE_URL"):
        _check_database(url)
    if url := os.environ.get("REDIS_URL"):
        with broker_client(_verifying(url)):
            pass


def _check_database(url: str) -> None:
    try:
        with psycopg.connect(url, connect_timeout=CONNECT_SECONDS) as connection:
            encoding = connection.info.parameter_status("server_encoding")
    except psycopg.Error as error:
        raise CannotStart(f"Cannot reach the database that DATABASE_URL names: {error}") from None
    if encoding != "UTF8":
        raise CannotStart(f"The database that DATABASE_URL names must have the encoding UTF8, not {encoding}.")


@contextmanager
def broker_client(url: str) -> Iterator[Any]:
    """A Redis client that fails at once, where Celery's own would keep trying."""
    import kombu

    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise CannotStart("REDIS_URL must look like redis://HOST:6379/0 (or rediss://, or redis+socket:///PATH).")
    timeouts = {"socket_connect_timeout": CONNECT_SECONDS, "socket_timeout": CONNECT_SECONDS}
    try:
        with kombu.Connection(url, transport_options=timeouts) as connection:
            connection.ensure_connection(max_retries=0)
            yield connection.default_channel.client  # type: ignore[attr-defined]
    except Exception as error:  # A bad address, a refusal and a wrong password share no base class.
        raise CannotStart(f"Cannot reach the server that REDIS_URL names: {error}") from None


def _parse_database_url(url: str) -> dict[str, Any]:
    # libpq's own complaint may quote the password.
    problem = CannotStart("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE.")
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        raise problem from None
    if not given.get("dbname"):
        raise problem
    return given
