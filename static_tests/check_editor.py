"""clangd must show a sentence on each line that is a mistake. It skips most function bodies in headers, and so would
miss an error that one of those raises.

For a mistake that a template in the same file finds, clangd points into that template. Such a program marks that line
with `// clangd points here`.

The arguments are clangd, and flags that find Boost.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import operations
from check_errors import HERE, INCLUDE, PROGRAMS, joined

MOVED = "// clangd points here"


def unanswered_in(programs: list[Path], folder: Path) -> list[Path]:
    text = joined(programs)
    (folder / "all.cpp").write_text(text)
    command = [sys.argv[1], f"--check={folder}/all.cpp", "--check-lines=1"]
    output = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600).stderr
    shown = {int(line) for line in re.findall(r"^E\[.*? Line (\d+): .*axial: ", output, re.MULTILINE)}
    missed = set()
    program, mark = programs[0], "// mistake"
    for number, line in enumerate(text.splitlines(), 1):
        if found := re.search(r'#line 1 "(.*)"', line):
            program = Path(found[1])
            mark = MOVED if MOVED in program.read_text() else "// mistake"
        if line.endswith(mark) and number not in shown:
            missed.add(program)
            print(f"{program.name}: {line.strip()}")
    return sorted(missed)


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flags = ["-std=c++17", "-ferror-limit=0", f"-I{INCLUDE}", f"-I{HERE}", *sys.argv[2:]]
        (folder / "compile_flags.txt").write_text("\n".join(flags))
        # That one is raised by the copy constructor, whose body must stay unread until a copy is made.
        programs = [program for program in sorted(PROGRAMS.glob("*.cpp")) if program.name != "NeedsCuda.copy.cpp"]
        programs += operations.write_programs(folder)
        # One error can hide another, so those that are missed get more rounds.
        while programs and (missed := unanswered_in(programs, folder)) != programs:
            print(f"{len(missed)} of {len(programs)} programs are left")
            programs = missed
    return 1 if programs else 0


if __name__ == "__main__":
    sys.exit(main())
