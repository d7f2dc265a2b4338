"""Writes small models with random weights, as transformers saves them. It needs no package.

usage: tiny_models.py FOLDER
"""

import json
import math
import random
import struct
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CHATML = (
    "{% if messages[0].role != 'system' %}{{ '<|im_start|>system\\nIt\\'s a test.<|im_end|>\\n' }}{% endif %}"
    "{% for m in messages %}{{ '<|im_start|>' + m.role + '\\n' + m.content + '<|im_end|>\\n' }}{% endfor %}"
    "{{ '<|im_start|>assistant\\n' }}"
)
BARE_CHATML = "{{ bos_token }}" + CHATML.split("{% endif %}")[1]
TURN = "{{ '<|start_header_id|>' + m.role + '<|end_header_id|>\n\n' + m.content | trim + '<|eot_id|>' }}"
LLAMA3_END = "{% endfor %}{{ '<|start_header_id|>assistant<|end_header_id|>\n\n' }}"
LLAMA3 = "{{ bos_token }}{% for m in messages %}" + TURN + LLAMA3_END
LLAMA31 = (
    "{{ bos_token + '<|start_header_id|>system<|end_header_id|>\\n\\n' }}"
    '{{ "Cutting Knowledge Date: May 2021\\n" + "Today Date: 26 Jul 2024\\n\\n" }}'
    "{{ messages[0].content | trim if messages[0].role == 'system' }}<|eot_id|>"
    "{% for m in messages if m.role != 'system' %}" + TURN + LLAMA3_END
)
NEMO = (
    "{{ bos_token }}{% set system_message = messages[0].content %}{% for m in messages if m.role != 'system' %}"
    "{% if m.role == 'assistant' %}{{ m.content + eos_token }}{% elif loop.last and messages[0].role == 'system' %}"
    '{{ "[INST]" + system_message + "\\n\\n" + m.content + "[/INST]" }}'
    '{% else %}{{ "[INST]" + m.content + "[/INST]" }}{% endif %}{% endfor %}'
)

SPECIAL = "<s> </s> <|im_start|> <|im_end|> <|start_header_id|> <|end_header_id|> <|eot_id|> [INST] [/INST]"
MERGES = ["Ġ t", "h e", "Ġt he", "i n", "Ġ a", "e r", "Ċ Ċ"]

BASE: Json = {
    "model_type": "llama",
    "vocab_size": 1024,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 1024,
    "rms_norm_eps": 0.01,
    "tie_word_embeddings": False,
}
YARN = {"factor": 4.0, "original_max_position_embeddings": 256}
QWEN2_WINDOW = {"model_type": "qwen2", "use_sliding_window": True, "sliding_window": 5}

# What differs from BASE. The keys template, dtype and generation go into other files than config.json.
VARIANTS: dict[str, Json] = {
    "llama": {"tie_word_embeddings": True, "rope_theta": 500, "rope_scaling": None},
    "llama_with_biases": {
        "attention_bias": True,
        "mlp_bias": True,
        "head_dim": 24,
        "num_key_value_heads": 4,
        "rope_scaling": {"type": "linear", "factor": 3.0},
        "template": LLAMA3,
        "dtype": "F32",
    },
    "llama3": {
        "rope_parameters": {
            "rope_type": "llama3",
            "rope_theta": 2000.0,
            "factor": 8.0,
            "low_freq_factor": 1.0,
            "high_freq_factor": 4.0,
            "original_max_position_embeddings": 64,
        },
        "template": LLAMA31,
    },
    "mistral": {"model_type": "mistral", "sliding_window": 7, "num_key_value_heads": 1, "template": NEMO},
    "mistral_without_window": {"model_type": "mistral", "sliding_window": None, "template": BARE_CHATML},
    "qwen2": {"model_type": "qwen2", "sliding_window": 5, "rope_scaling": {"type": "yarn", **YARN}, "dtype": "F16"},
    "qwen2_upper_window": {**QWEN2_WINDOW, "max_window_layers": 1, "generation": {"repetition_penalty": 1.5}},
    "qwen2_listed_window": {
        **QWEN2_WINDOW,
        "layer_types": ["sliding_attention", "full_attention"],
        "rope_parameters": {
            "rope_type": "yarn",
            "rope_theta": 300.0,
            "beta_fast": 8,
            "beta_slow": 2,
            "mscale": 3.0,
            "mscale_all_dim": 0.5,
            "truncate": False,
            **YARN,
        },
    },
}
# GGUF files have no keys for the settings of the others.
AS_GGUF = ["llama", "llama_with_biases", "llama3", "mistral", "qwen2"]


def tokenizer() -> Json:
    """Byte-level BPE, in which each byte has a printable character."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    tokens = [chr(code) for code in [*printable, *range(256, 512 - len(printable))]]
    # No text gives the numbered words, but they make most of a random answer legible.
    tokens += [pair.replace(" ", "") for pair in MERGES] + [f"Ġw{i}" for i in range(740)]
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    bytewise = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    return {
        "version": "1.0",
        "added_tokens": [{"id": i, "content": text, **flags} for i, text in enumerate(SPECIAL.split(), len(tokens))],
        "pre_tokenizer": bytewise,
        "decoder": bytewise,
        "model": {"type": "BPE", "vocab": {text: i for i, text in enumerate(tokens)}, "merges": MERGES},
    }


def shapes_of(config: Json) -> dict[str, list[int]]:
    hidden, inner, words = config["hidden_size"], config["intermediate_size"], config["vocab_size"]
    depth = config.get("head_dim", hidden // config["num_attention_heads"])
    queries, keys = depth * config["num_attention_heads"], depth * config["num_key_value_heads"]
    products = {"q": [queries, hidden], "k": [keys, hidden], "v": [keys, hidden], "o": [hidden, queries]}
    products |= {"gate": [inner, hidden], "up": [inner, hidden], "down": [hidden, inner]}
    shapes = {"model.embed_tokens.weight": [words, hidden], "model.norm.weight": [hidden]}
    if not config["tie_word_embeddings"]:
        shapes["lm_head.weight"] = [words, hidden]
    for i in range(config["num_hidden_layers"]):
        for norm in ("input", "post_attention"):
            shapes[f"model.layers.{i}.{norm}_layernorm.weight"] = [hidden]
        for name, shape in products.items():
            part, key = ("self_attn", "attention_bias") if len(name) == 1 else ("mlp", "mlp_bias")
            shapes[f"model.layers.{i}.{part}.{name}_proj.weight"] = shape
            if config.get(key) or (config["model_type"] == "qwen2" and name in ("q", "k", "v")):
                shapes[f"model.layers.{i}.{part}.{name}_proj.bias"] = shape[:1]
    return shapes


def random_elements(name: str, shape: list[int], dtype: str) -> bytearray:
    """Each is one of 256 values with 8 bits, so all float types hold it exactly."""
    step = 2.0 ** (-6 - shape[-1].bit_length() // 2)
    values = [0.5 + byte // 2 / 128 if "norm" in name else (byte - 128) * step for byte in range(256)]
    codes = [struct.pack("<e" if dtype == "F16" else "<f", x)[2 if dtype == "BF16" else 0 :] for x in values]
    source = random.Random(name)
    picks = b"".join(source.randbytes(shape[-1]) for _ in range(math.prod(shape[:-1])))
    width = len(codes[0])
    elements = bytearray(len(picks) * width)
    for place in range(width):
        elements[place::width] = picks.translate(bytes(code[place] for code in codes))
    return elements


def write_weights(path: Path, config: Json, dtype: str) -> None:
    header, data = {}, bytearray()
    for name, shape in shapes_of(config).items():
        start = len(data)
        data += random_elements(name, shape, dtype)
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def write_model(folder: Path, changes: Json) -> Path:
    config = {**BASE, **changes}
    template, dtype, generation = (
        config.pop("template", CHATML),
        config.pop("dtype", "BF16"),
        config.pop("generation", {}),
    )
    words = tokenizer()
    ends = [token["id"] for token in words["added_tokens"] if token["content"] == "</s>"]
    ends += [token["id"] for token in words["added_tokens"][3:7:3] if token["content"] in template]
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": "<s>", "eos_token": "</s>"}
    folder.mkdir(parents=True, exist_ok=True)
    # transformers 5 gives the template a file of its own.
    if "rope_parameters" in config:
        (folder / "chat_template.jinja").write_text(template)
    else:
        settings["chat_template"] = template
    files = {"config": config, "tokenizer": words, "tokenizer_config": settings}
    for name, value in {**files, "generation_config": {"eos_token_id": ends, **generation}}.items():
        (folder / f"{name}.json").write_text(json.dumps(value))
    write_weights(folder / "model.safetensors", config, dtype)
    return folder


if __name__ == "__main__":
    for variant, settings in VARIANTS.items():
        write_model(Path(sys.argv[1]) / variant, settings)
