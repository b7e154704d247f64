from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.management.base import BaseCommand

from kb.ask.chat import Asked, Reply, chat
from kb.ask.chat.draft import cited_lines
from kb.ask.search.jobs import indexing
from kb.ask.tools.lines import quote_line
from kb.errors import NotFound
from kb.inputs import parse
from kb.ledger.write import Actor
from kb.llm.client import Model
from kb.management.terminal import base_list, find_base, printable


class Command(BaseCommand):
    help = "Ask a base a question in words. Further questions follow up the first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("question", nargs="+", metavar="QUESTION")
        parser.add_argument("--then", action="append", default=[], metavar="QUESTION", help="a follow-up question")
        parser.add_argument("--base", help="its name or id (default: the only base there is)")

    def handle(self, *args: Any, **options: Any) -> None:
        base = find_base(options["base"])
        if base is None:
            raise NotFound(f"There is no such base. `factledger ingest PATH` creates one.{base_list()}")
        questions = [parse(Asked, {"question": text}) for text in (" ".join(options["question"]), *options["then"])]
        # With no server running, nothing else would.
        indexing.run(base.id)
        model, conversation = Model(base, report=self._report), None
        for asked in questions:
            if conversation:
                self.stdout.write(f"\n> {printable(asked.question)}")
            reply = chat(base, Actor(), asked.model_copy(update={"conversation": conversation}), model)
            conversation = reply.answer.conversation
            self.stdout.write("\n".join(map(printable, _lines(reply))))

    def _report(self, activity: str) -> None:
        if activity:
            self.stderr.write(printable(activity), str)


def _lines(reply: Reply) -> Iterator[str]:
    """With a quote under each fact, unless the answer gives its quotes itself."""
    explains = reply.answer.query.get("ask") == "why"
    for line, fact in cited_lines(reply.answer.text, reply.result.facts):
        yield line
        if fact and not explains:
            yield from (f"    {quote_line(quote)}" for quote in fact["evidence"][:1])
