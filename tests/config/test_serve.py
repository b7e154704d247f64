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

    serve = shell.serve("--only", "web")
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


def reply_about_wren(request):
    """For the reader, errata, alignment and `doctor` alike."""
    found = re.search(r"Text:\n((\w+) leads Project Wren since (\d+)\.)", request.body["messages"][-1]["content"])
    said = {"subject_class": "person", "property": "leads", "object": "Project Wren", "object_class": "project"}
    statements = [said | {"quote": found[1], "subject": found[2], "from": found[3]}] if found else []
    verdicts, answers = [{"fact": 1, "verdict": "keep"}], [{"item": 1, "options": []}]
    return {"statements": statements, "verdicts": verdicts, "answers": answers, "ready": True}


def test_machines_share_the_servers_and_the_storage_that_the_environment_names(
    machines, new_database, settings, endpoint
):
    front, back, spare = machines
    storage = {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": str(front.folder / "shared")},
    }
    shared = {
        "DATABASE_URL": new_database("external"),
        "REDIS_URL": f"{settings.CELERY_BROKER_URL}?virtual_host=1",
        "FACTLEDGER_STORAGE": json.dumps(storage),
        "FACTLEDGER_SECRET_KEY": "k" * 50,
        "FACTLEDGER_LOCAL_EMBEDDING_MODEL": "off",
    }
    # All at once, on an empty database.
    serving = [
        front.start(
            "serve", "--port", front.port, "--only", "web", **shared, FACTLEDGER_TLS="1", FACTLEDGER_LOG_FORMAT="json"
        ),
        back.start("serve", "--only", "worker", "beat", **shared),
        spare.start("serve", "--port", spare.port, "--only", "web", "worker", **shared),
    ]
    for machine, serve in zip(machines, serving, strict=True):
        machine.wait_for(serve, "is ready")
    assert status_of(front, "/admin/", Host="elsewhere.example") == 400
    logged = [json.loads(line) for line in serving[0].output.read_text().splitlines() if line.startswith("{")]
    assert [line["level"] for line in logged if "elsewhere.example" in line["message"]] == ["ERROR"]

    headers = {
        "Authorization": f"Bearer {back.run('token', 'admin', **shared)[1].split()[-1]}",
        "X-Forwarded-Proto": "https",
    }

    def call(machine, method, path, **given):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, f"http://127.0.0.1:{machine.port}/api/kbs{path}", headers=headers, **given)

    base = call(front, "POST", "", json={"name": "Shared", "governor": False}).json()["id"]
    leaders = dict(zip(range(2011, 2017), ("Ada", "Bea", "Cy", "Dov", "Eli", "Fay"), strict=True))
    files = {f"{year}.txt": f"{name} leads Project Wren since {year}.".encode() for year, name in leaders.items()}
    endpoint.default = reply_about_wren
    added = call(front, "POST", f"/{base}/documents", files=[("file", each) for each in files.items()]).json()[
        "results"
    ]
    assert wait_until(lambda: call(spare, "GET", f"/{base}/status").json()["idle"], 120)
    log = call(spare, "GET", f"/{base}/actions").json()["results"]
    assert sorted(one["document"] for one in log if one["kind"] == "read_document") == [one["id"] for one in added]
    assert sum("Text:" in request.body["messages"][-1]["content"] for request in endpoint.requests) == len(files)
    facts = call(front, "GET", f"/{base}/facts?property=leads").json()["results"]
    assert {fact["subject"]["name"]: fact["holds_to"] for fact in facts} == {
        name: f"{year}-12-31" if year < 2016 else None for year, name in leaders.items()
    }
    kept = call(spare, "GET", f"/{base}/review/errata?status=kept").json()["results"]
    assert len(kept) == len(files)
    for machine in (front, spare):
        assert call(machine, "GET", f"/{base}/documents/{added[0]['id']}/original").content == files["2011.txt"]

    code, output = front.run("doctor", **shared)
    assert (code, "FAULT" in output) == (0, False), output
    for serve in serving:
        serve.terminate()
    for machine, serve in zip(machines, serving, strict=True):
        assert (serve.wait(120), machine.processes()) == (0, [])
        kept = [machine.home / "postgres", machine.home / "secret-key", valkey_socket(machine.home)]
        assert [path for path in kept if path.exists()] + list((machine.home / "files").iterdir()) == []
