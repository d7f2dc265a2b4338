"""Times the chat example on a GPU, with random weights of the sizes of Llama 3.2 1B.

usage: gpu_chat.py CHAT [OPTION...]
"""

import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

WRITER = Path(__file__).parent.parent / "runtime_tests" / "models" / "chat" / "tiny_models.py"
SIZES = {
    "vocab_size": 128256,
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "num_hidden_layers": 16,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "tie_word_embeddings": True,
}
PROMPT = " the" * 512


def report(command: list[str], name: str, requests: int) -> None:
    arguments = ["--stats", "--raw", "--max-tokens", "400", "--batch", "-"]
    lines = f"{PROMPT}\n" * requests
    log = subprocess.run(command + arguments, input=lines, capture_output=True, text=True, check=True).stderr
    (speed,) = map(float, re.findall(r"generating: \d+ tokens, ([\d.]+)", log))
    (megabytes,) = map(float, re.findall(r"([\d.]+) MB of weights", log))
    print(f"{name:12}{requests:9}{speed:17.0f}{speed / requests * megabytes / 1e3:18.0f}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        runpy.run_path(str(WRITER))["write_model"](Path(folder), SIZES)
        print(f"{'chat, 1B':12}{'requests':>9}{'tokens a second':>17}{'weights, GB/s':>18}")
        for name in ("bf16", "q8_0", "q4_0"):
            command = [*sys.argv[1:], "--model", folder, *([] if name == "bf16" else ["--quantize", name])]
            for requests in (1, 8):
                report(command, name, requests)


if __name__ == "__main__":
    main()
