"""Prints the resident memory of training beside PyTorch's, and whether it stays flat. Each run is a process of its own.

usage: train_memory.py REGEX BENCH_TRAIN DICTIONARY CHECKPOINT
"""

import re
import subprocess
import sys
from pathlib import Path

PEER = str(Path(__file__).parent / "peers/train_peer.py")
MOST_DRIFT = 1.05


def megabytes(*command: str) -> list[float]:
    return [int(word) / 1e6 for word in subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()]


def main() -> None:
    pattern, program, dictionary, checkpoint = sys.argv[1:]
    head = "\n| Work | Threads | Peak | PyTorch's | Growth | PyTorch's | Target missed |\n"
    head += "| --- | ---: | ---: | ---: | ---: | ---: | --- |\n"
    for order, threads in [(order, threads) for order in ("padded", "sorted") for threads in "12"]:
        name = f"train memory, {order} batches"
        if not re.search(pattern, f"{name}; {threads}", re.IGNORECASE):
            continue
        before, peak = megabytes(program, "memory", dictionary, order, threads)
        their_before, their_peak = megabytes(sys.executable, "-B", PEER, dictionary, checkpoint, order, threads)
        sizes = [peak, their_peak, peak - before, their_peak - their_before]
        missed = "no more than PyTorch" if sizes[0] > sizes[1] or sizes[2] > sizes[3] else ""
        print(f"{head}| {name} | {threads} |", *(f"{size:.0f} MB |" for size in sizes), f"{missed} |", flush=True)
        head = ""
    if re.search(pattern, name := "train memory over 1,000 steps", re.IGNORECASE):
        sizes = megabytes(program, "drift", dictionary)
        missed = "flat" if max(sizes[5:]) > MOST_DRIFT * max(sizes[:5]) else ""
        print("\n| Work | MB after each 100 steps | Target missed |\n| --- | --- | --- |")
        print(f"| {name} |", *(f"{size:.0f}" for size in sizes), f"| {missed} |")


if __name__ == "__main__":
    main()
