"""Schemathesis over the OpenAPI spec. SCHEMA_EXAMPLES=50 searches longer, with new seeds and cases that break it."""

import json
import os

import pytest
import schemathesis
from django.urls import resolve, reverse
from hypothesis import HealthCheck, Phase, given, seed, settings, strategies

from tests.safety.table import ADMIN, LEAST

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", 0))
# Cases that break the spec are slow to make.
MODES = list(schemathesis.GenerationMode) if EXAMPLES else [schemathesis.GenerationMode.POSITIVE]


@pytest.mark.filterwarnings("ignore")
def test_no_generated_request_gets_a_500(visitor, scene):
    asking, faults, statuses = visitor(ADMIN), {}, set()
    asking.client.raise_request_exception = False
    spec = json.loads(asking.ask("GET", reverse("api-schema")).text)
    operations = [found.ok() for found in schemathesis.openapi.from_dict(spec).get_all_operations()]
    undocumented = ("api-schema", "api-docs", "api-mcp")
    assert len(operations) == sum(
        len(LEAST[one]) for one in LEAST if one.startswith("api-") and one not in undocumented
    )

    def send(case):
        operation = case.operation
        route = resolve(operation.path.format(kb=1, id=1, name="x")).url_name
        if case.media_type not in (None, "application/json"):
            return
        # Invented ids would stop nearly every request at a 404.
        query = {name: value for name, value in (case.query or {}).items() if value is not None}
        url = asking.url(route, json.loads(json.dumps(query, default=str)) if case.query else None)
        body = case.body if isinstance(case.body, dict | list | str | int | float) else None
        reply = asking.ask(operation.method.upper(), url, body)
        statuses.add(reply.status)
        if reply.status >= 500:
            faults[operation.label] = (reply.status, url, body)

    for operation in operations:
        takes_input = bool(list(operation.query) or list(operation.body))
        cases = strategies.one_of(*map(operation.as_strategy, MODES))
        run = settings(
            max_examples=(EXAMPLES or 4) if takes_input else 1,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )(given(cases)(send))
        (run if EXAMPLES else seed(1)(run))()
    assert faults == {}
    assert {200, 400} <= statuses
