"""The local model's process. It reads its file and key from standard input, prints its address, and serves
until standard input closes, which happens however the process that started it ends."""

import json
import os
import signal
import sys
import threading
from pathlib import Path

import xllamacpp

CONTEXT_TOKENS = 8192

# SmolLM3's own template spends some 60 tokens on a header with today's date in it. That date would leak into
# documents' dates, and would void the cached prefix each midnight. The empty thought turns thinking off.
_ANSWER = "<|im_start|>assistant\n<think>\n\n</think>\n"
_SMOLLM3_TEMPLATE = (
    "{% for message in messages %}"
    f"{{{{ {_ANSWER!r} if message.role == 'assistant' else '<|im_start|>' + message.role + '\\n' }}}}"
    "{{ message.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    f"{{% if add_generation_prompt %}}{{{{ {_ANSWER!r} }}}}{{% endif %}}"
)


def parameters(file: Path, key: str) -> xllamacpp.CommonParams:
    params = xllamacpp.CommonParams()
    params.model.path = str(file)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = False
    params.verbosity = 1
    params.n_ctx = CONTEXT_TOKENS
    # One slot, so each question finds the last one's prefix. Prompts that it displaces wait in memory.
    params.n_parallel = 1
    params.cache_ram_mib = 1024
    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    if "smollm3" in file.name.lower():
        params.chat_template = _SMOLLM3_TEMPLATE
    return params


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    # Ctrl-C reaches the whole process group. The parent decides when this process ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    order = json.loads(sys.stdin.readline())
    answer = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    watcher = threading.Thread(target=_end_with_parent, daemon=True)
    watcher.start()
    server = xllamacpp.Server(parameters(Path(order["file"]), order["key"]))
    print(server.listening_address, file=answer, flush=True)
    watcher.join()


if __name__ == "__main__":
    main()
