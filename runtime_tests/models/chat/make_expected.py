"""Writes expected.json: what transformers gives in float32, for SmolLM2-135M-Instruct and for the tiny models.

usage: make_expected.py SMOLLM2_FOLDER
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import tiny_models
import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

HERE = Path(__file__).parent
TEXT = (HERE / "text.txt").read_text().removesuffix("\n")
PROMPTS = [
    "What is the capital of France?",
    "Write a Python function that reverses a string.",
    "Übersetze ins Englische: Die Straße ist schön.",
    "Hi",
    "What is 1234 + 5678?",
    "List three fruits, one on each line.",
    "Explain photosynthesis to a child of five.",
    "Write a haiku about winter 🌨️❄️",
    "请用中文介绍一下北京。",
    "Привет! Как дела?",
    "Fix the grammar: me and him goes to school yesterday",
    "  Why   are there  so many spaces here?  ",
    'Give me JSON for a person: {"name": "O\'Brien", "age": 42}',
    "What does the regex ^\\d+\\.\\d*$ match?",
    "SELECT * FROM users WHERE id = 7; -- what does this do?",
    "TELL ME A JOKE!!!",
    "Who wrote Pride and Prejudice, and when?",
    "\nCompare:\n\t- tea\n\t- coffee\n",
    "Summarise this in one sentence.\n\n" + TEXT,
    "¿Cuál es el planeta más grande?",
]
SYSTEM = " Answer in a few words. "
QUESTIONS = ["My name is Ada. ", "What is my name?", "Thanks!"]


class Model:
    def __init__(self, folder: Path, most_tokens: int) -> None:
        # AutoTokenizer would rebuild the tokenizer from its class, and not follow tokenizer.json.
        self.tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        self.most_tokens = most_tokens

    def reply(self, messages: list[dict[str, str]]) -> str:
        inputs = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        ids = self.model.generate(**inputs, max_new_tokens=self.most_tokens, do_sample=False)[0]
        return str(self.tokenizer.decode(ids[inputs["input_ids"].shape[1] :], skip_special_tokens=True))

    def results(self, prompts: list[str]) -> dict[str, Any]:
        messages = [{"role": "system", "content": SYSTEM}]
        for question in QUESTIONS:
            messages.append({"role": "user", "content": question})
            messages.append({"role": "assistant", "content": self.reply(messages)})
        ids = self.tokenizer(TEXT, return_tensors="pt")["input_ids"]
        return {
            "most_tokens": self.most_tokens,
            "answers": [self.reply([{"role": "user", "content": prompt}]) for prompt in prompts],
            "conversation": [message["content"] for message in messages[2::2]],
            "perplexity": self.model(ids, labels=ids).loss.exp().item(),
        }


def main() -> None:
    expected: dict[str, Any] = {"prompts": PROMPTS, "system": SYSTEM, "questions": QUESTIONS}
    with torch.inference_mode(), tempfile.TemporaryDirectory() as folder:
        for name, changes in tiny_models.VARIANTS.items():
            expected[name] = Model(tiny_models.write_model(Path(folder) / name, changes), 16).results(PROMPTS[:1])
        expected["SmolLM2"] = Model(Path(sys.argv[1]), 40).results(PROMPTS)
    (HERE / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
