"""Writes a Llama, Mistral or Qwen2 folder as GGUF files that llama.cpp runs.

usage: make_gguf.py FOLDER OUT [KIND...]

OUT/f16.gguf is written with the package gguf. Each KIND, such as q8_0 or q4_k_m, is made from it by llama-quantize,
which is $LLAMA_QUANTIZE or on the PATH. Files that exist are kept.
"""

import json
import math
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (It teaches NumPy bfloat16.)
import numpy as np
from safetensors.numpy import load_file

Json = dict[str, Any]


def read_json(path: Path) -> Json:
    result: Json = json.loads(path.read_text())
    return result


def rope_of(config: Json) -> Json:
    rope = {"rope_theta": config.get("rope_theta", 1e4), **(config.get("rope_scaling") or {})}
    return {"rope_type": rope.get("type", "default"), **rope, **config.get("rope_parameters", {})}


def llama3_divisors(rope: Json, depth: int) -> np.ndarray:
    """What each frequency is divided by: 1 for the fast ones, the whole factor for the slow ones."""
    turns = (
        rope["original_max_position_embeddings"]
        / (2 * math.pi)
        / rope["rope_theta"] ** (np.arange(0, depth, 2) / depth)
    )
    kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
    return (1 / (kept + (1 - kept) / rope["factor"])).astype(np.float32)


def add_sizes(writer: gguf.GGUFWriter, config: Json, depth: int) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(depth)
    writer.add_value_length(depth)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "mistral" and config.get("sliding_window"):
        writer.add_sliding_window(config["sliding_window"])
    rope = rope_of(config)
    writer.add_rope_dimension_count(depth)
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] in ("linear", "yarn"):
        writer.add_rope_scaling_type(gguf.RopeScalingType(rope["rope_type"]))
        writer.add_rope_scaling_factor(rope["factor"])
    if rope["rope_type"] == "yarn":
        writer.add_rope_scaling_orig_ctx_len(rope["original_max_position_embeddings"])
    if rope["rope_type"] == "llama3":
        writer.add_tensor("rope_freqs.weight", llama3_divisors(rope, depth))


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: Json) -> None:
    tokenizer, settings = read_json(folder / "tokenizer.json"), read_json(folder / "tokenizer_config.json")
    tokens = [(f"[PAD{i}]", gguf.TokenType.UNUSED) for i in range(config["vocab_size"])]
    for text, i in tokenizer["model"]["vocab"].items():
        tokens[i] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = (
            added["content"],
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED,
        )
    texts = [text for text, _ in tokens]
    writer.add_tokenizer_model("gpt2")
    # llama.cpp knows the ways to split a text by name.
    splitter = json.dumps(tokenizer["pre_tokenizer"])
    names = {"Digits": "smollm", "{1,3}": "llama-bpe", "Split": "qwen2", "ByteLevel": "gpt-2"}
    writer.add_tokenizer_pre(next(name for mark, name in names.items() if mark in splitter))
    writer.add_token_list(texts)
    writer.add_token_types([kind for _, kind in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    if settings.get("bos_token"):
        writer.add_bos_token_id(texts.index(settings["bos_token"]))
    writer.add_eos_token_id(texts.index(settings["eos_token"]))
    writer.add_add_bos_token(settings.get("add_bos_token", False))
    writer.add_chat_template(settings.get("chat_template") or (folder / "chat_template.jinja").read_text())


def interleaved(rows: np.ndarray, depth: int) -> np.ndarray:
    """transformers turns entry i of a head together with entry i + depth / 2, and llama.cpp with its neighbour."""
    return rows.reshape(-1, 2, depth // 2, *rows.shape[1:]).swapaxes(1, 2).reshape(rows.shape)


def write_f16(folder: Path, path: Path) -> None:
    config = read_json(folder / "config.json")
    depth = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    architecture = gguf.MODEL_ARCH.QWEN2 if config["model_type"] == "qwen2" else gguf.MODEL_ARCH.LLAMA
    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_name(folder.name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    add_sizes(writer, config, depth)
    add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for shard in sorted(folder.glob("*.safetensors")):
        for name, array in load_file(shard).items():
            if architecture == gguf.MODEL_ARCH.LLAMA and (".q_proj." in name or ".k_proj." in name):
                array = interleaved(array, depth)
            stored = array.astype(np.float32).astype(np.float16 if array.ndim == 2 else np.float32)
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def make(folder: Path, out: Path, kinds: list[str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    part = out / f"{os.getpid()}.part"
    for kind in ("f16", *kinds):
        if (out / f"{kind}.gguf").exists():
            continue
        if kind == "f16":
            write_f16(folder, part)
        else:
            command = [os.environ.get("LLAMA_QUANTIZE", "llama-quantize"), str(out / "f16.gguf"), str(part), kind]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode:
                sys.exit(done.stderr)
        part.rename(out / f"{kind}.gguf")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    make(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
