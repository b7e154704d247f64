from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from bench.api import Api, BaseApi, signed_in
from bench.reading import start_model
from bench.results import check_writable, default_output, write_json
from bench.temporal import report
from bench.temporal.chat import check_worded
from bench.temporal.sheet import PARTS, Sheet, keep_questions, load_sheets
from bench.temporal.waves import Ingestion, ingest
from bench.timeqa import run as timeqa
from bench.timeqa.articles import choose_articles
from bench.timeqa.ontology import read_labels
from kb.errors import Invalid
from kb.models import Version

DEFAULT_ARTICLES = 20

_CLASHES = {
    "timeqa": ("chat", "statements", "no_agents", "no_declare", "stamps", "only"),
    "stamps": ("statements", "no_agents", "no_declare"),
}


class Command(BaseCommand):
    help = "Read a dated corpus into a new base, ask questions on both clocks, and score the answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--part", choices=[*PARTS, "all"], help="which part to run (default: all; for --timeqa, test)")
        add("--statements", action="store_true", help="push the labelled statements and call no model")
        add("--chat", action="store_true", help="also ask each question in words, through chat")
        add("--no-agents", action="store_true", help="run without the governor and the errata agent")
        add("--no-declare", action="store_true", help="run without the uniqueness axioms")
        add("--reconcile", action="store_true", help="with --no-declare, accept the suggestions that match them")
        add("--only", nargs="+", metavar="NAME", help="ask only the questions with these ids or cases; * is a wildcard")
        add("--stamps", type=Path, metavar="FILE", help="score the base of an earlier run again, given its JSON")
        add("--timeqa", type=Path, metavar="PATH", help="run on this TimeQA file instead of the corpus")
        add("-n", type=int, metavar="N", help=f"how many TimeQA articles to read (default: {DEFAULT_ARTICLES})")
        add("--json", type=Path, metavar="FILE", help="where the result goes (default: bench/ in FACTLEDGER_HOME)")

    def handle(self, *args: Any, **options: Any) -> None:
        _check_options(options)
        output = options["json"] or default_output("temporal")
        check_writable(output)
        with signed_in() as client:
            if options["timeqa"]:
                self._timeqa(client, options, output)
            else:
                self._corpus(client, options, output)

    def _corpus(self, client: Api, options: dict[str, Any], output: Path) -> None:
        run = report.read_ingestion(options["stamps"]) if options["stamps"] else None
        part = options["part"] or (run.part if run else "all")
        sheets = keep_questions(load_sheets(part), options["only"] or ())
        if options["chat"]:
            check_worded(sheets)
            start_model(self._say)
        if run:
            _check_ingested(run, sheets)
        else:
            push = options["statements"]
            if not push:
                start_model(self._say)
            declare, reconcile = not options["no_declare"], options["reconcile"]
            agents = not (push or options["no_agents"])
            run = ingest(
                client, sheets, part, push=push, declare=declare, reconcile=reconcile, agents=agents, say=self._say
            )
        result = report.score(BaseApi(client, run.base), sheets, run)
        if options["chat"]:
            report.add_chat(BaseApi(client, run.base), sheets, result)
        write_json(output, result)
        self._say_all([*report.report_lines(result), "", f"Saved in {output}"])
        headline = result.questions.headline
        if run.pushed and (run.uniqueness_declared or options["reconcile"]) and headline.right < headline.asked:
            raise CommandError("With the labelled statements, every answer should be right.")

    def _timeqa(self, client: Api, options: dict[str, Any], output: Path) -> None:
        part = options["part"] or "test"
        articles = choose_articles(options["timeqa"], part, options["n"] or DEFAULT_ARTICLES)
        labels = read_labels(options["timeqa"], {article.property_id for article in articles})
        start_model(self._say)
        words = sum(article.words for article in articles)
        self._say(f"Reading {len(articles)} articles, {words:,} words. {output} is saved after each.")
        done = []
        for article in articles:
            done.append(timeqa.run_article(client, article, labels[article.property_id]))
            result = timeqa.result_of(done, part, len(articles))
            write_json(output, result)
            self._say_all(timeqa.latest_lines(result))
        self._say_all(timeqa.report_lines(result))

    def _say(self, line: str) -> None:
        # Names come from data files and models, and must not drive the terminal.
        self.stdout.write("".join(char if char.isprintable() else " " for char in line))
        self.stdout.flush()

    def _say_all(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._say(line)


def _check_options(options: dict[str, Any]) -> None:
    for mode, others in _CLASHES.items():
        for other in others:
            if options[mode] and options[other]:
                raise Invalid(f"cannot be used with --{mode}", f"--{other.replace('_', '-')}")
    if options["reconcile"] and not options["no_declare"]:
        raise Invalid("needs --no-declare", "--reconcile")
    if options["n"] is not None and (options["n"] < 1 or not options["timeqa"]):
        raise Invalid("is a number of articles, at least 1, for --timeqa", "-n")


def _check_ingested(run: Ingestion, sheets: dict[str, Sheet]) -> None:
    stored = Version.objects.filter(document__base=run.base).values_list("name", "document_id")
    held = {name for name, document_id in stored if run.document_ids.get(name) == document_id}
    for part, sheet in sheets.items():
        if any(document.name not in held for document in sheet.documents):
            raise Invalid(f"base {run.base} of this database does not hold that run's {part} part", "--stamps")
