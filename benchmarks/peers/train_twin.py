"""The model, the batches and the step of examples/train, in PyTorch. A checkpoint gives weights and settings."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

Example = tuple[list[int], list[int]]
WORD = 2**64 - 1
IGNORED = -100


def mixed(x: int) -> int:
    x &= WORD
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & WORD
    x = (x ^ x >> 27) * 0x94D049BB133111EB & WORD
    return x ^ x >> 31


def is_held_out(word: str) -> bool:
    value = 0xCBF29CE484222325
    for byte in word.encode():
        value = (value ^ byte) * 0x100000001B3 & WORD
    return mixed(value) % 10 == 0


def training_examples(path: str, settings: dict[str, str]) -> list[Example]:
    """It reads only a dictionary as plain as Debian's: in lower case, and without comments."""
    letters, phonemes = ({s: n for n, s in enumerate(settings[name].split(), 1)} for name in ("letters", "phonemes"))
    entries = [re.sub(r"\(\d+\) ", " ", line).partition(" ") for line in Path(path).read_text().splitlines()]
    return [
        ([letters[letter] for letter in word], [phonemes[phoneme] for phoneme in said.split()])
        for word, _, said in sorted(entries, key=lambda entry: entry[0])
        if not is_held_out(word)
    ]


def random_batches(examples: list[Example], settings: dict[str, str]) -> Iterator[list[Example]]:
    def endless() -> Iterator[Example]:
        for epoch in count():
            order, key = list(examples), mixed(mixed(int(settings["seed"])) + epoch)
            for i in range(1, len(order)):
                j = mixed(key + i) % (i + 1)
                order[i], order[j] = order[j], order[i]
            yield from order

    stream = endless()
    while True:
        yield list(islice(stream, int(settings["batch_size"])))


class Padded(NamedTuple):
    letters: Tensor
    before: Tensor
    targets: Tensor
    # Which letters are no padding. None if all are, as attention is then faster.
    mask: Tensor | None


def padded(batch: list[Example]) -> Padded:
    def rows(lists: list[list[int]], filler: int) -> Tensor:
        longest = max(map(len, lists))
        return torch.tensor([row + [filler] * (longest - len(row)) for row in lists])

    letters = rows([word for word, _ in batch], 0)
    before, targets = rows([[0, *said] for _, said in batch], 0), rows([[*said, 0] for _, said in batch], IGNORED)
    return Padded(letters, before, targets, None if letters.all() else (letters != 0)[:, None, None, :])


class Twin:
    """Projections of one input are one matrix, as in torch.nn.MultiheadAttention, which is faster."""

    def __init__(self, checkpoint: str, compiled: bool = False) -> None:
        with safe_open(checkpoint, "pt") as file:
            names = [name for name in list(file.keys()) if name.startswith("model.")]
            self.weights = {name.removeprefix("model."): file.get_tensor(name).clone() for name in names}
            # Axial's own keys describe the axes of tensors, of which save() has fewer.
            self.settings = {key: value for key, value in file.metadata().items() if not key.startswith("axial")}
        self.parts: dict[str, list[str]] = {}
        for path in sorted(name.removesuffix(".key.weight") for name in self.weights if name.endswith(".key.weight")):
            parts = ["query", "key", "value"] if path.endswith("self") else ["key", "value"]
            self.parts[f"{path}.fused.weight"] = [f"{path}.{part}.weight" for part in parts]
        for name, parts in self.parts.items():
            self.weights[name] = torch.cat([self.weights.pop(part) for part in parts])
        self.parameters = [weight.requires_grad_() for weight in self.weights.values()]
        self.optimizer = torch.optim.AdamW(
            self.parameters,
            betas=(float(self.settings["beta1"]), float(self.settings["beta2"])),
            eps=float(self.settings["epsilon"]),
            weight_decay=float(self.settings["weight_decay"]),
            fused=True,
        )
        self.heads, self.smoothing = int(self.settings["heads"]), float(self.settings["label_smoothing"])
        self.layers = {
            half: [f"{half}.layers.{i}" for i in range(int(self.settings[f"{half}_layers"]))]
            for half in ("encoder", "decoder")
        }
        self.forward: Callable[..., Tensor] = torch.compile(self.loss, dynamic=True) if compiled else self.loss
        self.losses: list[float] = []

    def linear(self, path: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{path}.weight"], self.weights.get(f"{path}.bias"))

    def norm(self, path: str, x: Tensor) -> Tensor:
        gain = self.weights[f"{path}.norm.weight"]
        return functional.layer_norm(x, gain.shape, gain, self.weights[f"{path}.norm.bias"])

    def embed(self, path: str, ids: Tensor) -> Tensor:
        positions = self.weights[f"{path}.embedding.positions"][: ids.shape[1]]
        return functional.embedding(ids, self.weights[f"{path}.embedding.symbols"]) + positions

    def attend(self, path: str, x: Tensor, word: Tensor | None, mask: Tensor | None, causal: bool = False) -> Tensor:
        y = self.norm(path, x)
        if word is None:
            projected = self.linear(f"{path}.fused", y).chunk(3, -1)
        else:
            projected = (self.linear(f"{path}.query", y), *self.linear(f"{path}.fused", word).chunk(2, -1))
        q, k, v = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in projected)
        heads = functional.scaled_dot_product_attention(q, k, v, attn_mask=mask, is_causal=causal)
        return self.linear(f"{path}.output", heads.transpose(1, 2).flatten(2))

    def feed_forward(self, path: str, x: Tensor) -> Tensor:
        return self.linear(f"{path}.contract", functional.gelu(self.linear(f"{path}.expand", self.norm(path, x))))

    def encode(self, letters: Tensor, mask: Tensor | None) -> Tensor:
        x = self.embed("encoder", letters)
        for layer in self.layers["encoder"]:
            x = x + self.attend(f"{layer}.self", x, None, mask)
            x = x + self.feed_forward(f"{layer}.feed_forward", x)
        return self.norm("encoder", x)

    def decode(self, before: Tensor, word: Tensor, mask: Tensor | None) -> Tensor:
        x = self.embed("decoder", before)
        for layer in self.layers["decoder"]:
            # Padding comes last, so the causal mask hides it.
            x = x + self.attend(f"{layer}.self", x, None, None, causal=True)
            x = x + self.attend(f"{layer}.cross", x, word, mask)
            x = x + self.feed_forward(f"{layer}.feed_forward", x)
        return self.linear("decoder.logits", self.norm("decoder", x))

    def loss(self, letters: Tensor, before: Tensor, targets: Tensor, mask: Tensor | None) -> Tensor:
        logits = self.decode(before, self.encode(letters, mask), mask).flatten(0, 1)
        return functional.cross_entropy(logits, targets.flatten(), ignore_index=IGNORED, label_smoothing=self.smoothing)

    def rate(self, step: int) -> float:
        peak, warmup, steps = (float(self.settings[name]) for name in ("peak_rate", "warmup_steps", "steps"))
        if step < warmup:
            return peak * (step + 1) / warmup
        return peak * (1 + math.cos(math.pi * min(1, (step - warmup) / (steps - warmup)))) / 2

    def learn(self, batch: Padded) -> None:
        loss = self.forward(*batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, float(self.settings["largest_norm"]), foreach=True)
        self.optimizer.param_groups[0]["lr"] = self.rate(len(self.losses))
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.losses.append(loss.item())

    def save(self, checkpoint: str) -> None:
        """For --evaluate and --say. It has no optimiser, so it cannot be resumed."""
        tensors = {"losses": torch.tensor(self.losses)}
        for name, weight in self.weights.items():
            parts = self.parts.get(name, [name])
            for part, rows in zip(parts, weight.detach().chunk(len(parts)), strict=True):
                tensors[f"model.{part}"] = rows.clone()
        save_file(tensors, checkpoint, self.settings)
