import stat

import pytest

from config import environment
from config.runtime.connections import database_settings
from config.runtime.errors import CannotStart
from config.runtime.places import secret_key


def test_each_home_keeps_a_private_key_of_its_own(tmp_path):
    key = secret_key(tmp_path / "one")
    assert len(key) > 50
    assert key == secret_key(tmp_path / "one") != secret_key(tmp_path / "two")
    assert stat.S_IMODE((tmp_path / "one" / "secret-key").stat().st_mode) == 0o600


def test_the_database_url_is_read_with_its_options(monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "postgres://ana:p%40ss@db.example:6543/facts?sslmode=require")
    found = database_settings(tmp_path)
    parts = [found[key] for key in ("USER", "PASSWORD", "HOST", "PORT", "NAME")]
    assert parts == ["ana", "p@ss", "db.example", "6543", "facts"]
    assert found["OPTIONS"]["sslmode"] == "require"


@pytest.mark.parametrize("url", ["mysql://ana:sesame@db.example/facts", "postgresql://ana:sesame@db.example"])
def test_a_bad_database_url_is_refused_without_its_password(monkeypatch, tmp_path, url):
    monkeypatch.setenv("DATABASE_URL", url)
    with pytest.raises(CannotStart, match="DATABASE_URL must look like") as refusal:
        database_settings(tmp_path)
    assert "sesame" not in str(refusal.value)


def test_the_deployment_checks_are_clean_behind_tls(shell):
    code, output = shell.run("check", "--deploy", "--fail-level", "WARNING", FACTLEDGER_TLS="1")
    assert (code, output) == (0, "System check identified no issues (1 silenced).\n")


@pytest.mark.parametrize(
    ("variable", "value", "read"),
    [
        ("FACTLEDGER_TLS", "maybe", lambda: environment.switch("FACTLEDGER_TLS")),
        ("FACTLEDGER_WEB_PROCESSES", "0", lambda: environment.number("FACTLEDGER_WEB_PROCESSES", 1, 8)),
        ("FACTLEDGER_SECRET_KEY", "sesame", environment.secret_key),
        ("FACTLEDGER_STORAGE", '{"OPTIONS": {"key": "sesame"}}', environment.storage),
    ],
)
def test_a_setting_that_cannot_be_meant_is_named(monkeypatch, variable, value, read):
    monkeypatch.setenv(variable, value)
    with pytest.raises(CannotStart, match=variable) as refusal:
        read()
    assert "sesame" not in str(refusal.value)
