from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from bench.api import Api, signed_in
from bench.govern import report
from bench.govern.fitting import curves
from bench.govern.items import load_items
from bench.govern.run import Outcome, run_item
from bench.reading import start_model
from bench.results import check_writable, default_output, write_json
from governance.governor.questions import calibration
from governance.models import Topic
from kb.errors import Invalid
from kb.llm import config
from kb.management.terminal import printable

# The files of each part. The extra items make the calibration rest on more than a handful of each kind of action.
PARTS = {"tune": ("tune", "extra"), "test": ("test",)}


class Command(BaseCommand):
    help = "Have the governor settle model-labelled duplicates, facts and conflicts, and score what it applied."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--part", choices=[*PARTS, "all"], help="which part to run (default: test)")
        add("--queue", choices=Topic.values, help="run only this queue's items")
        add("--calibrate", action="store_true", help="fit the local model's calibration on the tune part, and save it")
        add("--json", type=Path, metavar="FILE", help="where the result goes (default: bench/ in FACTLEDGER_HOME)")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["calibrate"]:
            _check_calibration(options)
        output = options["json"] or default_output("govern")
        check_writable(output)
        start_model(self._say)
        with signed_in() as client:
            if options["calibrate"]:
                self._calibrate(client)
            part = "tune" if options["calibrate"] else options["part"] or "test"
            parts = list(PARTS) if part == "all" else [part]
            result = report.result_of({name: self._run(client, name, options["queue"]) for name in parts})
        write_json(output, result)
        for line in ("", *report.report_lines(result), "", f"Saved in {output}"):
            self._say(line)

    def _run(self, client: Api, part: str, queue: str | None = None) -> list[Outcome]:
        outcomes = []
        for item in (item for name in PARTS[part] for item in load_items(name)):
            if queue in (None, item.queue):
                outcomes.append(run_item(client, item))
                self._say(report.item_line(outcomes[-1]))
        return outcomes

    def _calibrate(self, client: Api) -> None:
        # With no curves the model only proposes, so the new ones owe nothing to the old.
        models, name = calibration.stored().models, config.model_name()
        models.pop(name, None)
        models[name] = curves(self._run(client, "tune"))
        write_json(calibration.FILE, calibration.stored())
        for kind, curve in models[name].items():
            verdict = "applies" if curve.is_trusted else "only proposes"
            self._say(f"{kind}: {curve.right} of {curve.sure} sure verdicts were right, so it {verdict}")
        self._say(f"Saved in {calibration.FILE}. Restart `serve` to use it. Now the same items, with it:")

    def _say(self, line: str) -> None:
        self.stdout.write(printable(line))
        self.stdout.flush()


def _check_calibration(options: dict[str, Any]) -> None:
    if options["part"] not in (None, "tune") or options["queue"]:
        raise Invalid("uses the whole tune part, and nothing else", "--calibrate")
    if not config.is_local():
        raise Invalid("is for the local model: an endpoint states its own confidence", "--calibrate")
    check_writable(calibration.FILE)
