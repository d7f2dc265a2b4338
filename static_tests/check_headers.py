"""Compiles each installed header alone, and programs that use them, with the strictest warnings.

The arguments are the folder of the headers, that of a second Boost, and the compilers.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-fsyntax-only", "-DFIXED", f"-I{HERE}"]


def complaint(command: list[str], source: Path) -> str:
    text = f'#include "{source}"\n'
    result = subprocess.run([*command, "-xc++", "-"], input=text, capture_output=True, text=True, check=False)
    return f"{source}, with {' '.join(command)}:\n{result.stderr}" if result.returncode else ""


def main() -> int:
    include, boost, *compilers = sys.argv[1:]
    headers = sorted(Path(include).resolve().glob("axial/**/*.hpp"))
    public = [header for header in headers if header.parent.name == "axial" or header.name == "dlpack.hpp"]
    # Most warnings in templates come only once they are instantiated.
    programs = [*HERE.glob("must_not_compile/every_*.cpp"), HERE.parent / "examples/embedding/serve.cpp"]
    jobs = []
    for compiler, standard in product(compilers, ["-std=c++17", "-std=c++20"]):
        command = [compiler, standard, f"-I{include}", *FLAGS]
        jobs += [(command, source) for source in [*headers, *programs]]
        jobs += [([*command, "-isystem", boost], source) for source in [*public, *programs]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = [fault for fault in pool.map(lambda job: complaint(*job), jobs) if fault]
    print(*faults, f"{len(jobs) - len(faults)} of {len(jobs)} compilations passed", sep="\n")
    return 1 if faults or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
