"""The `factledger` command: Django's management commands, each with the servers that it needs."""

import io
import os
import sys
from importlib.metadata import version

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from config.runtime.errors import CannotStart
from kb.errors import Refused
from kb.ledger.bulk import collecting_seldom

# `serve` and `demo` start the servers themselves, after their own checks.
WITHOUT_SERVERS = {"serve", "demo", "doctor", "model", "check", "diffsettings", "findstatic", "spectacular"}
# These make a home of their own.
WITHOUT_SERVERS |= {"bench_speed", "bench_faults"}
WITHOUT_MIGRATING = {"backup", "restore", "migrate", "makemigrations", "showmigrations", "sqlmigrate", "dbshell"}
OUR_APPS = {"config", "kb", "governance", "errata", "bench"}
# Django's own, which an operator needs too.
ALSO_LISTED = {"changepassword": "Set a user's password", "createsuperuser": "Add a user who administers every base"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot spell must not end the command. Whole lines keep their order with errors.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with collecting_seldom():
            django.setup()
        _run(sys.argv)
    except (CannotStart, Refused) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(argv: list[str]) -> None:
    if argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(_overview())
    elif argv[1:] in (["version"], ["--version"]):
        print(f"factledger {version('factledger')}")
    elif argv[1] in WITHOUT_SERVERS or argv[1] not in get_commands():
        execute_from_command_line(argv)
    else:
        _run_with_servers(argv)


def _run_with_servers(argv: list[str]) -> None:
    from config.runtime.session import connected  # It imports models, so Django is set up first.

    program, name, *arguments = argv
    command = load_command_class(get_commands()[name], name)
    # Help and mistyped arguments end here, before anything is started.
    parser = command.create_parser(program, name)
    parser.called_from_command_line = True
    parser.parse_args(arguments)
    with connected(migrate=name not in WITHOUT_MIGRATING):
        command.run_from_argv(argv)


def _overview() -> str:
    listed = {name: app for name, app in sorted(get_commands().items()) if app in OUR_APPS or name in ALSO_LISTED}
    helps = {name: ALSO_LISTED.get(name) or load_command_class(app, name).help for name, app in listed.items()}
    lines = [f"  {name:<16} {words.split('. ')[0].rstrip('.')}" for name, words in helps.items()]
    closing = "`factledger COMMAND --help` tells more. `factledger help --commands` lists Django's commands too."
    return "\n".join(["Usage: factledger COMMAND [OPTIONS]", "", *lines, "", closing])
