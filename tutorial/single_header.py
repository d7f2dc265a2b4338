"""Prints <axial/shape.hpp> as one file. ./dev header writes that to tutorial/axial_shape.hpp."""

import re
from pathlib import Path

INCLUDE = Path(__file__).resolve().parent.parent / "include"
OWN_INCLUDE = re.compile(r"^#include <(axial/.*?)>.*\n", re.MULTILINE)
# Compilers warn of these in a file that is not included.
HEADER_PRAGMA = re.compile(r"^#pragma once\n|^(//.*\n)*#pragma GCC system_header\n", re.MULTILINE)
START = """\
// The axes, rules and shapes of Axial in one file, without tensors. It needs C++17 and Boost.Mp11.
// Include it, or paste it above a program. In Compiler Explorer, add Boost under "Libraries".
// It is generated from <axial/shape.hpp> by ./dev header: do not edit it.
#ifndef AXIAL_SHAPE_HPP
#define AXIAL_SHAPE_HPP
"""


def flattened(name: str, parts: dict[str, str]) -> str:
    """The text of a file, whose headers go to `parts`. A list, and a header under an #if, stay where they are."""
    source = (INCLUDE / name).read_text(encoding="utf-8")

    def replace(include: re.Match[str]) -> str:
        before = source[: include.start()]
        under_if = before.count("\n#if") > before.count("\n#endif")
        if include[1] in parts:
            return ""
        if under_if or include[1].endswith(".inc"):
            return flattened(include[1], parts)
        parts[include[1]] = flattened(include[1], parts)
        return ""

    return HEADER_PRAGMA.sub("", OWN_INCLUDE.sub(replace, source))


def single_header() -> str:
    parts: dict[str, str] = {}
    parts["axial/shape.hpp"] = flattened("axial/shape.hpp", parts)
    body = "".join(f"\n// ---- <{name}> ----\n{text}" for name, text in parts.items())
    body = re.sub(r"(?m)^// First, because compilers print.*\n", "", body)
    return re.sub(r"\n{3,}", "\n\n", f"{START}{body}\n#endif  // AXIAL_SHAPE_HPP\n")


if __name__ == "__main__":
    print(single_header(), end="")
