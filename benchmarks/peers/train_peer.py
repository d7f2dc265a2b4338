"""PyTorch's side of ../train.cpp.

usage: train_peer.py DICTIONARY CHECKPOINT                  answers requests, as serve.py does
       train_peer.py DICTIONARY CHECKPOINT ORDER THREADS    prints the resident bytes before training, and at its peak
"""

import ctypes
import os
import re
import sys
import time
from itertools import islice
from pathlib import Path

import torch
from train_twin import Example, Padded, Twin, padded, random_batches, training_examples

TIMED_BATCHES, MEMORY_BATCHES = 4, 16


def batches_in(order: str, count: int, examples: list[Example], settings: dict[str, str]) -> list[Padded]:
    if order == "padded":
        return [padded(batch) for batch in islice(random_batches(examples, settings), count)]
    by_length = sorted(examples, key=lambda example: (len(example[0]), len(example[1])))
    starts = [(2 * i + 1) * len(examples) // (2 * count) for i in range(count)]
    return [padded(by_length[start : start + int(settings["batch_size"])]) for start in starts]


def resident(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def print_memory(dictionary: str, checkpoint: str, order: str, threads: str) -> None:
    torch.set_num_threads(int(threads))
    twin = Twin(checkpoint)
    examples = training_examples(dictionary, twin.settings)
    batches = batches_in(order, MEMORY_BATCHES, examples, twin.settings)
    twin.learn(padded(examples[:1]))
    ctypes.CDLL(None).malloc_trim(0)
    before = resident("VmRSS")
    for batch in batches:
        twin.learn(batch)
    print(before, resident("VmHWM"))


def serve(dictionary: str, checkpoint: str) -> None:
    settings = Twin(checkpoint).settings
    examples = training_examples(dictionary, settings)
    ways = {"PyTorch": False} | ({"torch.compile": True} if os.environ.get("AXIAL_TORCH_COMPILE") else {})
    twins: list[Twin] = []
    batches: list[Padded] = []
    for request in sys.stdin:
        command, number, *words = request.rstrip("\n").split("\t")
        if command == "prepare":
            torch.set_num_threads(int(number))
            twins = [Twin(checkpoint, compiled) for compiled in ways.values()]
            batches = batches_in(words[0], TIMED_BATCHES, examples, settings)
            print(*ways, sep="\t", flush=True)
            continue
        twin, start = twins[int(number)], time.perf_counter()
        for batch in batches * (int(words[0]) if command == "time" else 1):
            twin.learn(batch)
        print(*([time.perf_counter() - start] if command == "time" else twin.losses), flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        serve(*sys.argv[1:])
    else:
        print_memory(*sys.argv[1:])
