"""Posts the documents in waves, and strikes once during each."""

import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeGuard, get_args

from pydantic import BaseModel

from bench.faults import audit
from bench.faults.client import Client
from bench.faults.endpoint import FallibleEndpoint, Mood, Work
from bench.faults.site import PATIENCE_SECONDS, Site
from bench.faults.users import Users, in_a_new_base
from bench.speed.notes import Note, notes
from config.runtime.database import ADMIN
from config.runtime.process import wait_until
from kb.errors import Refused

REVIEWERS = 3
_ENTITIES = 300
_FAULTS = ("worker", "hang", "web", "valkey", "fail", "postgres", "beat", "serve")
# A kill comes up to this long after a request to the model, so that it often falls in the write that follows.
_AIM_SECONDS = 0.3
_LOG_LINES = 40


class Plan(NamedTuple):
    documents: int
    strikes: Sequence[tuple[str, Work]]
    variables: dict[str, str]
    model_timeout: int
    outage_seconds: float


# The outage outlasts the client's own tries, so that readings and jobs are put off.
FULL = Plan(500, [(fault, work) for work in get_args(Work) for fault in _FAULTS], {}, 5, 9)
SHORT = Plan(
    42,
    [("worker", "agents"), *((fault, "reading") for fault in ("hang", "fail", "postgres", "web", "valkey", "serve"))],
    {"FACTLEDGER_LEASE_SECONDS": "3"},
    2,
    0.2,
)


class Strike(BaseModel):
    fault: str
    during: Work
    at_second: float
    # Until pages were served again, or the endpoint behaved.
    seconds: float


class Result(BaseModel):
    passed: bool = False
    model: str = "scripted"
    seconds: float = 0
    faults_by_check: dict[str, list[str]] = {}
    strikes: list[Strike] = []
    activity: dict[str, int] = {}
    spoiled_model_requests: dict[Mood, int] = {}
    requests_by_outcome: dict[str, int] = {}
    slowest_request_seconds: float = 0
    # Of `serve`, when the run failed.
    log_ending: list[str] = []


class Run:
    def __init__(self, home: Path, plan: Plan, say: Callable[[str], None]) -> None:
        self._plan, self._say, self._started = plan, say, time.monotonic()
        self._endpoint = FallibleEndpoint(hang_seconds=plan.model_timeout + 1)
        timeout = {"FACTLEDGER_MODEL_TIMEOUT": str(plan.model_timeout)}
        self._site = Site(home, self._endpoint.variables | timeout | plan.variables)
        self._result = Result()

    def result(self) -> Result:
        result = self._result
        with self._endpoint, ExitStack() as ending:
            threading.Thread(target=self._endpoint.serve_forever, daemon=True).start()
            ending.callback(self._endpoint.shutdown)
            ending.callback(self._site.stop)
            try:
                self._site.start()
                users = in_a_new_base(Client(self._site.port, self._token()))
                self._work(users)
                self._check(users)
            except Refused as error:
                result.faults_by_check["ran_to_its_end"] = [str(error)]
        result.passed, result.seconds = not any(result.faults_by_check.values()), self._second()
        if not result.passed:
            result.log_ending = self._site.log.read_text(errors="replace").splitlines()[-_LOG_LINES:]
        return result

    def _token(self) -> str:
        if (done := self._site.command("token", ADMIN)).returncode:
            raise Refused(f"No token could be made: {done.stderr}")
        return done.stdout.split()[-1]

    def _work(self, users: Users) -> None:
        written, strikes = list(islice(notes(_ENTITIES), self._plan.documents)), self._plan.strikes
        with ThreadPoolExecutor(REVIEWERS + 2) as threads, _repeating(threads, users):
            for place, (fault, work) in enumerate(strikes):
                wave = written[len(written) * place // len(strikes) : len(written) * (place + 1) // len(strikes)]
                self._strike(threads, users, wave, fault, work)
        users.switch_agents_on()

    def _strike(self, threads: ThreadPoolExecutor, users: Users, wave: list[Note], fault: str, work: Work) -> None:
        endpoint, before = self._endpoint, self._endpoint.asked[work]
        if _is_mood(fault):
            endpoint.misbehave(fault, work, self._plan.outage_seconds if fault == "fail" else 0.2)
        posting = threads.submit(users.post, wave)
        if not wait_until(lambda: endpoint.asked[work] > before, PATIENCE_SECONDS):
            raise Refused(f"No model request for {work} came within {PATIENCE_SECONDS} s.")
        time.sleep(random.uniform(0, _AIM_SECONDS))
        struck = self._second()
        if _is_mood(fault):
            wait_until(endpoint.has_recovered, PATIENCE_SECONDS)
        else:
            self._site.kill(fault)
        strike = Strike(fault=fault, during=work, at_second=struck, seconds=round(self._second() - struck, 1))
        self._result.strikes.append(strike)
        self._say(f"{struck:6.1f} s  {fault:<9} during {work:<8} over after {strike.seconds} s")
        posting.result()

    def _check(self, users: Users) -> None:
        result, gives_up = self._result, time.monotonic() + PATIENCE_SECONDS + self._plan.documents
        while not (is_idle := users.status()["idle"]) and time.monotonic() < gives_up:
            time.sleep(0.5)
        self._say(f"{self._second():6.1f} s  {'idle' if is_idle else 'still not idle'}")
        log = users.client.rows(f"{users.url}/actions")
        with ThreadPoolExecutor(1) as thread:
            verifying = thread.submit(self._site.command, "verify")
            result.faults_by_check = audit.faults_by_check(users, log)
        verified = verifying.result()
        result.faults_by_check |= {
            "verify": [verified.stdout + verified.stderr or "It failed."] if verified.returncode else [],
            "idle": self._site.failed_jobs() + ([] if is_idle else ["The base did not become idle."]),
        }
        result.activity, result.spoiled_model_requests = audit.activity(users, log), dict(self._endpoint.spoiled)
        result.requests_by_outcome = dict(users.client.outcomes)
        result.slowest_request_seconds = round(users.client.slowest_seconds, 1)

    def _second(self) -> float:
        return round(time.monotonic() - self._started, 1)


def _is_mood(fault: str) -> TypeGuard[Mood]:
    return fault in get_args(Mood)


@contextmanager
def _repeating(threads: ThreadPoolExecutor, users: Users) -> Iterator[None]:
    """The reviewers and the sampler go on until the block ends."""
    over = threading.Event()

    def repeat(step: Callable[[random.Random], None], pause: float) -> None:
        chance = random.Random()
        while not over.wait(chance.uniform(0, 2 * pause)):
            step(chance)

    running = [threads.submit(repeat, *each) for each in [(users.sample, 0.3), *[(users.review, 0.6)] * REVIEWERS]]
    try:
        yield
    except BaseException:
        users.client.closed.set()
        raise
    finally:
        over.set()
    for each in running:
        each.result()
