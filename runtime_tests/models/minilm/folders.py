"""Model folders of other kinds, made from the published weights: two layers, 24 positions, and two shards."""

import json
import math
from pathlib import Path
from typing import Any

Json = dict[str, Any]
LINES = ["The Café opens at 9.", "", "a long line " * 20]
CONFIG = {
    "model_type": "bert",
    "hidden_size": 384,
    "intermediate_size": 1536,
    "num_attention_heads": 12,
    "num_hidden_layers": 2,
    "max_position_embeddings": 24,
}


def modules(*names: str, encoder: str = "") -> list[Json]:
    paths = [encoder] + [f"{place}_{name}" for place, name in enumerate(names, 1)]
    return [
        {"idx": place, "name": str(place), "path": paths[place], "type": f"sentence_transformers.models.{name}"}
        for place, name in enumerate(["Transformer", *names])
    ]


def pooling(**settings: object) -> Json:
    return {"1_Pooling/config.json": {"word_embedding_dimension": 384, **settings}}


def config(**settings: object) -> Json:
    return {"config.json": {**CONFIG, **settings}}


BASE = {**config(), **pooling(), "modules.json": modules("Pooling", "Normalize"), "tokenizer_config.json": {}}
UNNORMALIZED = {"modules.json": modules("Pooling")}
# The files of each case replace those of BASE.
CASES: dict[str, Json] = {
    "the limit of the position table": {"tokenizer_config.json": {"model_max_length": 10**30}},
    "the tokenizer's limit": {"tokenizer_config.json": {"model_max_length": 12}},
    "the module's limit": {
        "tokenizer_config.json": {"model_max_length": 12},
        "sentence_bert_config.json": {"max_seq_length": 16},
    },
    "no normalisation": UNNORMALIZED,
    "first token": pooling(pooling_mode_cls_token=True, pooling_mode_mean_tokens=False),
    "last token": pooling(pooling_mode="lasttoken"),
    "maximum": pooling(pooling_mode="max"),
    "relu and epsilon": config(hidden_act="relu", layer_norm_eps=0.01),
    "gelu with tanh": {**config(hidden_act="gelu_new"), **UNNORMALIZED},
    "electra with silu": config(model_type="electra", embedding_size=384, hidden_act="silu"),
    "cased": {"tokenizer_config.json": {"do_lower_case": False}},
    "lowered by the module": {
        "tokenizer_config.json": {"do_lower_case": False},
        "sentence_bert_config.json": {"do_lower_case": True},
    },
    "prompt": {"config_sentence_transformers.json": {"prompts": {"query": "query: "}, "default_prompt_name": "query"}},
}


def write_shards(source: Path, folder: Path) -> None:
    """The word table stays whole, since each id must have its row."""
    data = memoryview((source / "model.safetensors").read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(bytes(data[8:start]))
    header["embeddings.position_embeddings.weight"]["shape"][0] = CONFIG["max_position_embeddings"]
    places = {}
    for shard, prefixes in [("a", ("embeddings.",)), ("b", ("encoder.layer.0.", "encoder.layer.1."))]:
        entries, body = {}, bytearray()
        for name, entry in header.items():
            if name.startswith(prefixes) and entry["dtype"] == "F32":
                size = 4 * math.prod(entry["shape"])
                entries[name] = {**entry, "data_offsets": [len(body), len(body) + size]}
                body += data[start + entry["data_offsets"][0] :][:size]
                places[name] = f"{shard}.safetensors"
        text = json.dumps(entries).encode()
        (folder / f"{shard}.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + body)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": places}))


def write_shared(source: Path, folder: Path) -> None:
    """The weights, and a tokenizer.json in the place of vocab.txt."""
    write_shards(source, folder)
    tokens = (source / "vocab.txt").read_bytes().decode().split("\n")[:-1]
    model = {"type": "WordPiece", "unk_token": "[UNK]", "vocab": {token: id for id, token in enumerate(tokens)}}
    tokenizer = {
        "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": True},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 101], "sep": ["[SEP]", 102]},
        "model": {**model, "continuing_subword_prefix": "##", "max_input_chars_per_word": 100},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


def write_case(shared: Path, folder: Path, files: Json) -> None:
    for file in shared.iterdir():
        (folder / file.name).symlink_to(file)
    for name, content in {**BASE, **files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
