"""Measures what Axial costs a user's build and own loop. The argument is the program that loops.cpp builds."""

import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MINILM = """#include <minilm/model.hpp>
using namespace minilm;
Data<Batch, Hidden> embed(const Model<Host>& model, const Labels<Vocab, Batch, Time>& ids) { return model(ids); }
"""


def with_operations(count: int) -> str:
    """Every five have a feature axis of their own, so no two are one instantiation."""
    text = "#include <axial/axial.hpp>\nusing namespace axial;\n"
    for size in range(2, count // 5 + 2):
        axis = f"Feature<{size}>"
        text += f"auto f(const Data<Batch, Time, {axis}>& x, const Data<{axis}, Beam>& w, const Data<{axis}>& b) {{\n"
        text += f"  return mean<Time>(dot<{axis}>(copy_as_time_major(softmax<{axis}>(x + b)), w));\n}}\n"
    return text


def seconds_to_compile(text: str) -> float:
    command = [os.environ.get("CXX", "g++"), "-std=c++17", "-O2", "-xc++", "-c", "-", "-o", os.devnull]
    includes = [f"-I{ROOT}/include", f"-I{ROOT}/examples", "-I/usr/include/eigen3"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command + includes, input=text, text=True, check=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def instructions(program: str, function: str) -> int:
    with tempfile.NamedTemporaryFile("r") as counts:
        options = ["--tool=callgrind", f"--toggle-collect={function}*", f"--callgrind-out-file={counts.name}"]
        subprocess.run(["valgrind", "-q", *options, program], check=True)
        return int(re.findall(r"^totals: (\d+)", Path(counts.name).read_text(), re.MULTILINE)[0])


def row(work: str, cost: str, ratio: float, peer: str, most: float) -> None:
    print(f"| {work} | {cost} | {ratio:.2f} of {peer} | {'' if round(ratio, 2) <= most else most} |", flush=True)


def main() -> None:
    print("| Work | Cost | That is | Target missed |\n| --- | ---: | --- | --- |")
    ours, raw = (instructions(sys.argv[1], function) for function in ["through_span", "on_pointers"])
    row("a loop through `span()`", f"{ours:,} instructions", ours / raw, "the same on raw pointers", 1.02)
    texts = ["#include <unsupported/Eigen/CXX11/Tensor>", "#include <axial/core.hpp>", with_operations(0), MINILM]
    texts += map(with_operations, [20, 200])
    turns = [[seconds_to_compile(text) for text in texts] for _ in range(3)]
    eigen, core, include, minilm, few, many = (min(times) for times in zip(*turns, strict=True))
    row("including `<axial/core.hpp>`", f"{core:.2f} s", core / eigen, "including Eigen's Tensor module", 0.5)
    row("including `<axial/axial.hpp>`", f"{include:.2f} s", include / eigen, "that too", 0.75)
    row("compiling MiniLM", f"{minilm:.2f} s", minilm / eigen, "that too", 4)
    each = (many - include) / 200
    row("each of 200 distinct operations", f"{1e3 * each:.0f} ms", each / ((few - include) / 20), "each of 20", 1.1)


if __name__ == "__main__":
    main()
