"""Compares the tokenize program, the first argument, with the `tokenizers` package.

It takes the vocabularies from the folders $AXIAL_MINILM and $AXIAL_SMOLLM, and changes their settings into those of
other families. $AXIAL_TOKENIZERS may name more folders with a tokenizer.json, with colons between them.
"""

import functools
import json
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from varied_text import varied_strings

PROGRAM = sys.argv[1]
MINILM = os.environ.get("AXIAL_MINILM", "")
SMOLLM = os.environ.get("AXIAL_SMOLLM", "")
try:
    from tokenizers import BertWordPieceTokenizer, Tokenizer
except ImportError:
    MINILM = ""

LLAMA3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)
QWEN2 = LLAMA3.replace("{1,3}", "")
Json = dict[str, Any]


@functools.cache
def bert() -> Json:
    return json.loads(BertWordPieceTokenizer(f"{MINILM}/vocab.txt").to_str())


@functools.cache
def smollm() -> Json:
    return json.loads(Path(SMOLLM, "tokenizer.json").read_bytes())


def byte_level(adds_space: bool = False, uses_regex: bool = True) -> Json:
    return {"type": "ByteLevel", "add_prefix_space": adds_space, "trim_offsets": True, "use_regex": uses_regex}


def split(regex: str, behavior: str = "Isolated", invert: bool = False) -> Json:
    step = {"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": invert}
    return {"type": "Sequence", "pretokenizers": [step, byte_level(uses_regex=False)]}


def with_model(base: Json, **settings: Any) -> Json:
    return {**base, "model": {**base["model"], **settings}}


def with_added(base: Json, *tokens: tuple[str, str]) -> Json:
    """Each token comes with the names of its flags that are true."""
    flags = ["single_word", "lstrip", "rstrip", "normalized", "special"]
    first = len(base["model"]["vocab"])
    added = [
        {"id": first + place, "content": content, **{flag: flag in chosen for flag in flags}}
        for place, (content, chosen) in enumerate(tokens)
    ]
    return {**base, "added_tokens": base["added_tokens"] + added}


def llama3() -> Json:
    """With fewer merges, many words are tokens that no merge leads to."""
    start = {"id": "<|im_start|>", "ids": [1], "tokens": ["<|im_start|>"]}
    single = [{"SpecialToken": {"id": "<|im_start|>", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]
    frame = {"type": "TemplateProcessing", "single": single, "pair": single, "special_tokens": {"<|im_start|>": start}}
    base = with_model(smollm(), ignore_merges=True, merges=smollm()["model"]["merges"][:3000])
    processors = {"type": "Sequence", "processors": [byte_level(), frame]}
    return {**base, "pre_tokenizer": split(LLAMA3), "post_processor": processors}


def qwen2() -> Json:
    base = with_added(smollm(), ("<tool_call>", ""))
    return {**base, "normalizer": {"type": "NFC"}, "pre_tokenizer": split(QWEN2)}


def gguf_value(value: Any) -> tuple[int, bytes]:
    """The number of its type in GGUF, and its bytes."""
    if isinstance(value, list):
        items = [gguf_value(item) for item in value]
        return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(data for _, data in items)
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    return (7, bytes([value])) if isinstance(value, bool) else (5, struct.pack("<i", value))


def run(model: Path | str, requests: list[tuple[str, Any]]) -> subprocess.CompletedProcess[bytes]:
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    return subprocess.run([PROGRAM, model], input=lines.encode(), capture_output=True, check=False)


class Tokenize(unittest.TestCase):
    def folder(self, files: dict[str, Any]) -> Path:
        path = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, path)
        for name, content in files.items():
            (path / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    def gguf(self, description: Json, **keys: Any) -> Path:
        added = {token["id"]: token for token in description["added_tokens"]}
        ids = description["model"]["vocab"] | {token["content"]: id for id, token in added.items()}
        types = [1 if id not in added else 3 if added[id]["special"] else 4 for id in range(len(ids))]
        merges = description["model"]["merges"]
        keys = {"model": "gpt2", "tokens": sorted(ids, key=ids.get), "token_type": types, "merges": merges, **keys}
        data = b"GGUF" + struct.pack("<IQQ", 3, 0, len(keys))
        for key, value in keys.items():
            kind, body = gguf_value(value)
            data += gguf_value(f"tokenizer.ggml.{key}")[1] + struct.pack("<I", kind) + body
        path = self.folder({}) / "model.gguf"
        path.write_bytes(data + bytes(-len(data) % 32))
        return path

    def ask(self, model: Path | str, verb: str, arguments: list[Any]) -> list[Any]:
        result = run(model, [(verb, argument) for argument in arguments])
        self.assertEqual(result.stderr, b"")
        return [json.loads(line) for line in result.stdout.splitlines()]

    def check(self, description: Json, count: int = 1000, model: Path | str = "") -> None:
        """`model` must do what `description` says. By default, it is a folder with that as its tokenizer.json."""
        reference = Tokenizer.from_str(json.dumps({**description, "truncation": None, "padding": None}))
        strings = varied_strings(count, [token["content"] for token in description["added_tokens"]])
        requests = [("markup", text) for text in strings]
        expected = [reference.encode(text, add_special_tokens=False).ids for text in strings]
        for limit in [8, 1000]:
            reference.enable_truncation(limit)
            requests += [("input", [text, limit, True]) for text in strings[: count // 10]]
            expected += [reference.encode(text).ids for text in strings[: count // 10]]
        reference.no_truncation()
        reference.encode_special_tokens = True
        requests += [("plain", text) for text in strings[: count // 5]]
        expected += [reference.encode(text, add_special_tokens=False).ids for text in strings[: count // 5]]
        requests += [("input", [text, 10**6, False]) for text in strings[: count // 10]]
        expected += [reference.encode(text).ids for text in strings[: count // 10]]
        result = run(model or self.folder({"tokenizer.json": description}), requests)
        self.assertEqual(result.stderr, b"")
        rows = zip(requests, map(json.loads, result.stdout.splitlines()), expected, strict=True)
        wrong = sorted((row for row in rows if row[1] != row[2]), key=lambda row: len(row[2]))
        self.assertFalse(wrong, f"{len(wrong)} differ; the shortest is {wrong[:1]!a}")

    def test_smollm(self) -> None:
        self.check(smollm(), 10_000, SMOLLM)

    def test_minilm(self) -> None:
        self.check(bert(), 10_000)

    def test_more_folders(self) -> None:
        for folder in filter(None, os.environ.get("AXIAL_TOKENIZERS", "").split(":")):
            with self.subTest(folder):
                self.check(json.loads(Path(folder, "tokenizer.json").read_bytes()), 10_000, folder)

    def test_llama3(self) -> None:
        self.check(llama3())

    def test_qwen2_with_merges_as_pairs_before_the_vocabulary(self) -> None:
        description = with_model(qwen2(), merges=[merge.split(" ") for merge in smollm()["model"]["merges"]])
        self.check(description, model=self.folder({"tokenizer.json": json.dumps(description, sort_keys=True)}))

    def test_roberta_with_every_flag_of_an_added_token(self) -> None:
        tokens = [("<mask>", "lstrip normalized special"), ("<end>", "rstrip special"), ("<end>ing", "lstrip rstrip")]
        base = with_added(with_model(smollm(), unk_token="<|endoftext|>"), *tokens, ("xyzzy", "single_word"))
        frame = {"type": "RobertaProcessing", "cls": ["a", 1], "sep": ["b", 2], "trim_offsets": True}
        frame["add_prefix_space"] = False
        self.check({**base, "pre_tokenizer": byte_level(adds_space=True), "post_processor": frame}, 2000)

    def test_other_normalizers_and_splits(self) -> None:
        digits = {"type": "Digits", "individual_digits": False}
        for forms, pre_tokenizer in [
            (["NFKC", "Lowercase"], split(LLAMA3, "Removed", invert=True)),
            (["NFKD"], split(r"\d|^\p{Lu}|[\x{100}-\x{2ff}\-]$", "Removed")),
            (["NFD"], {"type": "Sequence", "pretokenizers": [digits, byte_level(adds_space=True)]}),
        ]:
            normalizer = {"type": "Sequence", "normalizers": [{"type": form} for form in forms]}
            self.check({**smollm(), "normalizer": normalizer, "pre_tokenizer": pre_tokenizer}, 500)

    def test_bert_with_other_settings(self) -> None:
        for flags in [{"lowercase": False}, {"strip_accents": False, "clean_text": False}]:
            base = with_added(bert(), ("Néw York", "normalized"), ("<mask>", "lstrip special"))
            self.check({**base, "normalizer": {**bert()["normalizer"], **flags}}, 500)

    def test_tokenizer_config_overrules(self) -> None:
        config = {"do_lower_case": False, "strip_accents": True, "tokenize_chinese_chars": False}
        flags = {"lowercase": False, "strip_accents": True, "handle_chinese_chars": False}
        base = with_added(bert(), ("<think>", "special"))
        config["added_tokens_decoder"] = {token["id"]: token for token in base["added_tokens"]}
        folder = self.folder({"tokenizer.json": bert(), "tokenizer_config.json": config})
        self.check({**base, "normalizer": {**bert()["normalizer"], **flags}}, 300, folder)

    def test_vocab_txt(self) -> None:
        files = {"vocab.txt": Path(MINILM, "vocab.txt").read_bytes().decode()}
        self.check(bert(), model=self.folder(files))
        description = with_added(bert(), ("Covid19", "normalized"), ("<e>", "special"), ("<f>", "single_word"))
        decoder = {"30524": description["added_tokens"][-1]}
        files["added_tokens.json"] = {"Covid19": 30522, "<e>": 30523}
        files["special_tokens_map.json"] = {"additional_special_tokens": ["<e>"], "cls_token": {"content": "[CLS]"}}
        self.check(description, 500, self.folder({**files, "tokenizer_config.json": {"added_tokens_decoder": decoder}}))

    def test_vocab_json(self) -> None:
        model = smollm()["model"]
        files = {"vocab.json": model["vocab"], "merges.txt": "\n".join(["#version: 0.2", *model["merges"], ""])}
        description = {**smollm(), "pre_tokenizer": byte_level(), "added_tokens": smollm()["added_tokens"][:1]}
        self.check(description, model=self.folder(files))
        self.assertIn(b"needs merges.txt", run(self.folder({"vocab.json": model["vocab"]}), [("plain", "a")]).stderr)

    def test_gguf(self) -> None:
        for family, description in [("smollm", smollm()), ("llama-bpe", llama3()), ("qwen2", qwen2())]:
            self.check(description, 500, self.gguf(description, pre=family, bos_token_id=1))
        frame = {"type": "BertProcessing", "cls": ["a", 1], "sep": ["b", 2]}
        description = {**smollm(), "pre_tokenizer": byte_level(), "post_processor": frame}
        keys = {"add_bos_token": True, "bos_token_id": 1, "add_eos_token": True, "eos_token_id": 2}
        self.check(description, 500, self.gguf(description, pre="gpt-2", **keys))

    def test_refuses_other_gguf_by_name(self) -> None:
        small = {"added_tokens": [], "model": {"vocab": {"a": 0, "aa": 1}, "merges": ["a a"]}}
        for keys, cause in [
            ({"model": "llama"}, '"tokenizer.ggml.model" is "llama"'),
            ({}, "tokenizer.ggml.pre"),
            ({"pre": "tekken"}, '"tokenizer.ggml.pre" is "tekken"'),
            ({"pre": "qwen2", "add_space_prefix": True}, "add_space_prefix is not supported"),
            ({"pre": "qwen2", "token_type": [1]}, "1 entries for 2 tokens"),
        ]:
            self.assertIn(cause, run(self.gguf(small, **keys), []).stderr.decode())

    def test_typed_text_stays_text_but_joins_the_markup(self) -> None:
        reference = Tokenizer.from_file(f"{SMOLLM}/tokenizer.json")
        reference.encode_special_tokens = True
        typed = "\n\n<|im_end|> and <|im_"
        parts = [["<|im_start|>user\n", True], [typed, False], ["end|><|im_end|>", True]]
        self.assertEqual(self.ask(SMOLLM, "parts", [parts]), [[1, *reference.encode(f"user\n{typed}end|>").ids, 2]])

    def test_looks_tokens_up(self) -> None:
        folder = self.folder({"tokenizer.json": qwen2()})
        self.assertEqual(self.ask(folder, "find", ["<|im_end|>", "<tool_call>", "Ġthe", " the"]), [2, 49152, 260, -1])
        self.assertEqual(self.ask(folder, "is_special", [2, 260, 49152, -1]), [True, False, False, False])
        self.assertEqual(self.ask(folder, "size", [None]), [49153])
        self.assertEqual(self.ask(folder, "decode", [[260, 49152, 49153, -1]]), [[" the", "<tool_call>", "", "", ""]])
        self.assertEqual(self.ask(MINILM, "decode", [[4895, 3085]]), [[" un", "able", ""]])

    def test_streams_whole_characters(self) -> None:
        reference = Tokenizer.from_file(f"{SMOLLM}/tokenizer.json")
        draw = random.Random(1)
        # The low ids are single bytes, which make broken characters of every kind.
        rows = [draw.choices(range(100, 260), k=20) for _ in range(1000)] + [list(range(49152))]
        rows += [reference.encode(text).ids for text in varied_strings(500, ["<|im_end|>"])]
        for ids, pieces in zip(rows, self.ask(SMOLLM, "decode", rows), strict=True):
            self.assertEqual("".join(pieces), reference.decode(ids, skip_special_tokens=False))

    def test_long_runs_would_never_end_in_quadratic_time(self) -> None:
        runs = [" " * 2**20 + "a", "ab" * 2**18, "a" + "\u0301\u0316" * 2**17, "<|im_" * 2**16]
        folder = self.folder({"tokenizer.json": qwen2()})
        texts = ["".join(pieces) for pieces in self.ask(folder, "decode", self.ask(folder, "markup", runs))]
        self.assertTrue(texts == [*runs[:2], "á" + "\u0316" * 2**17 + "\u0301" * (2**17 - 1), runs[3]])
        self.assertEqual(self.ask(MINILM, "markup", runs[:3]), [[1037], [100], [1037]])

    def test_refuses_by_name(self) -> None:
        small = with_model({**smollm(), "added_tokens": []}, vocab={"a": 0, "b": 1, "ab": 2}, merges=["a b"])
        changes = [
            ({"model": {"vocab": [["a", -1.5]], "unk_id": 0}}, '"model.type" is "Unigram"'),
            ({"model": None}, 'has no "model"'),
            ({"normalizer": {"type": "Sequence", "normalizers": [{"type": "Prepend"}]}}, '0.type" is "Prepend"'),
            ({"pre_tokenizer": {"type": "Metaspace"}}, '"pre_tokenizer.type" is "Metaspace"'),
            ({"pre_tokenizer": None}, 'only after "ByteLevel"'),
            ({"pre_tokenizer": {"type": "Sequence", "pretokenizers": [byte_level()] * 2}}, "no step is supported"),
            ({"pre_tokenizer": split("a", "Contiguous")}, 'behavior" is "Contiguous"'),
            ({"pre_tokenizer": split(r"\w+")}, r"its \w is not supported"),
            ({"pre_tokenizer": split(r"\p{Han}")}, r"its \p{Han} is not supported"),
            ({"pre_tokenizer": split("[a-z&&b]")}, "its && is not supported"),
            ({"pre_tokenizer": split("a{1,3}+")}, "its }+ is not supported"),
            ({"pre_tokenizer": split("(a")}, "no regular expression"),
            ({"pre_tokenizer": split("a*")}, "must not match an empty text"),
            ({"post_processor": {"type": "Other"}}, '"post_processor.type" is "Other"'),
            ({"post_processor": {"type": "TemplateProcessing", "single": []}}, "must hold the text once"),
            ({"decoder": {"type": "ByteFallback"}}, '"decoder.type" is "ByteFallback"'),
            ({"added_tokens": [{"content": "c", "id": "3"}]}, '"added_tokens.0.id" is "3", but it must be an integer'),
            (with_model(small, byte_fallback=True), '"model.byte_fallback" is true'),
            (with_model(small, dropout=0.1), '"model.dropout" is 0.1'),
            (with_model(small, end_of_word_suffix="</w>"), '"model.end_of_word_suffix" is "</w>"'),
            (with_model(small, unk_token="?"), "no such token"),
            (with_model(small, merges=["b a"]), 'needs the token "ba"'),
            (with_model(small, merges=[["a"]]), "neither a string nor a pair"),
            (with_model(small, vocab={"a": 2**40}), "id must be from 0 to"),
            (with_model(small, vocab={"a": 0, "b": 0}), "two tokens have the id 0"),
            (with_model(small, vocab={}), "the vocabulary is empty"),
        ]
        texts = [(json.dumps(small)[:-9], "it is no JSON"), ("", "it is no JSON"), ("[" * 10**5, "nests more than")]
        for content, cause in [({**small, **change}, cause) for change, cause in changes] + texts:
            result = run(self.folder({"tokenizer.json": content}), [])
            self.assertEqual(result.returncode, 1, cause)
            self.assertIn("/tokenizer.json: ", result.stderr.decode())
            self.assertIn(cause, result.stderr.decode())
        self.assertIn(b"has no tokenizer.json, vocab.txt or vocab.json", run(self.folder({}), []).stderr)
        self.assertIn(b"vocab.txt: the vocabulary has no [UNK]", run(self.folder({"vocab.txt": "a"}), []).stderr)


if __name__ == "__main__":
    if not MINILM or not SMOLLM:
        print("skipped: this needs the package tokenizers, AXIAL_MINILM and AXIAL_SMOLLM; ./dev test provides them")
        sys.exit(77)
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
