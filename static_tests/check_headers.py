"""Compiles each public header alone, with the strictest warnings. With a second Boost, it takes all installed ones."""

import argparse
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FLAGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-fsyntax-only", f"-I{ROOT}/include"]
# The headers of the CUDA kernels are read as C++, against the emulator.
EMULATED = ["-Wno-sign-conversion", "-isystem", f"{ROOT}/runtime_tests/support/emulator"]
# Most warnings in templates come only once they are instantiated.
PROGRAMS = [ROOT / "static_tests/all_operations.cpp", ROOT / "examples/embedding/serve.cpp"]


def complaint(command: list[str], source: Path) -> str:
    flags = EMULATED if source.suffix == ".cuh" else []
    text = f'#include "{source}"\n'
    result = subprocess.run([*command, *flags, "-xc++", "-"], input=text, capture_output=True, text=True, check=False)
    return f"{source}, with {' '.join(command)}:\n{result.stderr}" if result.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--second-boost", help="also try all headers, C++20, programs, and the Boost in this folder")
    parser.add_argument("compilers", nargs="+", help="each may have flags")
    arguments = parser.parse_args()
    boost = arguments.second_boost
    headers = sorted(path for path in ROOT.glob("include/axial/**/*") if path.suffix in (".hpp", ".cuh"))
    public = [header for header in headers if header.parent.name == "axial" or header.name == "dlpack.hpp"]
    jobs = []
    for compiler, standard in product(arguments.compilers, ["17", "20"] if boost else ["17"]):
        command = [*shlex.split(compiler), f"-std=c++{standard}", *FLAGS]
        jobs += [(command, header) for header in (headers if boost else public)]
        if boost:
            jobs += [(command, program) for program in PROGRAMS]
            jobs += [([*command, "-isystem", boost], source) for source in [*public, *PROGRAMS]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = [fault for fault in pool.map(lambda job: complaint(*job), jobs) if fault]
    print(*faults, f"{len(jobs) - len(faults)} of {len(jobs)} compilations passed", sep="\n")
    return 1 if faults or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
