from argparse import ArgumentParser
from typing import Any, get_args

from django.core.management.base import BaseCommand

from kb.admin.search import rows_of
from kb.ask.search import Kind, PassageHit, PassageView, search
from kb.ask.search.hybrid import check_query
from kb.ask.search.jobs import embedding, indexing
from kb.errors import Invalid
from kb.management.reads import add_base_and_clocks, base_and_clocks, fact_lines
from kb.management.terminal import printable
from kb.quotes import squeeze

MOST_HITS = 100


class Command(BaseCommand):
    help = "Search a base's facts and documents, by words and by meaning."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", nargs="+", metavar="WORD")
        add_base_and_clocks(parser)
        parser.add_argument("--kind", choices=get_args(Kind), help="only facts, or only passages")
        parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many to print (default: 10)")

    def handle(self, *args: Any, **options: Any) -> None:
        q = " ".join(options["words"])
        check_query(q)
        if not 1 <= options["limit"] <= MOST_HITS:
            raise Invalid(f"must be from 1 to {MOST_HITS}", "--limit")
        base, at, believed = base_and_clocks(options)
        # With no server running, nothing else would. A job that a worker has in hand is not waited for.
        for job in (indexing, embedding):
            if not job.is_idle(base):
                self.stderr.write(f"{job.title}…", str)
                job.run(base.id)
        if error := embedding.describe(base)["error"]:
            self.stderr.write(printable(error), str)

        results = search(base, believed, q, at, options["limit"], options["kind"])
        for note in results.notes:
            self.stderr.write(printable(note), str)
        rows = iter(rows_of(base, results.hits))
        for hit in results.hits:
            lines = _passage_lines(hit.passage) if isinstance(hit, PassageHit) else fact_lines(next(rows), quotes=1)
            self.stdout.write("\n".join(map(printable, lines)))
        if not results.hits:
            self.stdout.write(printable(f"Nothing in {base.name} matches {q}."))


def _passage_lines(passage: PassageView) -> list[str]:
    document = passage["document"]
    return [", ".join(filter(None, (document["name"], document["date"]))), f'    "{squeeze(passage["text"])}"']
