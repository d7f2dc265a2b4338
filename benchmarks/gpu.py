"""Runs the program built from gpu.cu, times the same work in PyTorch, and prints the table."""

import argparse
import importlib.util
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

# The share of a copy's bandwidth that each kind of work should reach.
TARGETS = {"copy": 0.85, "fused": 0.85, "softmax": 0.75, "layer norm": 0.75, "rms norm": 0.75}
# Within this of PyTorch counts as level.
LEVEL = 0.97


def seconds_of(work: Callable[[], object], wait: Callable[[], object]) -> float:
    """As in gpu.cu."""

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


def peer_times(batch: int, device: str) -> dict[str, float]:
    if not importlib.util.find_spec("torch"):
        print("PyTorch is not installed, so its columns are empty", file=sys.stderr)
        return {}
    import pytorch_gpu_peer

    return {
        name: min(seconds_of(form, pytorch_gpu_peer.wait) for form in forms)
        for name, forms in pytorch_gpu_peer.cases(batch, device)
    }


def row(name: str, ours: float, copy: float, peer: float | None) -> str:
    target = next((share for kind, share in TARGETS.items() if name.startswith(kind)), None)
    verdict = ""
    if target:
        misses = [
            what
            for what, missed in [("bandwidth", copy / ours < target), ("PyTorch", peer and peer / ours < LEVEL)]
            if missed
        ]
        verdict = f"misses {' and '.join(misses)}" if misses else "met" if peer else "bandwidth met"
    share = f"{copy / ours:.0%}" if target or name.startswith("sum") else ""
    against = f"{peer * 1e3:12.3f}{peer / ours:7.2f}x" if peer else ""
    return f"{name:36}{ours * 1e3:10.3f}{share:>9}{against:20}  {verdict}".rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--batch", type=int, default=128, help="at 128, most tensors have 256 MiB")
    parser.add_argument("--device", default="cuda", help="PyTorch's")
    arguments = parser.parse_args()
    result = subprocess.run([arguments.program, str(arguments.batch)], stdout=subprocess.PIPE, text=True, check=False)
    peers = peer_times(arguments.batch, arguments.device) if result.stdout else {}
    print(f"{'work':36}{'Axial, ms':>10}{'of copy':>9}{'PyTorch, ms':>12}{'speed':>8}  target")
    for line in result.stdout.splitlines():
        name, ours, copy = line.split("\t")
        print(row(name, float(ours), float(copy), peers.get(name)))
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
