from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand

from kb.errors import NotFound
from kb.models import Scope
from kb.tokens import issue_token, revoke_token


class Command(BaseCommand):
    help = "Print a new API token for a user, or list or revoke that user's tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument(
            "--scope",
            choices=[scope.name.lower() for scope in Scope],
            default="full",
            help="read; agent, which also adds text and proposes facts; or full, the default",
        )
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--name", default="", help="what the new token is for")
        instead.add_argument("--list", action="store_true", help="list the tokens that still work")
        instead.add_argument("--revoke", type=int, metavar="ID", help="revoke the token with this id")

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(username=options["user"], is_active=True).first()
        if user is None:
            raise NotFound(f"There is no active user {options['user']!r}.")
        if options["list"]:
            for token in user.tokens.filter(revoked_at=None).order_by("id"):
                scope = Scope(token.scope).name.lower()
                self.stdout.write(f"{token.id}\t{token.hint}…\t{scope}\t{token.created_at:%Y-%m-%d}\t{token.name!r}")
        elif options["revoke"] is not None:
            revoke_token(user, options["revoke"])
            self.stdout.write(f"Token {options['revoke']} is revoked.")
        else:
            self.stdout.write(issue_token(user, options["name"][:300], Scope[options["scope"].upper()])[1])
