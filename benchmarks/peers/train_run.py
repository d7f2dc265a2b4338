"""Does in PyTorch what ./dev train does, from the same weights and batches.

usage: train_run.py PROGRAM DICTIONARY FOLDER [--steps N] [--seed N] [--stop-after N] [--threads N]

PROGRAM makes the first weights, and finds the error rates of PyTorch's last ones, which replace any in FOLDER.
"""

import argparse
import subprocess
import sys
import time
from itertools import islice

import torch
from train_twin import Twin, padded, random_batches, training_examples


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("program", "dictionary", "folder", "--steps", "--seed"):
        parser.add_argument(name)
    parser.add_argument("--stop-after", type=int, default=sys.maxsize)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    program = [options.program, "--dictionary", options.dictionary, "--out", options.folder]
    given = [f"--{name}={value}" for name in ("steps", "seed") if (value := getattr(options, name))]
    start = subprocess.run([*program, *given, "--overwrite", "--stop-after=0"], capture_output=True, text=True)
    if start.returncode != 0:
        sys.exit(start.stderr)

    checkpoint = f"{options.folder}/checkpoint.safetensors"
    twin = Twin(checkpoint)
    steps, size = int(twin.settings["steps"]), int(twin.settings["batch_size"])
    batches = random_batches(training_examples(options.dictionary, twin.settings), twin.settings)
    began, shown = time.perf_counter(), 0
    for step, batch in enumerate(islice(batches, min(steps, options.stop_after)), 1):
        twin.learn(padded(batch))
        if step % 250 == 0 or step in (steps, options.stop_after):
            loss, speed = sum(twin.losses[shown:]) / (step - shown), step * size / (time.perf_counter() - began)
            print(f"PyTorch: step {step} of {steps}: loss {loss:.4f}, {speed:.0f} words a second", file=sys.stderr)
            shown = step
    twin.save(checkpoint)
    if len(twin.losses) == steps:
        sys.exit(subprocess.run([*program, "--evaluate"]).returncode)


if __name__ == "__main__":
    main()
