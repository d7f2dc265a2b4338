"""Runs the programs built from gpu.cu and gpu_models.cu, times the same work in PyTorch, and prints the table."""

import argparse
import importlib.util
import itertools
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

# The share of a copy's bandwidth that each kind of work should reach.
SHARES = {"copy": 0.85, "fused": 0.85, "softmax,": 0.8, "layer norm": 0.8, "rms norm": 0.8}
SHARES["decoder of 1B, one token, captured"] = 0.5
# The speed over PyTorch's best form that work should reach: that of the first pattern that its name has.
SPEEDS = {
    "^attention.*ragged(?!.*mma)": 1.5,
    "mma.sync": 1.0,
    "^attention, [48]x": 0.85,
    "^Linear.*ragged": 0.75,
    "packed": 1.1,
    "one token, captured": 1.3,
    "without cuDNN": 0.0,
    "": 0.9,
}


def seconds_of(work: Callable[[], object], wait: Callable[[], object]) -> float:
    """As in gpu_timing.cuh."""

    def once(calls: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        wait()
        return (time.perf_counter() - start) / calls

    once(1)
    calls = min(max(int(0.02 / once(1)), 1), 200)
    return statistics.median(once(calls) for _ in range(5))


def best_time(name: str, forms: list[Callable[[], object]], wait: Callable[[], object]) -> float | None:
    times = []
    for form in forms:
        try:
            times.append(seconds_of(form, wait))
        except RuntimeError as error:
            print(f"{name}: one form fails in PyTorch: {str(error).splitlines()[0]}", file=sys.stderr)
    return min(times, default=None)


def peer_times(batch: int, device: str) -> dict[str, float | None]:
    if not importlib.util.find_spec("torch"):
        print("PyTorch is not installed, so its columns are empty", file=sys.stderr)
        return {}
    import pytorch_gpu_peer
    import pytorch_model_peer

    cases = itertools.chain(pytorch_gpu_peer.cases(batch, device), pytorch_model_peer.cases(device))
    return {name: best_time(name, forms, pytorch_gpu_peer.wait) for name, forms in cases}


def row(name: str, ours: float, copy: float, peer: float | None) -> str:
    least_share = next((share for kind, share in SHARES.items() if name.startswith(kind)), None)
    least_speed = next(speed for pattern, speed in SPEEDS.items() if re.search(pattern, name))
    misses = []
    if least_share and copy / ours < least_share:
        misses.append(f"{least_share:.0%}")
    if peer and peer / ours < least_speed:
        misses.append(f"{least_speed}x")
    met = "met" if peer and least_speed else "bandwidth met" if least_share else ""
    share = f"{copy / ours:.0%}" if copy and (least_share or name.startswith(("sum", "decoder", "1B"))) else ""
    against = f"{peer * 1e3:12.3f}{peer / ours:7.2f}x" if peer else ""
    verdict = f"misses {' and '.join(misses)}" if misses else met
    return f"{name:48}{ours * 1e3:10.3f}{share:>9}{against:20}  {verdict}".rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("models", nargs="?", help="the program for what models do")
    parser.add_argument("--batch", type=int, default=128, help="at 128, most tensors of the first program have 256 MiB")
    parser.add_argument("--device", default="cuda", help="PyTorch's")
    arguments = parser.parse_args()
    commands = [[arguments.program, str(arguments.batch)], *([[arguments.models]] if arguments.models else [])]
    results = [subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False) for command in commands]
    lines = [line.split("\t") for result in results for line in result.stdout.splitlines()]
    peers = peer_times(arguments.batch, arguments.device) if lines else {}
    print(f"{'work':48}{'Axial, ms':>10}{'of copy':>9}{'PyTorch, ms':>12}{'speed':>8}  target")
    for name, ours, copy in lines:
        print(row(name, float(ours), float(copy), peers.get(name)))
    return int(any(result.returncode for result in results))


if __name__ == "__main__":
    sys.exit(main())
