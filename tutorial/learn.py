"""Finds the tutorial's first unsolved exercise, and shows its error and a hint."""

import argparse
import hashlib
import os
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HINTS = {
    "1_axes": "An alias is the same type. Declare Width as a struct of its own, like Height.",
    "2_moving": "The number is the position that the axis ends up at, counted from 0.",
    "3_broadcasting": "Say that the two axes are one, with rename<From, To>(targets).",
    "4_contracting": "dot<A> sums over an axis that both operands have. Which one is that?",
    "5_splitting": "The parts' sizes must multiply to 6. Then merge the parts in the order in which they were split.",
    "6_ragged": "copy_time_flattened(x) lines up the valid entries, and leaves the padding out.",
    "7_attention": "Keys and values need a time axis of their own: rename<Time, Prime<Time>> them, and attend over it.",
    "8_beams": "best.labels are positions on Word. Which field holds positions on Beam?",
}


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace", check=False
    )


def library_flags() -> list[str]:
    if flags := os.environ.get("AXIAL_FLAGS"):
        return shlex.split(flags)
    printed = subprocess.run([ROOT / "dev", "flags"], stdout=subprocess.PIPE, text=True, check=False)
    if printed.returncode != 0:
        sys.exit("learn: the library could not be built")
    return printed.stdout.replace(f"{ROOT}/", "").split()


def attempt(source: Path, program: Path) -> tuple[str, str]:
    """What is wrong, if anything, and the words of the compiler or the program."""
    compiler = shlex.split(os.environ.get("CXX", "g++"))
    built = run(*compiler, "-std=c++17", "-Iinclude", "-c", str(source), "-o", f"{program}.o")
    if built.returncode != 0:
        return "does not compile", built.stdout
    flags = library_flags() if "<axial/axial.hpp>" in (ROOT / source).read_text(errors="replace") else []
    linked = run(*compiler, f"{program}.o", *flags, "-o", str(program))
    if linked.returncode != 0:
        return "does not link", linked.stdout
    ran = run(str(program))
    return "" if ran.returncode == 0 else "compiles, but its result is wrong", ran.stdout


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev learn", description=__doc__)
    parser.add_argument("lesson", nargs="?", type=int, choices=range(1, len(HINTS) + 1), help="check only this one")
    chosen = parser.parse_args().lesson
    work = ROOT / "build/learn"
    work.mkdir(parents=True, exist_ok=True)
    for number, (name, hint) in enumerate(HINTS.items(), 1):
        if chosen not in (None, number):
            continue
        source = Path(f"tutorial/exercises/{name}.cpp")
        if not (ROOT / source).is_file():
            sys.exit(f"learn: {source} is missing; git restore {source} brings it back")
        solved = work / f"{name}.{hashlib.sha256((ROOT / source).read_bytes()).hexdigest()[:16]}.solved"
        fault, words = ("", "") if solved.exists() else attempt(source, work / name)
        if fault:
            print(f"\nLesson {number} of {len(HINTS)}, in docs/tutorial.md: {source} {fault}.\n\n{words}")
            print(f"Hint: {hint}\nEdit the file, and run ./dev learn again. The solution is in tutorial/solutions/.")
            return 0
        solved.touch()
        print(f"Lesson {number} is solved.\n{words}", end="")
    if chosen is None:
        print("That was the last one. docs/algebra.md has all the rules on one page.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
