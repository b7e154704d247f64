"""Packs SmolLM3's published weights into a GGUF file, for hubs that do not serve the ready build."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes
import numpy as np
from gguf import GGMLQuantizationType as Precision
from safetensors import safe_open

INDEX = "model.safetensors.index.json"
SMALL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", INDEX)
_ROWS_AT_ONCE = 4096


def shards(source: Path) -> dict[str, str]:
    """The file that holds each tensor."""
    return dict(_json(source / INDEX)["weight_map"])


def pack(source: Path, target: Path, progress: Callable[[float], None]) -> None:
    """Holds one tensor in memory at a time."""
    config = _json(source / "config.json")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    tensors = {key: source / shard for key, shard in shards(source).items()}

    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[gguf.MODEL_ARCH.SMOLLM3])
    _describe_network(writer, config)
    _describe_tokenizer(writer, source, config["vocab_size"])
    for key, shard in tensors.items():
        with safe_open(shard, "np") as file:
            shape = file.get_slice(key).get_shape()
        precision = _precision(key)
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, precision)))
        name = names.get_name(key, try_suffixes=[".weight"]) or key
        writer.add_tensor_info(name, shape, np.dtype(np.float32), size, precision)

    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, (key, shard) in enumerate(tensors.items()):
            progress(done / len(tensors))
            with safe_open(shard, "np") as file:
                weights = file.get_tensor(key).view(ml_dtypes.bfloat16)
            if key.endswith(("q_proj.weight", "k_proj.weight")):
                weights = weights[_rotary_order(len(weights), config["hidden_size"] // config["num_attention_heads"])]
            writer.write_tensor_data(_quantized(weights, _precision(key)))
    finally:
        writer.close()


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for add, key in (
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ):
        add(config[key])


def _describe_tokenizer(writer: gguf.GGUFWriter, source: Path, size: int) -> None:
    tokenizer = _json(source / "tokenizer.json")
    texts, kinds = [""] * size, [gguf.TokenType.NORMAL] * size
    for text, number in tokenizer["model"]["vocab"].items():
        texts[number] = text
    for token in tokenizer["added_tokens"]:
        texts[token["id"]] = token["content"]
        kinds[token["id"]] = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    # llama.cpp's names for byte-level BPE, and for Llama 3's splitting with no opening token.
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def _precision(key: str) -> Precision:
    if "norm" in key:
        return Precision.F32
    # Keys and values are under 3% of the weights, so eight bits cost little there.
    return Precision.Q8_0 if any(part in key for part in ("embed", "k_proj", "v_proj")) else Precision.Q4_0


def _rotary_order(rows: int, head_size: int) -> list[int]:
    """The publisher rotates row i of a head with row i + half. llama.cpp wants each such pair side by side."""
    half = head_size // 2
    return [head + row + side for head in range(0, rows, head_size) for row in range(half) for side in (0, half)]


def _quantized(weights: np.ndarray, precision: Precision) -> np.ndarray:
    blocks = (weights[row : row + _ROWS_AT_ONCE] for row in range(0, len(weights), _ROWS_AT_ONCE))
    return np.concatenate([gguf.quantize(block.astype(np.float32), precision) for block in blocks])
