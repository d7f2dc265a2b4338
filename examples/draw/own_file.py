"""Prints the picture of a user's file, for ./dev draw FILE.cpp. The file comes first, and then the options."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*\#(?:\\\n|[^\n])*""",
    re.DOTALL | re.MULTILINE,
)
HEAD = re.compile(
    r"(?:template\s*<(?P<template>[^>]*)>)?[^()=]*?[\s&*>](?P<name>\w+)\s*\((?P<parameters>.*)\)"
    r"\s*(?:noexcept\s*)?(?:->.*)?",
    re.DOTALL,
)
# The linker starts the program here, so the file may have a main() or none.
START = """\
extern "C" int __real_main(int, char**);
extern "C" int __wrap_main(int argc, char** argv) {{
  return draw::draw_own(argc, argv, [&]([[maybe_unused]] draw::Sizes& sizes) {{ {call}; }});
}}
"""


@dataclass
class Function:
    name: str
    parameters: list[str]
    template_parameters: list[str]


def split_list(text: str) -> list[str]:
    """The items between the commas that are outside all brackets, without their defaults."""
    while (flat := re.sub(r"<[^<>]*>|\([^()]*\)|\{[^{}]*\}", " ", text)) != text:
        text = flat
    return [item.split("=")[0].strip() for item in text.split(",") if item.strip()]


def functions_in(source: str) -> list[Function]:
    """Those that it defines outside any class, in their order."""
    code = NOT_CODE.sub(" ", source).replace("decltype(auto)", "auto")
    functions = []
    scopes: list[str | None] = []  # The name of each open namespace, and None for any other brace.
    start = parentheses = 0
    for mark in re.finditer(r"[(){};]", code):
        parentheses += {"(": 1, ")": -1}.get(mark[0], 0)
        if parentheses > 0 or mark[0] == ")":
            continue
        head, start = code[start : mark.start()].strip(), mark.end()
        if mark[0] == "{":
            if None not in scopes and (found := HEAD.fullmatch(head)):
                name = "::".join([*filter(None, scopes), found["name"]])
                functions.append(Function(name, split_list(found["parameters"]), split_list(found["template"] or "")))
            namespace = re.fullmatch(r"(?:inline\s+)?namespace\s*([\w:]*)", head)
            scopes.append(namespace[1] if namespace else None)
        elif mark[0] == "}" and scopes:
            scopes.pop()
    return functions


def choose(file: str, functions: list[Function], wanted: str | None) -> Function:
    names = [function.name for function in functions]
    if not names:
        sys.exit(f"draw: {file} defines no function outside a class")
    wanted = wanted or ("main" if "main" in names else names[-1])
    found = [function for function in functions if f"::{function.name}".endswith(f"::{wanted}")]
    if not found:
        sys.exit(f"draw: {file} defines no function {wanted}. It has {', '.join(names)}")
    if len(found) > 1:
        sys.exit(f"draw: {file} has several functions called {wanted}. Call the one to draw from a main()")
    return found[0]


def call_of(function: Function) -> str:
    if function.name == "main":
        return "__real_main(1, std::array<char*, 2>{argv[0]}.data())"
    generic = [name for name in function.template_parameters if not name.endswith("Space")]
    if generic or any(re.search(r"\bauto\b", parameter) for parameter in function.parameters):
        sys.exit(f"draw: {function.name} is generic, so its shapes are not known. Call it from a main()")
    spaces = ", ".join("axial::Sketch" for _ in function.template_parameters)
    names = (re.search(r"[\s&](\w+)$", parameter) for parameter in function.parameters)
    quoted = ", ".join(f'"{name[1] if name else "input"}"' for name in names)
    return f"draw::call(&::{function.name}{f'<{spaces}>' if spaces else ''}, sizes, {{{quoted}}})"


def library_flags() -> list[str]:
    if flags := os.environ.get("AXIAL_FLAGS"):
        return shlex.split(flags)
    printed = subprocess.run([ROOT / "dev", "flags"], stdout=subprocess.PIPE, text=True, check=False)
    if printed.returncode != 0:
        sys.exit("draw: the library could not be built")
    return shlex.split(printed.stdout.replace(str(ROOT), shlex.quote(str(ROOT))))


def build(file: str, source: str, call: str, program: Path) -> None:
    # All of the library must come before the macros of sketched.hpp.
    headers = [ROOT / "include" / name for name in re.findall(r'#\s*include\s*[<"](axial/\w+\.hpp)', source)]
    headers = [HERE / "own_file.hpp", *filter(Path.is_file, headers), HERE / "sketched.hpp"]
    command = [*shlex.split(os.environ.get("CXX", "g++")), f"-I{ROOT}/include"]
    # The library stands in for the single header.
    command += ["-DAXIAL_SHAPE_HPP", *(word for header in [*headers, file] for word in ("-include", str(header)))]
    command += ["-x", "c++", "-", "-x", "none", "-std=c++17", *library_flags(), "-Wl,--wrap=main", "-o", str(program)]
    if subprocess.run(command, input=START.format(call=call), text=True, stdout=sys.stderr, check=False).returncode:
        sys.exit(f"draw: {file} does not compile. Only a mistake in an operation on tensors can be drawn")


def main() -> int:
    parser = argparse.ArgumentParser(prog="draw", usage="./dev draw FILE.cpp [OPTION...]", allow_abbrev=False)
    parser.add_argument("file")
    parser.add_argument("--function")
    arguments, options = parser.parse_known_args()
    try:
        source = Path(arguments.file).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        sys.exit(f"draw: cannot read {arguments.file}: {error.strerror}")
    function = choose(arguments.file, functions_in(source), arguments.function)
    name = Path(arguments.file).name
    title = name if function.name == "main" else f"{function.name}, in {name}"
    with tempfile.TemporaryDirectory() as folder:
        program, picture = Path(folder, "draw"), Path(folder, "picture")
        build(arguments.file, source, call_of(function), program)
        # Without values, what the program prints would only mislead.
        status = subprocess.run([program, picture, title, *options], stdout=subprocess.DEVNULL, check=False).returncode
        if not picture.exists() and status not in (1, 2):
            sys.exit(f"draw: the program ended with the status {status} before its picture was drawn")
        if status == 0:
            sys.stdout.buffer.write(picture.read_bytes())
    return status


if __name__ == "__main__":
    sys.exit(main())
