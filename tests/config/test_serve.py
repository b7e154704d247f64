"""Each start takes seconds, so one test follows a home through several steps."""

import json
import re
import signal
import stat

import psycopg
import redis
import requests
from django.contrib.auth.hashers import check_password

from config.runtime.connections import database_settings
from config.runtime.locks import Lock
from config.runtime.process import wait_until
from config.runtime.servers import valkey_socket

WAIT_THEN_COUNT = "print('waiting', flush=True); input(); print('users:', User.objects.count())"


def status_of(shell, path="/healthz", **headers):
    with requests.Session() as session:
        session.trust_env = False
        try:
            return session.get(f"http://127.0.0.1:{shell.port}{path}", headers=headers, timeout=60).status_code
        except requests.ConnectionError:
            return None


def admin_hash(shell):
    host = database_settings(shell.home)["HOST"]
    with psycopg.connect(host=host, port=5432, user="factledger", dbname="postgres") as connection:
        return connection.execute("SELECT password FROM auth_user WHERE username = 'admin'").fetchone()[0]


def test_a_home_from_first_command_to_last_stop(shell, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    (shell.folder / "granian.py").write_text("raise SystemExit('a file in the current folder was run')")

    # Another command comes first, and the password is still shown.
    command = shell.start("shell", "-c", WAIT_THEN_COUNT)
    shell.wait_for(command, "waiting")
    serve = shell.serve()
    password = re.search(r"Password: (\S+)", serve.output.read_text())[1]
    assert check_password(password, admin_hash(shell))
    assert status_of(shell, "/static/admin/css/base.css") == 200
    assert status_of(shell, Host="elsewhere.example") == 400
    assert stat.S_IMODE(shell.home.stat().st_mode) == 0o700

    code, output = shell.run("serve", "--port", shell.port)
    assert code == 1
    assert output.startswith(f"Factledger is already serving {shell.home} (process {serve.pid}).")

    for name in ("postgres", "valkey", "web", "worker"):
        pid = Lock(shell.home / "locks" / name).holder
        next(process for process in shell.processes() if process.pid == pid).kill()
    for name in ("postgres", "valkey", "web", "worker"):
        shell.wait_for(serve, f"The {name} process had stopped, and was started again.")
    assert wait_until(lambda: status_of(shell) == 200, 120)
    with redis.Redis(unix_socket_path=str(valkey_socket(shell.home))) as broker:
        assert wait_until(lambda: "brpop" in [client["cmd"] for client in broker.client_list()], 120)

    # A migration is left to be applied.
    assert shell.run("migrate", "sessions", "zero")[0] == 0
    command.kill()
    serve.kill()
    assert shell.is_left_clean()

    serve = shell.serve()
    (archive,) = (shell.home / "backups").iterdir()
    assert f"Backing up to {archive}" in serve.output.read_text()
    assert "Password:" not in serve.output.read_text()
    assert check_password(password, admin_hash(shell))

    # A command keeps its servers when `serve` stops, and stops them itself.
    command = shell.start("shell", "-c", WAIT_THEN_COUNT)
    shell.wait_for(command, "waiting")
    serve.send_signal(signal.SIGINT)
    assert serve.wait(120) == 0
    assert status_of(shell) is None
    command.communicate(b"\n", timeout=120)
    assert "users: 1" in command.output.read_text()
    assert shell.processes() == []


def test_it_uses_the_servers_that_the_environment_names(shell, new_database, settings, endpoint):
    servers = {"DATABASE_URL": new_database("external"), "REDIS_URL": f"{settings.CELERY_BROKER_URL}?virtual_host=1"}
    serve = shell.serve(**servers, FACTLEDGER_TLS="1", FACTLEDGER_LOG_FORMAT="json")
    assert status_of(shell) == 200
    assert status_of(shell, "/api/kbs", **{"X-Forwarded-Proto": "https"}) == 401
    assert status_of(shell, "/admin/", Host="elsewhere.example") == 400
    logged = [json.loads(line) for line in serve.output.read_text().splitlines() if line.startswith("{")]
    assert [line["level"] for line in logged if "elsewhere.example" in line["message"]] == ["ERROR"]

    endpoint.script({"ready": True})
    code, output = shell.run("doctor", **servers)
    assert (code, "FAULT" in output) == (0, False)
    assert not (shell.home / "postgres").exists()
    assert not valkey_socket(shell.home).exists()

    serve.terminate()
    assert serve.wait(120) == 0
    assert shell.processes() == []
