import json
import subprocess
import sys
import traceback
from email.utils import formatdate

import pytest

from kb.llm import client
from kb.llm.client import Model
from kb.llm.errors import BadReply, ModelError, TimedOut, Unavailable

SCHEMA = {"type": "object", "properties": {"items": {"type": "array"}}, "required": ["items"]}
ANSWER = {"items": [{"n": 1}]}
JSON = json.dumps(ANSWER)
QUESTION = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "List them."}]


def ask():
    return Model().structured("test", QUESTION, SCHEMA, 100)


def choose(options=("yes", "no")):
    return Model().choose("test", QUESTION, options)


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(client, "sleep", slept.append)
    return slept


def test_a_request_carries_the_model_key_and_schema(endpoint):
    endpoint.script(ANSWER)
    assert ask() == ANSWER
    (request,) = endpoint.requests
    assert request.headers["authorization"] == f"Bearer {endpoint.key}"
    assert (request.body["model"], request.body["messages"]) == ("scripted", QUESTION)
    assert request.body["response_format"]["json_schema"]["schema"] == SCHEMA


def test_json_is_read_whatever_surrounds_it(endpoint):
    for content in [
        f'<think>Perhaps {{"items": []}}?</think>\n```json\n{JSON}\n```',
        f"The template opened this thought.</think>{JSON}",
        f"Here it is [as asked]:\n{JSON}\nAnything else {{friend}}?",
        f"The schema is {json.dumps(SCHEMA)}, so: {JSON}",
    ]:
        endpoint.script(content)
        assert ask() == ANSWER
    endpoint.script(endpoint.raw(json.dumps({"choices": [{"message": {"content": [{"text": JSON}]}}]}).encode()))
    assert ask() == ANSWER


def test_markers_inside_the_json_stay_text(endpoint):
    answer = {"items": ["<think>a</think> ```json {"]}
    endpoint.script(answer)
    assert ask() == answer


def test_what_postgres_would_refuse_is_replaced(endpoint):
    endpoint.script('{"items": ["a\\u0000b\\ud800", NaN, 1e999]}')
    assert ask() == {"items": ["a\ufffdb\ufffd", None, None]}


@pytest.mark.parametrize(
    ("content", "finish_reason", "cause"),
    [
        (SCHEMA, "stop", "schema itself"),
        ("", "length", "cut off"),
        (JSON, "length", "cut off"),
        (None, "stop", "empty"),
        ("<think>On and on", "stop", "empty"),
        ('{"items": [{"items": []}, {"n"', None, "not whole JSON"),
        ("[" * 100_000, "stop", "not whole JSON"),
        ({"items": None}, "stop", "fields asked for"),
        ({"other": []}, "stop", "fields asked for"),
        ("", "content_filter", "declined"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_reply_is_retried_and_then_fails_with_its_cause(endpoint, content, finish_reason, cause):
    endpoint.default = endpoint.completion(content, finish_reason)
    with pytest.raises(BadReply, match=cause):
        ask()
    assert len(endpoint.requests) == client.TRIES


@pytest.mark.parametrize("body", [b"<html>Welcome</html>", b"[]", b'{"choices": []}', b'{"choices": [3]}'])
def test_an_answer_that_is_no_completion_is_a_bad_reply(endpoint, body):
    endpoint.default = endpoint.raw(body)
    with pytest.raises(BadReply, match="answer"):
        ask()


def test_a_retry_differs_from_the_request_that_failed(endpoint):
    endpoint.script(endpoint.completion("", "length"), SCHEMA, ANSWER)
    assert ask() == ANSWER
    first, roomier, spelt_out = endpoint.requests
    assert roomier.body["max_tokens"] > first.body["max_tokens"]
    assert json.dumps(SCHEMA) in spelt_out.text
    assert QUESTION[1]["content"] == "List them."


def test_refused_fields_are_given_up_once(endpoint):
    def fussy(request):
        if "max_tokens" in request.body:
            return endpoint.error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return endpoint.error(400, "Only the default is supported.", param="temperature")
        if request.body["response_format"]["type"] == "json_schema":
            return endpoint.error(400, "'response_format' of type 'json_schema' is not supported")
        return ANSWER

    endpoint.default = fussy
    assert ask() == ask() == ANSWER
    assert len(endpoint.requests) == 4 + 1
    last = endpoint.requests[-1]
    assert (last.body["max_completion_tokens"], last.body["response_format"]) == (100, {"type": "json_object"})
    assert json.dumps(SCHEMA) in last.text


@pytest.mark.parametrize(
    ("fields", "words"),
    [({"response_format"}, "response_format is unknown"), ({"max_tokens", "max_completion_tokens"}, "bad max_tokens")],
)
def test_a_field_refused_in_every_form_is_left_out(endpoint, fields, words):
    endpoint.default = lambda request: endpoint.error(400, words) if fields & request.body.keys() else ANSWER
    assert ask() == ANSWER


def test_a_refusal_that_cannot_be_met_names_the_setting(endpoint):
    endpoint.default = endpoint.error(400, "temperature must be given")
    with pytest.raises(ModelError, match=r"temperature must be given.*FACTLEDGER_MODEL_OPTIONS"):
        ask()
    assert len(endpoint.requests) == 2


def test_options_add_and_remove_fields(endpoint, monkeypatch):
    monkeypatch.setenv("FACTLEDGER_MODEL_OPTIONS", '{"seed": 7, "temperature": null}')
    endpoint.script(ANSWER)
    ask()
    assert endpoint.requests[0].body["seed"] == 7
    assert "temperature" not in endpoint.requests[0].body


def test_a_busy_endpoint_is_waited_for(endpoint, pauses):
    notes = []
    endpoint.script(
        endpoint.error(429, headers={"Retry-After": "7"}), endpoint.error(503), endpoint.cut_short(), ANSWER
    )
    assert Model(report=notes.append).structured("test", QUESTION, SCHEMA, 100) == ANSWER
    assert pauses == [7, 0, 0]
    assert "429" in notes[0]
    assert notes[-1] == ""


@pytest.mark.parametrize("when", ["99999999", formatdate(2**32, usegmt=True)])
def test_a_long_wait_is_left_to_the_caller(endpoint, pauses, when):
    endpoint.script(endpoint.error(429, headers={"Retry-After": when}))
    with pytest.raises(Unavailable) as raised:
        ask()
    assert (raised.value.wait, pauses) == (86_400, [])


def test_an_error_sent_as_a_success_is_an_error(endpoint):
    endpoint.default = endpoint.error(200, "upstream is down")
    with pytest.raises(Unavailable, match="upstream is down"):
        ask()


@pytest.mark.parametrize("way", ["hang", "trickle"])
def test_a_hang_times_out(endpoint, monkeypatch, way):
    monkeypatch.setenv("FACTLEDGER_MODEL_TIMEOUT", "0.2")
    endpoint.default = getattr(endpoint, way)
    with pytest.raises(TimedOut, match="FACTLEDGER_MODEL_TIMEOUT"):
        ask()


@pytest.mark.parametrize(
    ("status", "words", "code", "cause"),
    [
        (401, "Incorrect key", None, "key is wrong"),
        (403, "No access", None, "may not use scripted"),
        (404, "No such model", None, "FACTLEDGER_MODEL"),
        (429, "Pay up", "insufficient_quota", "out of credit"),
        (400, "Over the maximum context length", None, "too long"),
    ],
)
def test_what_needs_a_person_fails_at_once_and_keeps_the_key_secret(endpoint, caplog, status, words, code, cause):
    endpoint.script(endpoint.error(status, f"{words} \x1b[2J\x00{endpoint.key}", code=code))
    with pytest.raises(ModelError, match=cause) as raised:
        ask()
    assert not isinstance(raised.value, Unavailable)
    assert str(raised.value).isprintable()
    assert endpoint.key not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_redirect_is_not_followed(endpoint):
    endpoint.script(endpoint.error(307, headers={"Location": f"{endpoint.url}/elsewhere"}))
    with pytest.raises(ModelError, match="307"):
        ask()
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("OPENAI_BASE_URL", "localhost:11434"),
        ("OPENAI_BASE_URL", "http://localhost:port"),
        ("OPENAI_API_KEY", "sk-“secret”"),
        ("FACTLEDGER_MODEL_TIMEOUT", "soon"),
        ("FACTLEDGER_MODEL_OPTIONS", "[1]"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_sent(endpoint, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ModelError, match=variable) as raised:
        ask()
    assert "secret" not in str(raised.value)
    assert not endpoint.requests


def test_spellings_of_an_option_share_its_probability(endpoint):
    endpoint.script(endpoint.odds({"Yes": 0.4, " yes": 0.2, "No": 0.2, "The": 0.2}))
    assert choose() == pytest.approx({"yes": 0.75, "no": 0.25})
    assert endpoint.requests[0].body["max_tokens"] == 1


def test_a_token_that_begins_only_one_option_counts_for_it(endpoint):
    endpoint.script(endpoint.odds({"Nei": 0.3, "start": 0.3, "sta": 0.4}))
    assert choose(["start", "stay", "neither"]) == pytest.approx({"start": 0.5, "stay": 0, "neither": 0.5})


def test_without_logprobs_the_written_answer_is_certain(endpoint):
    endpoint.script(endpoint.error(400, "logprobs is not supported"), "**No.** It does not.")
    assert choose() == {"yes": 0, "no": 1}
    assert "logprobs" not in endpoint.requests[-1].body


def test_a_model_that_thinks_first_is_given_room(endpoint):
    endpoint.script(endpoint.odds({"<think>": 0.99, "no": 0.01}), "<think>No, wait.</think> Yes")
    assert choose() == {"yes": 1, "no": 0}
    assert endpoint.requests[-1].body["max_tokens"] > 1


def test_an_answer_that_is_no_option_is_never_guessed(endpoint):
    endpoint.default = "A tricky question"
    with pytest.raises(BadReply, match="not one of A, B"):
        choose(["A", "B"])


def test_start_up_does_not_import_the_heavy_libraries():
    heavy = "{'openai', 'numpy', 'xllamacpp', 'huggingface_hub'}"
    code = f"import django, sys; django.setup(); import kb.tasks, kb.llm.client; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "words",
    [
        "'max_tokens' or 'max_completion_tokens' is too large: 100. This model's maximum context length is 120 tokens",
        "This model's maximum context length is 120 tokens. However, you requested 100 output tokens and your prompt",
        "Maximum context length is 120 tokens. You requested 130 (30 in the messages, 100 in the completion)",
    ],
)
def test_a_prompt_that_fits_is_asked_without_the_limit_that_does_not(endpoint, words):
    limits = {"max_tokens", "max_completion_tokens"}
    endpoint.default = lambda request: endpoint.error(400, words) if limits & request.body.keys() else ANSWER
    assert ask() == ANSWER


def test_a_model_that_is_forbidden_its_logprobs_answers_without(endpoint):
    endpoint.script(endpoint.error(403, "You are not allowed to request logprobs from this model"), "No")
    assert choose() == {"yes": 0, "no": 1}
