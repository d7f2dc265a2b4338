"""Holds the PTX of kernels.cu, the argument, to the comments in that file."""

import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "kernels.cu"


def kernels_in(ptx: str) -> dict[str, str]:
    """The code of each kernel, by its C++ name."""
    parts = re.split(r"\.entry (\w+)\(", ptx)
    names = subprocess.run(["c++filt", "--no-recurse-limit", *parts[1::2]], capture_output=True, text=True, check=True)
    return dict(zip(names.stdout.splitlines(), parts[2::2], strict=True))


def summary(name: str, code: str) -> str:
    family = re.findall(r"(\w+)_kernel<", name)[0]
    loads, stores = (len(re.findall(rf"\b{access}\.global(\.nc)?\.v4\.[bfu]32", code)) for access in ("ld", "st"))
    matrix_instructions = sorted(set(re.findall(r"\s(mma\.sync|wgmma\.mma_async)\.", code)))
    return "/".join([family, str(loads), str(stores), *matrix_instructions])


def main() -> int:
    kernels = kernels_in(Path(sys.argv[1]).read_text())
    faults = [f"{name} uses local memory" for name, code in kernels.items() if ".local" in code]
    for size, expected in re.findall(r"^// kernels (\d+): (.*)", SOURCE.read_text(), re.MULTILINE):
        found = [summary(name, code) for name, code in kernels.items() if re.search(rf"\b{size}l\b", name)]
        print(f"{size}: {' '.join(found)}")
        if sorted(found) != sorted(expected.split()):
            faults.append(f"the size {size} should have the kernels {expected}")
    for fault in faults:
        print("FAULT:", fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
