"""Each run has a throw-away home with its own PostgreSQL and Valkey, started when a test first needs them."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import django
import psycopg
import pytest
from django.conf import settings

# Whatever the shell says, tests never touch a real database, broker or model.
for variable in os.environ.keys() - {"FACTLEDGER_CACHE", "FACTLEDGER_CONDA_CHANNEL"}:
    if variable.startswith(("FACTLEDGER_", "OPENAI_", "DATABASE_URL", "REDIS_URL")):
        del os.environ[variable]
os.environ["FACTLEDGER_HOME"] = tempfile.mkdtemp(prefix="factledger-test-")
os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
atexit.register(shutil.rmtree, os.environ["FACTLEDGER_HOME"], ignore_errors=True)

django.setup()
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client lists all static files anew.
settings.WHITENOISE_AUTOREFRESH = True

pytest_plugins = [f"tests.fixtures.{path.stem}" for path in sorted(Path(__file__).parent.glob("fixtures/[!_]*.py"))]


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """pytest-django asks for this before it creates the test database."""
    from config.runtime.services import Services

    with Services(settings.FACTLEDGER_HOME).in_use():
        database = settings.DATABASES["default"]
        address = {key: database[key.upper()] for key in ("host", "port", "user")}
        with psycopg.connect(dbname=database["NAME"], autocommit=True, **address) as connection:
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
        yield


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The whole home is deleted anyway, and dropping the database first fails on any connection left open."""
    return True
