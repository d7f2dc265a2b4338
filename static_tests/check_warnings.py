"""A compiler must warn of the marked lines of warnings.cpp, and of no others, without being asked for warnings.

The arguments are the compiler, and flags that find Boost.
"""

import re
import sys
from pathlib import Path

from check_errors import HERE, compile_program


def main() -> int:
    source = HERE / "warnings.cpp"
    marks = ("// all warn", "// clang warns") if "clang" in Path(sys.argv[1]).name else ("// all warn",)
    expected = {number for number, line in enumerate(source.read_text().splitlines(), 1) if line.endswith(marks)}
    compiled, output = compile_program(sys.argv[1:], source)
    print(output)
    warned = {int(line) for line in re.findall(r"warnings\.cpp[:(](\d+)\S* warning", output)}
    print(f"expected {sorted(expected)}, got {sorted(warned)}")
    return 0 if compiled and warned == expected else 1


if __name__ == "__main__":
    sys.exit(main())
