"""An endpoint that answers with an event stream although none was asked for."""

import json
import math

import pytest

from kb.llm.client import TRIES, Model
from kb.llm.errors import BadReply

QUESTION = [{"role": "user", "content": "List them."}]
PARTS = ['{"items"', ": [1]", "}"]


def frame(text="", usage=None, **choice):
    return f"data: {json.dumps({'choices': [{'delta': {'content': text}, **choice}], 'usage': usage})}\r\n\r\n"


END = frame(finish_reason="stop") + "data: [DONE]\n\n"


def stream(endpoint, *frames):
    return endpoint.raw("".join((": waiting\n\n", *frames)).encode(), {"Content-Type": "text/event-stream"})


def ask(base=None):
    return Model(base).structured("test", QUESTION, {"type": "object", "required": ["items"]}, 100)


def test_cumulative_usage_is_counted_once_and_none_is_not_zero(endpoint, base):
    counted = (frame(part, {"prompt_tokens": 50, "completion_tokens": n}) for n, part in enumerate(PARTS, 1))
    endpoint.script(stream(endpoint, *counted, END), stream(endpoint, *map(frame, PARTS), END))
    assert ask(base) == ask(base) == {"items": [1]}
    tokens = base.model_calls.order_by("id").values_list("prompt_tokens", "completion_tokens")
    assert list(tokens) == [(50, 3), (None, None)]


@pytest.mark.parametrize("tail", ["", 'data: {"choi'])
def test_a_stream_that_just_stops_is_retried_and_then_fails(endpoint, tail):
    endpoint.default = stream(endpoint, *map(frame, PARTS), tail)
    with pytest.raises(BadReply, match="streamed reply"):
        ask()
    assert len(endpoint.requests) == TRIES


def test_an_error_in_the_stream_is_waited_out_and_odds_are_read(endpoint):
    top = [{"token": "yes", "logprob": math.log(0.75)}, {"token": "no", "logprob": math.log(0.25)}]
    answer = frame("yes", logprobs={"content": [{**top[0], "top_logprobs": top}]})
    endpoint.script(stream(endpoint, 'data: {"error": {"message": "overloaded"}}\n\n'), stream(endpoint, answer, END))
    assert Model().choose("test", QUESTION, ["yes", "no"]) == pytest.approx({"yes": 0.75, "no": 0.25})
