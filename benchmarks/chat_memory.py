"""Prints the chat program's peak resident memory over the size of its weights and its cache.

usage: chat_memory.py REGEX PROGRAM MODEL_FOLDER GGUF_FOLDER
"""

import re
import subprocess
import sys

TARGET = 1.15
PROMPT = "Tell me a long story about a lighthouse keeper, her cat and the storm that cut them off. " * 6


def main() -> None:
    pattern, program, folder, files = sys.argv[1:]
    ways = {f"{kind.upper()} file": [f"{files}/{kind}.gguf"] for kind in ("f16", "q8_0", "q4_0")}
    ways |= {"BF16 folder": [folder]}
    ways |= {f"folder with --quantize {kind}": [folder, "--quantize", kind] for kind in ("q8_0", "q4_0")}
    head = "\n| Work | Weights | Cache | Peak | Ratio | Target missed |\n| --- | ---: | ---: | ---: | ---: | --- |\n"
    for way, arguments in ways.items():
        name = f"chat memory, {way}"
        if not re.search(pattern, name, re.IGNORECASE):
            continue
        command = [program, "--stats", "--max-tokens", "64", "--model", *arguments, PROMPT]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        weights, cache, peak = map(float, re.findall(r"([\d.]+) MB", report))
        ratio = round(peak / (weights + cache), 2)
        missed = TARGET if ratio > TARGET else ""
        print(
            f"{head}| {name} | {weights:.0f} MB | {cache:.0f} MB | {peak:.0f} MB | {ratio:.2f} | {missed} |", flush=True
        )
        head = ""


if __name__ == "__main__":
    main()
