import socket
import sys

import pytest

from config import cli


@pytest.fixture
def factledger(monkeypatch, settings, tmp_path, capsys):
    """Runs a command that must end early. Returns its exit code or message, with its output."""
    settings.FACTLEDGER_HOME = tmp_path / "home"
    monkeypatch.setattr("signal.signal", lambda *arguments: None)
    monkeypatch.setattr("django.setup", lambda: None)
    monkeypatch.setenv("FACTLEDGER_ALLOWED_HOSTS", "")

    def run(*arguments, **variables):
        monkeypatch.setattr(sys, "argv", ["factledger", *map(str, arguments)])
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        try:
            cli.main()
        except SystemExit as end:
            return end.code, "".join(capsys.readouterr())
        return 0, "".join(capsys.readouterr())

    return run


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ([], 0, "serve"),
        (["--help"], 0, "demo"),
        (["--version"], 0, "factledger 0."),
        (["serve", "--help"], 0, "--port"),
        (["help", "serve"], 0, "--port"),
        (["changepassword", "--help"], 0, "username"),
        (["changepassword", "--nonsense"], 2, "unrecognized arguments"),
        (["serv"], 1, "Did you mean serve?"),
    ],
)
def test_help_and_mistakes_start_nothing(factledger, settings, arguments, code, words):
    ended, output = factledger(*arguments)
    assert ended == code
    assert words in output
    assert not settings.FACTLEDGER_HOME.exists()


def test_a_taken_port(factledger):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        port = other.getsockname()[1]
        assert factledger("serve", "--port", port)[0] == f"Port {port} is taken. Choose another with --port."


@pytest.mark.parametrize(("option", "value"), [("--port", 0), ("--port", 70000), ("--host", "my laptop")])
def test_a_bad_address(factledger, option, value):
    assert factledger("serve", option, value)[0].startswith(f"{option} must be")


def test_a_home_that_cannot_be_made(factledger, settings):
    settings.FACTLEDGER_HOME.write_text("a file")
    assert factledger("shell")[0].startswith(f"Cannot keep state in {settings.FACTLEDGER_HOME}")


@pytest.mark.parametrize(("variable", "scheme"), [("DATABASE_URL", "postgresql"), ("REDIS_URL", "redis")])
def test_a_server_that_does_not_answer(factledger, closed_port, variable, scheme):
    message, _ = factledger("shell", **{variable: f"{scheme}://ana:sesame@127.0.0.1:{closed_port}/0"})
    assert message.startswith("Cannot reach")
    assert variable in message
    assert "sesame" not in message


def test_a_failed_download(factledger, tmp_path):
    empty = (tmp_path / "no-channel").as_uri()
    message, _ = factledger("shell", FACTLEDGER_CACHE=tmp_path / "cache", FACTLEDGER_CONDA_CHANNEL=empty)
    assert message.startswith("Could not download PostgreSQL and Valkey")
    assert not list(tmp_path.glob("cache/*/installed-at"))


def test_a_database_that_cannot_hold_every_text(factledger, new_database):
    url = new_database("latin", "ENCODING 'LATIN1' LOCALE_PROVIDER libc LOCALE 'C' TEMPLATE template0")
    assert "must have the encoding UTF8, not LATIN1" in factledger("shell", DATABASE_URL=url)[0]
