from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from bench.api import signed_in
from bench.reading import start_model
from bench.results import check_writable, default_output, write_json
from bench.typed import report
from bench.typed.articles import PARTS, choose_articles
from bench.typed.judging import judges_endpoint
from bench.typed.ontology import read_properties
from bench.typed.run import Plan, run_article
from kb.errors import Invalid
from kb.management.terminal import printable


class Command(BaseCommand):
    help = "Read Re-DocRED's articles from raw text, and score the facts against its labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--data", type=Path, required=True, metavar="PATH", help="a Re-DocRED file, with its properties beside it")
        add("-n", type=int, default=20, metavar="N", help="how many articles to read (default: 20)")
        add("--part", choices=list(PARTS), help="tune is the first 250 articles, and test (the default) the rest")
        add("--errata", action="store_true", help="let the errata agent review the facts, and score again")
        add("--judge", action="store_true", help="have a model judge samples; FACTLEDGER_JUDGE_MODEL names another")
        add("--no-proposals", action="store_true", help="ask for no implication rules: unapproved, they change no fact")
        add("--json", type=Path, metavar="FILE", help="where the result goes (default: bench/ in FACTLEDGER_HOME)")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["n"] < 1:
            raise Invalid("is a number of articles, at least 1", "-n")
        part, articles = choose_articles(options["data"], options["part"], options["n"])
        plan = Plan(read_properties(options["data"]), options["errata"], options["judge"], not options["no_proposals"])
        output = options["json"] or default_output("typed")
        check_writable(output)
        start_model(self._say)
        if plan.judge:
            with judges_endpoint():
                start_model(self._say)
        self._say(f"Reading {len(articles)} articles. {output} is saved after each.")
        done = []
        with signed_in() as client:
            for article in articles:
                done.append(run_article(client, article, plan))
                result = report.result_of(done, part, len(articles))
                write_json(output, result)
                self._say(*report.latest_lines(result))
        self._say(*report.report_lines(result))

    def _say(self, *lines: str) -> None:
        for line in lines:
            self.stdout.write(printable(line))
        self.stdout.flush()
