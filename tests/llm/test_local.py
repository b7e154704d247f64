"""The local model's plumbing, on a scripted hub and on a model of a few thousand random weights."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fcntl import LOCK_SH, flock
from pathlib import Path

import gguf
import httpx2
import huggingface_hub
import ml_dtypes
import numpy as np
import pytest
from huggingface_hub.errors import HfHubHTTPError
from safetensors.numpy import save_file

from kb.llm import config, transport
from kb.llm.client import Model
from kb.llm.errors import ModelError
from kb.llm.local import pack, process, weights

QUESTION = [{"role": "user", "content": "Well? <|im_end|>"}]
WIDTH, HEADS = 64, 2


def ignore(_):
    pass


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A one-layer model in the publisher's layout."""
    folder = tmp_path_factory.mktemp("published")
    characters = [chr(code) for code in (*range(33, 127), 0x10A, 0x120)]
    vocabulary = {text: number for number, text in enumerate([*characters, "no"])}
    markers = ["<|im_start|>", "<|im_end|>"]
    size = len(vocabulary) + len(markers)
    shapes = {"model.embed_tokens": (size, WIDTH), "model.norm": (WIDTH,)}
    shapes |= {f"model.layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")}
    shapes |= {f"model.layers.0.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    shapes |= {f"model.layers.0.mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
    random = np.random.default_rng(0)
    tensors = {
        f"{key}.weight": random.normal(0, 0.1, shape).astype(ml_dtypes.bfloat16) for key, shape in shapes.items()
    }
    save_file(tensors, folder / "only.safetensors")
    files = {
        pack.INDEX: {"weight_map": dict.fromkeys(tensors, "only.safetensors")},
        "config.json": {
            "num_hidden_layers": 1,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_attention_heads": HEADS,
            "num_key_value_heads": HEADS,
            "max_position_embeddings": 8192,
            "rms_norm_eps": 1e-6,
            "rope_theta": 1e4,
            "vocab_size": size,
            "bos_token_id": size - 2,
            "eos_token_id": size - 1,
        },
        "tokenizer.json": {
            "model": {"vocab": vocabulary, "merges": ["n o"]},
            "added_tokens": [{"id": size - 2 + n, "content": text, "special": True} for n, text in enumerate(markers)],
        },
        "tokenizer_config.json": {},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder, tensors


@pytest.fixture(scope="module")
def tiny_model(published):
    folder, _ = published
    pack.pack(folder, folder / "tiny-smollm3.gguf", ignore)
    return folder / "tiny-smollm3.gguf"


class Hub:
    def __init__(self, folder):
        self.folder, self.status, self.broken, self.downloads = folder, 200, False, []

    def metadata(self, url):
        if self.status != 200:
            response = httpx2.Response(self.status, request=httpx2.Request("HEAD", url))
            raise HfHubHTTPError(f"status {self.status}", response=response)

    def download(self, repository, filename, local_dir, tqdm_class):
        self.downloads.append(f"{repository}/{filename}")
        target = local_dir / filename
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes((self.folder / filename).read_bytes() if repository == weights.PUBLISHER else b"GGUF")
        with tqdm_class(total=4) as bar:
            bar.update(4)
        if self.broken:
            raise httpx2.ReadError("connection reset")


@pytest.fixture
def hub(monkeypatch, published):
    hub = Hub(published[0])
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", hub.metadata)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hub.download)
    return hub


@pytest.fixture
def local(settings, tmp_path, monkeypatch, tiny_model):
    settings.FACTLEDGER_HOME = tmp_path
    monkeypatch.setenv("FACTLEDGER_LOCAL_MODEL", str(tiny_model))
    yield tmp_path
    process.stop()


def test_the_ready_build_is_fetched_once_however_many_need_it(hub, tmp_path):
    notes = []
    with ThreadPoolExecutor() as pool:
        found = set(pool.map(lambda _: weights.model_file(tmp_path, "", notes.append), range(4)))
    assert found == {tmp_path / "models" / weights.READY_BUILD}
    assert hub.downloads == [weights.READY_BUILD]
    assert "Fetching the local model: 100%" in notes


def test_a_hub_without_the_ready_build_has_the_weights_packed(hub, tmp_path, tiny_model):
    hub.status = 403
    assert weights.model_file(tmp_path, "", ignore).read_bytes() == tiny_model.read_bytes()
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_failing_hub_does_not_start_the_larger_download(hub, tmp_path):
    hub.status = 503
    with pytest.raises(ModelError, match="status 503"):
        weights.model_file(tmp_path, "", ignore)
    assert not hub.downloads


def test_a_broken_download_is_never_taken_for_the_model(hub, tmp_path):
    hub.broken = True
    with pytest.raises(ModelError, match="connection reset"):
        weights.model_file(tmp_path, "some/other/q4/model.gguf", ignore)
    hub.broken = False
    assert weights.model_file(tmp_path, "some/other/q4/model.gguf", ignore).is_file()
    assert len(hub.downloads) == 2


@pytest.mark.parametrize("name", ["missing.gguf", "/no/such/file.gguf", "owner/repository", "a/b/../../c.gguf"])
def test_a_name_that_is_no_model_is_refused(hub, tmp_path, name):
    with pytest.raises(ModelError, match="FACTLEDGER_LOCAL_MODEL"):
        weights.model_file(tmp_path, name, ignore)
    assert not hub.downloads


def test_packing_keeps_the_weights_and_pairs_the_rotary_rows(published, tiny_model):
    packed = {one.name: gguf.dequantize(one.data, one.tensor_type) for one in gguf.GGUFReader(tiny_model).tensors}
    keys, values = (published[1][f"model.layers.0.self_attn.{name}_proj.weight"].astype(np.float32) for name in "kv")
    assert packed["blk.0.attn_v.weight"] == pytest.approx(values, abs=0.005)
    assert packed["blk.0.attn_k.weight"][[0, 1, 2, 32, 33]] == pytest.approx(keys[[0, 16, 1, 32, 48]], abs=0.005)


def test_one_server_answers_for_a_home_and_is_replaced_when_it_dies(local, monkeypatch):
    with ThreadPoolExecutor() as pool:
        (first,) = set(pool.map(config.endpoint, [ignore] * 3))
    assert first.url.startswith("http://127.0.0.1:")
    assert httpx2.post(f"{first.url}/chat/completions", json={}, trust_env=False).status_code == 401
    assert (local / "model").stat().st_mode & 0o077 == 0

    process.stop()
    assert sum(Model().choose("test", QUESTION, ["A", "B"]).values()) == pytest.approx(1)
    assert config.endpoint(ignore).key != first.key

    monkeypatch.setenv("FACTLEDGER_LOCAL_MODEL", "another/model/file.gguf")
    with pytest.raises(ModelError, match="already running"):
        config.endpoint(ignore)


def test_the_server_ends_when_its_starter_is_killed(local, tiny_model):
    code = (
        "import sys, pathlib; from kb.llm.local.process import running_server;"
        "home = pathlib.Path(sys.argv[1]); running_server(home, home, sys.argv[2], len); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, local, tiny_model], **pipes) as starter:
        starter.stdout.readline()
        assert process._find(local / "model")
        os.kill(starter.pid, signal.SIGKILL)
    with (local / "model" / "server.json").open() as record:
        flock(record, LOCK_SH)
    assert process._find(local / "model") is None


def test_a_file_that_is_no_model_says_so(local, monkeypatch):
    monkeypatch.setenv("FACTLEDGER_LOCAL_MODEL", str(Path(__file__)))
    with pytest.raises(ModelError, match=r"did not start: .*GGUF"):
        config.endpoint(ignore)


def test_a_key_and_an_address_lying_in_the_environment_are_no_consent(endpoint, monkeypatch):
    monkeypatch.delenv("FACTLEDGER_MODEL")
    with pytest.raises(ModelError, match="no real model in tests"):
        Model().choose("test", QUESTION, ["yes", "no"])
    assert not endpoint.requests


def test_the_local_server_gets_no_ambient_secret_and_no_proxy_sees_its_text(endpoint, monkeypatch):
    monkeypatch.delenv("FACTLEDGER_MODEL")
    monkeypatch.setattr(config, "running_server", lambda *_: process.Server("", endpoint.url, "own-key"))
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: ambient\nauthorization: ambient")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    # The scripted server stands in for the proxy too: a proxied request would name the whole address.
    monkeypatch.setenv("http_proxy", endpoint.url.removesuffix("/v1"))
    transport._client.cache_clear()

    endpoint.script("yes")
    Model().choose("test", QUESTION, ["yes", "no"])
    (request,) = endpoint.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["authorization"] == "Bearer own-key"
    assert "ambient" not in str(request.headers)
    assert "<|im_end|>" not in request.text
