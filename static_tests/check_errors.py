"""Checks the messages of the programs in must_not_compile/, and that their corrected twins compile.

A program is named after its error struct. It marks each line that must be reported with `// mistake`, lists
after `// shows:` the words that each message must hold, and is corrected by defining FIXED. If errors.hpp does not
have its sentence, that follows `// says:`. What a compiler with computed messages must say follows `// computes:`.
A program with several kinds of mistake names each one's struct, as in `// mistake: ReadOnly`.

The programs in concepts/ and mdspan/ are of the same form, but need flags of their own. A concept cannot put its
sentence into a headline, and nvcc does not quote it at all.
"""

import argparse
import functools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import guide
import operations

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "must_not_compile"
INCLUDE = HERE.parent / "include"
MOST_LINES = 20
MOST_BYTES = 2000
ERROR = re.compile(r"^\S.*?: (?:fatal |catastrophic )?error\b", re.MULTILINE)


def mdspan_sentences() -> dict[str, str]:
    found = re.findall(r'^AXIAL_DEFINE_ERROR\((\w+),\s*"(.*)"\)', (INCLUDE / "axial/io/mdspan.hpp").read_text(), re.M)
    return {name: f"axial: {sentence}" for name, sentence in found}


def error_structs() -> str:
    return "".join((INCLUDE / f"axial/{folder}/errors.hpp").read_text() for folder in ["rules", "grad", "distributed"])


def sentences() -> dict[str, str]:
    found = re.findall(r'struct (\w+) \{\s*static_assert\(.*\s*"(axial: .*)",', error_structs())
    return dict(found) | mdspan_sentences()


@functools.cache
def computes_messages(*command: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "probe.cpp"
        source.write_text("#include <axial/rules/sentence.hpp>\naxial::detail::Sentence sentence;\n")
        return compile_program(list(command), source)[0]


def compile_program(command: list[str], source: Path, *flags: str) -> tuple[bool, str]:
    with tempfile.TemporaryDirectory() as folder:
        if "nvcc" in Path(command[0]).name:
            mode = [
                "-x",
                "cu",
                "-c",
                "-Xcudafe=--error_limit=9999",
                "-o",
                f"{folder}/program.o",
                *(["-Xcompiler=-fsyntax-only"] if source.suffix != ".cu" else []),
            ]
        else:
            mode = ["-fsyntax-only", *(["-ferror-limit=0"] if "clang" in Path(command[0]).name else [])]
        standard = [] if any(flag.startswith("-std=") for flag in command) else ["-std=c++17"]
        result = subprocess.run(
            [command[0], *standard, *command[1:], f"-I{INCLUDE}", f"-I{HERE}", *mode, *flags, str(source)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "LC_ALL": "C.UTF-8"},
            encoding="utf-8",
            check=False,
            timeout=600,
        )
    return result.returncode == 0, result.stdout


def messages_in(output: str) -> list[str]:
    """Cuts the output of several errors. g++ puts the trace before the error line, and the others after it."""
    if len(ERROR.findall(output)) <= 1:
        return [output]
    start = (
        r"^\S.*?: In (?:instantiation of|function|lambda function)"
        if "In instantiation of" in output
        else ERROR.pattern
    )
    includes = r"(?:^(?:In file included| +) from .*\n)*"
    starts = [0, *[found.start() for found in re.finditer(includes + start, output, re.MULTILINE)][1:], len(output)]
    return [output[begin:end] for begin, end in zip(starts, starts[1:], strict=False)]


def faults_of(command: list[str], source: Path, output: str, head: str = "") -> list[str]:
    text = source.read_text()
    marks = [re.search(r"// mistake(?:: (\w+))?$", line) for line in text.splitlines()]
    mistakes = {number: mark[1] or source.name.split(".")[0] for number, mark in enumerate(marks, 1) if mark}
    count = len(ERROR.findall(output))
    if count != len(mistakes) or not mistakes:
        return [f"{len(mistakes)} mistakes gave {count} errors"]
    shown = re.findall(r"// shows: (.*)", text)[0].split()
    if computes_messages(*command):
        shown += [f"axial: {words}" for words in re.findall(r"// computes: (.*)", text)]
    compiler = Path(command[0]).name
    is_concept = source.parent.name == "concepts"
    known = sentences()
    messages = messages_in(output)
    faults = []
    for line, struct in mistakes.items():
        sentence = [*re.findall(r"// says: (.*)", text), known.get(struct, "axial: ")][0]
        if computes_messages(*command):
            sentence = sentence[max(sentence.find(". "), 0) :]
        if is_concept and "nvcc" in compiler:
            sentence = ""
        name = re.escape(source.name)
        # nvcc names no file in a trace if it is that of the error.
        place = re.compile(rf"{name}[:(]{line}\b|line {line} of \S*{name}|{name}\(\d+\): error[\s\S]* at line {line}\n")
        message = next((message for message in messages if place.search(message)), None)
        if message is None:
            faults.append(f"no message shows line {line}")
            continue
        faults += [f'line {line}: the message lacks "{word}"' for word in [sentence, *shown] if word not in message]
        # An editor shows only the headline.
        headline = next(row for row in message.splitlines() if ERROR.match(row))
        if "clang" in compiler and sentence not in headline and not is_concept:
            faults.append(f"line {line}: the headline lacks the sentence")
        lines, size = len((head + message).splitlines()), len((head + message).encode())
        if lines > MOST_LINES or size > MOST_BYTES:
            faults.append(f"line {line}: the message has {lines} lines and {size} bytes")
    return faults


def check_broken(command: list[str], source: Path) -> list[str]:
    _, output = compile_program(command, source)
    print(output)
    messages = messages_in(output)
    print(
        f"largest: {max(len(m.splitlines()) for m in messages)} lines, {max(len(m.encode()) for m in messages)} bytes"
    )
    return faults_of(command, source, output)


def joined(programs: list[Path]) -> str:
    """The programs as one file, each with axes of its own."""
    headers = ["custom", "distributed", "gguf", "grad", "reflect"]
    text = "".join(f"#include <axial/{header}.hpp>\n" for header in headers)
    text += '#include <iostream>\n#include "mirror.hpp"\n'
    axes = re.sub(r"^#.*", "", (HERE / "axes.hpp").read_text(), flags=re.MULTILINE)
    for number, program in enumerate(programs):
        text += f'namespace p{number} {{{axes}#line 1 "{program}"\n'
        text += program.read_text().replace('#include "axes.hpp"', "") + "}\n"
    return text


def passed_together(command: list[str], programs: list[Path]) -> dict[Path, str]:
    """Compiles the programs as one file. Gives the messages of those that pass there."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "all.cpp").write_text(joined(programs))
        _, output = compile_program(command, Path(folder) / "all.cpp")
    # A compiler names the headers that lead to an error only once, so every message is charged for those lines.
    head = re.findall(r"\A(?:(?:In file included| +) from .*\n)*", output)[0]
    messages = messages_in(output.removeprefix(head))
    own = {p: [m for m in messages if re.search(rf"/{re.escape(p.name)}\b", m)] for p in programs}
    strays = [message for message in messages if not any(message in some for some in own.values())]
    said = {p: "".join(own[p]) for p in programs if not strays}
    passed = {p: text for p, text in said.items() if not faults_of(command, p, text, head)}
    print(f"{len(passed)} of {len(programs)} programs passed together", *strays[:1])
    return passed


def check_together(command: list[str], generated: list[Path], rewrites_guide: bool) -> list[str]:
    """One error can hide another, so the programs that fail together get more rounds. Those left are judged alone.

    The messages of g++ must also be those that the guide shows.
    """
    left = [*sorted(PROGRAMS.glob("*.cpp")), *generated]
    said: dict[Path, str] = {}
    while len(left) > 1 and (passed := passed_together(command, left)):
        said |= passed
        left = [program for program in left if program not in passed]
    faults = [f"{program.name}: {fault}" for program in left for fault in check_broken(command, program)]
    if Path(command[0]).name == "g++" and not faults and not computes_messages(*command):
        shown = [p for p in PROGRAMS.glob("*.cpp") if "." not in p.stem and p.stem[0].isupper()]
        messages = {p: said.get(p) or compile_program(command, p)[1] for p in shown}
        unanswered = {p: compile_program(command, p)[1] for p in HERE.glob("unanswered/*.cpp")}
        faults += guide.check(messages, unanswered, rewrites_guide)
    return faults


def check_fixed(command: list[str], source: Path) -> list[str]:
    compiled, output = compile_program(command, source, "-DFIXED")
    print(output)
    return [] if compiled else ["a corrected program does not compile"]


def check_coverage() -> list[str]:
    header = error_structs()
    names = re.findall(r"^struct (\w+) \{", header, re.MULTILINE)
    elements = re.findall(r'^  ROW\(.*?"(\w+)"', (INCLUDE / "axial/element/table.hpp").read_text(), re.MULTILINE)
    reference = (HERE.parent / "docs/errors.md").read_text()
    mistakes = "".join(program.read_text() for program in HERE.glob("mdspan/*.cpp"))
    return [
        *(f"{name} has no mistake" for name in mdspan_sentences() if f"// mistake: {name}\n" not in mistakes),
        *(f"NotAnElementType lacks {name}" for name in elements if name not in sentences()["NotAnElementType"]),
        *(f"{name} has no sentence" for name in names if name not in sentences()),
        *(f"{name} has no program" for name in names if not any(PROGRAMS.glob(f"{name}.c[pu]*"))),
        *(f"{name} is not in a list of errors" for name in names if not re.search(rf"errors::{name}\b", header)),
        *(f"{name} is not in docs/errors.md" for name in [*names, *mdspan_sentences()] if f"`{name}`" not in reference),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fixed", action="store_true", help="the program must compile once corrected")
    parser.add_argument("--write-guide", action="store_true", help="with all and g++: rewrite the guide")
    parser.add_argument("what", help='a program, "all" or "coverage"')
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the compiler, and flags that find Boost")
    arguments = parser.parse_args()
    if arguments.what == "coverage":
        faults = check_coverage() + operations.faults()
    elif arguments.what == "all":
        with tempfile.TemporaryDirectory() as folder:
            faults = check_together(arguments.command, operations.write_programs(Path(folder)), arguments.write_guide)
    elif arguments.fixed:
        faults = check_fixed(arguments.command, Path(arguments.what))
    else:
        faults = check_broken(arguments.command, Path(arguments.what).resolve())
    for fault in faults:
        print("FAULT:", fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
