"""The `factledger` command: Django's management commands, each with the servers that it needs."""

import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from config.runtime.errors import CannotStart
from kb.errors import Refused

# `serve` and `demo` start the servers themselves, after their own checks.
WITHOUT_SERVERS = {"serve", "demo", "check", "diffsettings", "findstatic", "spectacular"}
WITHOUT_MIGRATING = {"makemigrations", "migrate", "showmigrations", "sqlmigrate", "squashmigrations", "dbshell"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    try:
        _run(sys.argv)
    except (CannotStart, Refused) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(argv: list[str]) -> None:
    django.setup()
    from config.runtime.session import connected

    name = argv[1] if len(argv) > 1 else "help"
    if name in WITHOUT_SERVERS or name not in get_commands():
        execute_from_command_line(argv)
        return
    command = load_command_class(get_commands()[name], name)
    # Help and mistyped arguments end here, before anything is started.
    command._called_from_command_line = True  # type: ignore[attr-defined]
    command.create_parser(argv[0], name).parse_args(argv[2:])
    with connected(migrate=name not in WITHOUT_MIGRATING):
        command.run_from_argv(argv)
