"""Holds the includes of the library to its layers, which docs/architecture.md describes."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A folder may include itself and those of earlier layers. Folders that share a layer do not include each other.
LAYERS = [
    ["axis"],
    ["rules"],
    ["shape"],
    ["element"],
    ["backend"],
    ["kernels/common"],
    ["backend/host", "backend/cuda", "backend/trace"],
    ["kernels/cpu", "kernels/cuda", "tensor"],
    ["ops"],
    ["nn", "io", "graph", "custom"],
    ["reflect"],
    ["grad"],
    ["distributed"],
]
DEPTHS = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}
# Of the spaces, these see only their own.
OWN_SPACE = {"kernels/cpu": "backend/host", "kernels/cuda": "backend/cuda", "tensor": "backend/host"}
# Any file may include these. The other files at the top of include/axial/ are for users, and may include anything.
SHARED = ["config.hpp", "version.hpp", "text_table.hpp"]


def folder_of(name: str) -> str:
    """The layered folder of a path below include/axial/ or src/, or of one that starts with kernels/."""
    return max((folder for folder in DEPTHS if name.startswith(f"{folder}/")), key=len, default="")


def may_include(folder: str, other: str) -> bool:
    if folder == other:
        return True
    if not other or (other.startswith("kernels/") and not folder.startswith("kernels/")):
        return False
    if other.startswith("backend/") and OWN_SPACE.get(folder, other) != other:
        return False
    return DEPTHS[other] < DEPTHS[folder]


def name_of(path: Path) -> str:
    return re.sub(r"^(include/axial|src)/", "", path.resolve().relative_to(ROOT).as_posix())


def included_by(path: Path, text: str) -> list[str]:
    names = re.findall(r"^#include <axial/(.*?)>", text, re.MULTILINE)
    for quoted in re.findall(r'^#include "(.*?)"', text, re.MULTILINE):
        places = [folder / quoted for folder in [path.parent, ROOT / "src", ROOT / "kernels", ROOT / "kernels/cpu"]]
        # What is in none of them is generated.
        names += [name_of(place) for place in places if place.exists()][:1]
    return names


def faults_of(path: Path, text: str) -> list[str]:
    name = name_of(path)
    folder = folder_of(name)
    if not folder:
        return [f"{name} is in no layer"] if "/" in name else []
    others = [other for other in included_by(path, text) if other not in SHARED]
    faults = [f"{name} includes {other}" for other in others if not may_include(folder, folder_of(other))]
    if folder == "tensor":
        code = re.sub(r"//.*", "", text)
        faults += [f"{name} names the space {space}" for space in re.findall(r"\b(Cuda|Trace|Sketch)\b", code)]
    return faults


def main() -> int:
    files = [path for top in ["include", "kernels", "src"] for path in (ROOT / top).rglob("*") if path.is_file()]
    faults = [fault for path in sorted(files) for fault in faults_of(path, path.read_text())]
    breaches = {
        "include/axial/shape/a.hpp": "#include <axial/tensor/view.hpp>",
        "include/axial/nn/a.hpp": "#include <axial/io/save.hpp>",
        "include/axial/tensor/a.hpp": "using A = Cuda;",
        "kernels/cuda/a.cpp": '#include "../cpu/move.hpp"',
        "src/ops/a.cpp": "#include <axial/axial.hpp>",
    }
    faults += [f"this check misses {text}" for name, text in breaches.items() if not faults_of(ROOT / name, text)]
    print(*faults, f"{len(files)} files, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
