"""Writes expected.json: PyTorch's losses in two runs of its twin. It needs the packages torch and safetensors.

usage: make_expected.py PROGRAM
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from safetensors.torch import load_file

HERE = Path(__file__).resolve().parent
TWIN = HERE.parents[2] / "benchmarks/peers/train_run.py"
CMUDICT = "/usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict"
# The short one goes through the warmup and most of the cosine.
RUNS = {"short": ["--steps=24", "--seed=7", "--stop-after=20"], "default": ["--stop-after=100"]}


def losses_of(options: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-B", TWIN, sys.argv[1], CMUDICT, folder, *options], check=True)
        return [round(loss, 6) for loss in load_file(f"{folder}/checkpoint.safetensors")["losses"].tolist()]


if __name__ == "__main__":
    lines = [f'"{name}": {json.dumps({"options": run, "losses": losses_of(run)})}' for name, run in RUNS.items()]
    (HERE / "expected.json").write_text("{" + ",\n ".join(lines) + "}\n")
