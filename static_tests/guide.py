"""Writes the entries of docs/error_guide.md from the programs in must_not_compile/ and unanswered/."""

import re
import textwrap
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs/error_guide.md"
MARK = "<!-- ./dev docs writes what follows. -->\n"
CHOICE = re.compile(r"^#ifndef FIXED\n(.*?)(?:^#else\n(.*?))?^#endif\n", re.MULTILINE | re.DOTALL)


def abridged(message: str) -> str:
    """The lines that name the error, the user's line and the sentence, without paths and the library's positions."""
    marks = "In instantiation of|required from here|error:|AXIAL_REFUSED"
    text = "\n".join(line for line in message.splitlines() if re.search(marks, line))
    for pattern, shown in [
        (r"^\S*/include/axial/\S* ", ""),
        (r"^\S*/(\w+\.cpp:\d+):\d+: *", r"\1: "),
        (r"\bp\d+::", ""),
        (r"\bauto:\d+", "auto"),
        (r"[‘’]", "'"),
        (r" >", ">"),
        (r'^ *\d+ \|.*AXIAL_REFUSED\(\w+, "(.*)"\);', r"\1"),
    ]:
        text = re.sub(pattern, shown, text, flags=re.MULTILINE)
    return "\n".join(textwrap.fill(line, 116, subsequent_indent="    ") for line in text.splitlines())


def entry(program: Path, title: str, message: str) -> str:
    text = program.read_text()
    story = " ".join(re.findall(r"^// (.*)", re.split("// shows:|#include", text)[0], re.MULTILINE))
    broken = re.sub(r"^(//|#include).*\n", "", CHOICE.sub(r"\1", text), flags=re.MULTILINE).strip()
    fix = "".join(textwrap.dedent(fixed) for _, fixed in CHOICE.findall(text))
    return (
        f"\n### {title}\n\n{textwrap.fill(story, 120)}\n\n```cpp\n{broken}\n```\n\n"
        f"```text\n{abridged(message)}\n```\n\nThe fix:\n\n```cpp\n{fix}```\n"
    )


def errors_in(output: str) -> str:
    """The first error, and any about the result of that."""
    lines = [line for line in output.splitlines() if re.search(r"^\S*: error:", line)]
    return "\n".join(lines[:1] + [line for line in lines[1:] if "Invalid" in line])


def check(messages: dict[Path, str], unanswered: dict[Path, str], rewrites: bool) -> list[str]:
    page = PAGE.read_text()
    fresh = page.split(MARK)[0] + MARK + "\n## Messages of the compiler's own\n"
    for program, output in sorted(unanswered.items()):
        if not errors_in(output):
            return [f"{program.name} compiles"]
        fresh += entry(program, program.stem.replace("_", " ").capitalize(), errors_in(output))
    fresh += "\n## Messages of Axial\n"
    fresh += "".join(entry(program, program.stem, message) for program, message in sorted(messages.items()))
    if rewrites:
        PAGE.write_text(fresh)
    return [] if rewrites or fresh.split() == page.split() else [f"{PAGE.name} is stale: run ./dev docs"]
