"""Times each row of operations.inc beside PyTorch, and some beside a plain loop, for many shapes of operands."""

import argparse
import csv
import ctypes
import itertools
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, fields
from functools import partial
from pathlib import Path

import torch
from chart import chart
from library import Library, agree
from operands import Operands
from twins import SQUARED, TWINS, UNCHECKED, Twin

# Those of the batch, the time and the channels.
SIZES = {
    "large long": (24, 160, 256),
    "large short": (40000, 8, 3),
    "small long": (3, 8, 96),
    "small short": (24, 8, 3),
}
ORDERS = {"btc": "batch-major", "tbc": "time-major", "bct": "channels first"}
# The least that Axial's speed over each peer's should be.
TARGETS = {"pytorch": 1 / 1.5, "plain": 1 / 3}
SHORTEST_TIMING, TURNS = 0.0005, 5

Timer = Callable[[int], float]


@dataclass
class Measured:
    row: str
    sizes: str
    lengths: str
    order: str
    threads: int
    seconds: float = 0
    # Axial's speeds over theirs.
    pytorch: float = 0
    plain: float | None = None

    def name(self) -> str:
        return f"{self.row}, {self.sizes}, {self.lengths}, {self.order}; {self.threads}"


def time_twin(twin: Twin, operands: Operands, runs: int) -> float:
    start = time.perf_counter()
    for _ in range(runs):
        twin(operands)
    return time.perf_counter() - start


def measure(case: Measured, ours: Timer, twins: list[Timer], plain: Timer | None) -> None:
    """The sides take turns. A speed is the median of the turns' ratios."""
    sides = [ours, *twins, *([plain] if plain else [])]
    estimates = [min(side(1), side(1)) for side in sides]
    runs = [1 + int(SHORTEST_TIMING / estimate) for estimate in estimates]
    turns = range(TURNS if sum(estimates) < 0.02 else 3)
    times = list(zip(*([side(n) / n for side, n in zip(sides, runs, strict=True)] for _ in turns), strict=True))
    speeds = [statistics.median(theirs / own for own, theirs in zip(times[0], side, strict=True)) for side in times]
    case.seconds, case.pytorch = statistics.median(times[0]), min(speeds[1 : 1 + len(twins)])
    case.plain = speeds[-1] if plain else None


def run_cases(library: Library, cases: list[Measured], sizes: tuple[int, ...]) -> Iterator[Measured]:
    """They all have the same operands."""
    batch, longest, channels = sizes
    order = next(key for key, name in ORDERS.items() if name == cases[0].order)
    shortest, draw = min(3, longest) if cases[0].lengths == "ragged" else longest, random.Random(1)
    lengths = [longest, *(draw.randint(shortest, longest) for _ in range(batch - 2)), shortest][:batch]
    built = library.ask(order=order, lengths=lengths, time=longest, channels=channels)
    operands = Operands(order, lengths, lambda name: library.result(f"operand {name}")[0])
    for row in dict.fromkeys(case.row for case in cases):
        same_row = [case for case in cases if case.row == row]
        if f"Axial {row}" not in built:
            continue
        forms = TWINS[row]
        twins = forms if isinstance(forms, list) else [forms]
        has_plain = f"plain {row}" in built
        results = [twin(operands) for twin in twins] + ([library.result(f"plain {row}")[0]] if has_plain else [])
        ours = library.result(f"Axial {row}")
        if row not in UNCHECKED and not all(agree(*ours, result) for result in results):
            raise RuntimeError(f"the results differ for {same_row[0].name()}")
        for case in same_row:
            torch.set_num_threads(case.threads)  # And so Axial's, as both use OpenMP.
            own, plain = (partial(library.seconds, f"{side} {row}") for side in ("Axial", "plain"))
            measure(case, own, [partial(time_twin, twin, operands) for twin in twins], plain if has_plain else None)
            yield case


def sweep(
    library: Library, pattern: str, all_sizes: dict[str, tuple[int, ...]], counts: list[int]
) -> Iterator[Measured]:
    for label, lengths, order, squared in itertools.product(all_sizes, ["dense", "ragged"], ORDERS, [False, True]):
        rows = [row for row, forms in TWINS.items() if forms and (row in SQUARED) == squared]
        cases = [Measured(row, label, lengths, ORDERS[order], threads) for row in rows for threads in counts]
        cases = [case for case in cases if re.search(pattern, case.name())]
        batch, longest, channels = all_sizes[label]
        if cases:
            yield from run_cases(library, cases, (max(batch // longest, 2) if squared else batch, longest, channels))


def report(results: list[Measured], worst: int) -> None:
    print("| Operands | Threads | Cases | Geometric mean of the speeds over PyTorch's | Targets missed |")
    print("| --- | ---: | ---: | ---: | ---: |")
    counts = sorted({case.threads for case in results})
    for sizes, threads in itertools.product([*dict.fromkeys(case.sizes for case in results), "all"], counts):
        if cases := [case for case in results if sizes in (case.sizes, "all") and case.threads == threads]:
            mean = statistics.geometric_mean(case.pytorch for case in cases)
            print(f"| {sizes} | {threads} | {len(cases)} | {mean:.2f} | {sum(margin(case) < 1 for case in cases)} |")
    print("\n| The worst case of each of the worst rows | Axial | Its speed over PyTorch's | Over a plain loop's |")
    print("| --- | ---: | ---: | ---: |")
    first_of_row = {case.row: case for case in sorted(results, key=margin, reverse=True)}
    for case in sorted(first_of_row.values(), key=margin)[:worst]:
        plain = f"{case.plain:.2f}" if case.plain else ""
        print(f"| {case.name()} | {case.seconds * 1e6:,.1f} µs | {case.pytorch:.2f} | {plain} |")


def margin(case: Measured) -> float:
    """Below 1 if it misses a target."""
    return min(case.pytorch / TARGETS["pytorch"], case.plain / TARGETS["plain"] if case.plain else float("inf"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench sweep", description=__doc__)
    parser.add_argument("--library", required=True, help=argparse.SUPPRESS)
    parser.add_argument("regex", nargs="?", default="", help='the cases to run, as in "^softmax, large.*ragged.*; 1"')
    parser.add_argument("--sizes", nargs=3, type=int, metavar=("BATCH", "TIME", "CHANNELS"), help="use only these")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2], metavar="N", help="the default is 1 2")
    parser.add_argument("--worst", type=int, default=10, metavar="N", help="list so many rows; the default is 10")
    parser.add_argument("--csv", metavar="FILE", help="write every case there")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the large cases there, as SVG")
    options = parser.parse_args()
    if options.sizes and min(options.sizes) < 3:
        parser.error("each size must be at least 3")
    if min(options.threads) < 1:
        parser.error("each number of threads must be at least 1")
    # Freed memory stays in the process, so that PyTorch pays for no new pages: M_TRIM_THRESHOLD and M_MMAP_MAX.
    for option, value in (-1, 2**31 - 1), (-4, 0):
        ctypes.CDLL(None).mallopt(option, value)
    sizes = {"x".join(map(str, options.sizes)): tuple(options.sizes)} if options.sizes else SIZES
    try:
        with torch.inference_mode():
            results = list(sweep(Library(options.library), options.regex, dict(sizes), options.threads))
    except (RuntimeError, re.error) as error:
        sys.exit(f"sweep: {error}")
    if not results:
        sys.exit(f"sweep: no case matches {options.regex}")
    if options.csv:
        with open(options.csv, "w", newline="") as file:
            csv.writer(file).writerows([[field.name for field in fields(Measured)], *map(astuple, results)])
    report(results, options.worst)
    if options.chart:
        speeds: dict[str, list[float]] = {}
        for case in results:
            if not case.sizes.startswith("small"):
                speeds.setdefault(case.row, []).append(case.pytorch)
        options.chart.write_text("\n".join(chart(speeds)) + "\n")


if __name__ == "__main__":
    main()
