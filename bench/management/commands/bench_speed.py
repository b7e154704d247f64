import signal
import subprocess
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from django.core.management.base import BaseCommand, CommandError

from bench.homes import variables_for
from bench.results import check_writable, default_output, read_json
from bench.speed.peer import read_peer
from bench.speed.report import peer_lines
from bench.speed.result import Mode, Options, Part, Result
from config.runtime.process import python_module

_SMALLEST_SIZE = 1000
_MARK = "bench-speed"


class Command(BaseCommand):
    help = "Time the product with a scripted model, beside a peer and as a base grows. It uses a home of its own."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("parts", nargs="*", metavar="PART", help=f"of {', '.join(get_args(Part))} (default: all)")
        add("--peer", type=Path, metavar="FILE", help="Graphiti's figures, to print ratios against")
        add("--json", type=Path, metavar="FILE", help="where to write the result, as it comes")
        add("--home", type=Path, metavar="FOLDER", help="keep the bases and figures here, to go on from them later")
        add("--docs", type=int, nargs="+", default=[50, 200, 500], help="ingest: the counts of notes to report at")
        add("--modes", nargs="+", choices=get_args(Mode), default=list(get_args(Mode)), help="ingest")
        add(
            "--facts",
            type=int,
            nargs="+",
            help="reads and features: sizes (default: 10000 100000; features 1000000 too)",
        )
        add("--queries", type=int, default=200, help="reads: how many of each kind")
        add("--delay", type=float, default=2, metavar="SECONDS", help="flights: what a reply takes")
        add("--only", nargs="+", default=["*"], metavar="NAME", help="features: such as api.hub, 'page.*' or none")
        add("--limit", type=float, default=300, metavar="SECONDS", help="features: when to stop an operation")
        add("--profile", action="store_true", help="reads and features: run in one process, and print profiles")

    def handle(self, *args: Any, home: Path | None, **given: Any) -> None:
        options = _options(given)
        with nullcontext(_claimed(home)) if home else TemporaryDirectory(prefix="factledger-speed-") as folder:
            statuses = [_run(options, part, Path(folder)) for part in get_args(Part) if part in options.parts]
        if options.peer and options.output.exists() and not all(statuses):
            self.stdout.write(peer_lines(Result.model_validate(read_json(options.output)).against_peer))
        if options.output.exists():
            self.stdout.write(f"The model was scripted. The figures are in {options.output}")
        if any(statuses):
            raise CommandError("Part of the run failed, as said above.")


def _run(options: Options, part: Part, folder: Path) -> int:
    """Each part has a home of its own, so that none times another's bases."""
    command = [*python_module("bench.speed"), options.model_copy(update={"parts": [part]}).model_dump_json()]
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen(command, env=variables_for(folder / part), start_new_session=True) as run:
        try:
            return run.wait()
        finally:
            # After Ctrl-C, its servers must stop before their folder goes.
            run.terminate()
            run.wait()
            signal.signal(signal.SIGTERM, before)


def _options(given: dict[str, Any]) -> Options:
    from bench.speed.features import chosen

    if unknown := set(given["parts"]) - set(get_args(Part)):
        raise CommandError(f"There is no part {unknown.pop()!r}. The parts are {', '.join(get_args(Part))}.")
    if not all(0 < number < 10**8 for number in (*given["docs"], given["queries"], given["limit"], given["delay"])):
        raise CommandError("--docs, --queries, --limit and --delay take numbers above 0.")
    if given["facts"] and not _SMALLEST_SIZE <= min(given["facts"]) <= max(given["facts"]) <= 10**7:
        raise CommandError(f"--facts takes sizes from {_SMALLEST_SIZE} to 10000000.")
    chosen(given["only"])
    if given["peer"]:
        read_peer(given["peer"])
    output = given["json"] or default_output("speed")
    check_writable(output)
    ordered = {name: given[name] and sorted(set(given[name])) for name in ("docs", "facts")}
    return Options.model_validate(given | ordered | {"parts": given["parts"] or get_args(Part), "output": output})


def _claimed(home: Path) -> Path:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(home.iterdir()) and not (home / _MARK).exists():
            raise CommandError(f"{home} holds other things. --home takes a new folder, or one from an earlier run.")
        (home / _MARK).touch()
    except OSError as error:
        raise CommandError(f"Cannot use {home}: {error.strerror}.") from None
    return home
