"""Each run has a throw-away home with its own PostgreSQL and Valkey, started when a test first needs them."""

import atexit
import gc
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import django
import psycopg
import pytest
from django.conf import settings

# pytest-django has then read the settings already, and the fixtures below would replace a real home's database.
if settings.configured:
    raise pytest.UsageError("Unset DJANGO_SETTINGS_MODULE and leave out --ds: the tests make a home of their own.")

# Whatever the shell says, tests never touch a real database, broker or model.
for variable in os.environ.keys() - {"FACTLEDGER_CACHE", "FACTLEDGER_CONDA_CHANNEL"}:
    if variable.startswith(("FACTLEDGER_", "OPENAI_", "DATABASE_URL", "REDIS_URL")):
        del os.environ[variable]
# Each process that a test starts would otherwise compile the project anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The default spends much of a run looking for cycles among Django's many objects.
gc.set_threshold(50_000, 20, 100)
os.environ["FACTLEDGER_HOME"] = tempfile.mkdtemp(prefix="factledger-test-")
os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
atexit.register(shutil.rmtree, os.environ["FACTLEDGER_HOME"], ignore_errors=True)

django.setup()
# Each parallel worker starts from this environment, and needs a home of its own.
del os.environ["DJANGO_SETTINGS_MODULE"]
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client lists all static files anew.
settings.WHITENOISE_AUTOREFRESH = True

pytest_plugins = [f"tests.fixtures.{path.stem}" for path in sorted(Path(__file__).parent.glob("fixtures/[!_]*.py"))]


@pytest.fixture(scope="session")
def migrated_cluster(pytestconfig):
    """Where a run leaves a copy of its fresh database, which later runs use until a migration changes."""
    migrations = sorted(pytestconfig.rootpath.glob("[!.]*/migrations/0*.py"))
    contents = b"".join(path.read_bytes() for path in [*migrations, pytestconfig.rootpath / "uv.lock"])
    return pytestconfig.cache.mkdir("clusters") / hashlib.sha256(contents).hexdigest()


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, migrated_cluster):
    from config.runtime.programs import installed_programs

    if migrated_cluster.exists():
        return
    for outdated in set(migrated_cluster.parent.glob("[!.]*")) - {migrated_cluster}:
        shutil.rmtree(outdated, ignore_errors=True)
    database, draft = settings.DATABASES["default"], migrated_cluster.with_name(f".{os.getpid()}")
    program = installed_programs(settings.FACTLEDGER_CACHE) / "pg_basebackup"
    address = ["-h", database["HOST"], "-p", str(database["PORT"]), "-U", database["USER"]]
    subprocess.run([program, *address, "-D", draft, "--checkpoint=fast", "--no-sync", "--no-manifest"], check=True)
    with suppress(OSError):  # Another run was quicker.
        draft.rename(migrated_cluster)
    shutil.rmtree(draft, ignore_errors=True)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(migrated_cluster):
    """pytest-django asks for this before it creates the test database."""
    from config.runtime.services import Services

    draft = settings.FACTLEDGER_HOME / "copied"
    with suppress(OSError):  # There is none yet, and a new cluster is made.
        shutil.copytree(migrated_cluster, draft)
        if os.geteuid() == 0:
            subprocess.run(["chown", "-R", "nobody:", draft], check=True)
        draft.rename(settings.FACTLEDGER_HOME / "postgres")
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


def pytest_collection_finish():
    """For the processes that tests start. The parallel workers have all been started by now."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
