"""Makes programs that must not compile from the one list of operations, and checks that the list is whole."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUPPORT = ROOT / "runtime_tests/support"
LIST = (SUPPORT / "operations.inc").read_text()
ROWS: list[tuple[str, str]] = re.findall(r"^OPERATION\(\w+, ([\w |]+), (.*)\)$", LIST, re.MULTILINE)
OPERANDS = re.sub(
    r"^#(pragma|include).*",
    "",
    (SUPPORT / "marks.hpp").read_text() + (SUPPORT / "operands.hpp").read_text(),
    flags=re.MULTILINE,
)
START = f"""#include <axial/reflect.hpp>
#include "axes.hpp"
struct Row : Dynamic {{}};
struct Column : Dynamic {{}};
struct Channel : Dynamic, FeatureRole {{}};
using Key = Prime<Time>;
using Space = Host;
{OPERANDS}
"""
USAGES: list[tuple[str, str, str]] = re.findall(
    r'^AXIAL_USAGE\((\w+), (\w+), "(.*)"\)$', (ROOT / "include/axial/rules/usage.inc").read_text(), re.MULTILINE
)
# Where operations are declared, and the functions there that give no tensor.
HEADERS = [
    "ops/**/*.hpp",
    *(f"nn/{name}.hpp" for name in ["beam_search", "grouped_dot", "sample"]),
    *(f"shape/{name}.hpp" for name in ["add_axes", "layout_copies", "templates"]),
]
# These answer a habit by their own rule.
TAKE_ANY_COUNT = {"concat"}
MAY_NAME_NONE = {
    "conv",
    "conv_transpose",
    "copy_add_spatial_dim",
    "copy_add_feature_dim",
    "get_sequence_mask_broadcast",
    "batched_uniq",
}
OPTIONS = {"bias", "gold", "mask", "scale", "sliding_window"}
NO_OPERATIONS = {"cuda_capture", "get_combined_beam", "operator"}


def made_wrong(expression: str, number: int) -> str:
    """Takes the second form of the mark, with an axis of its own, since an error is reported only once."""
    expression = re.sub(r"\bAXIS\([^)]*\)", "Wrong", re.sub(r"\bFEATURE\([^)]*\)", "WrongFeature", expression))
    if (start := expression.find("OR(")) >= 0:
        depth, comma = 0, 0
        for end, letter in enumerate(expression[start:], start):
            depth += {"(": 1, ")": -1}.get(letter, 0)
            if letter == "," and depth == 1 and not comma:
                comma = end
            if letter == ")" and depth == 0:
                expression = expression[:start] + expression[comma + 1 : end].strip() + expression[end + 1 :]
                break
    return re.sub(r"\b(Wrong|WrongFeature)\b", rf"\1<{number}>", expression)


def habits() -> str:
    """Each operation as a method and with its axis by number, and without one if it needs one. The calls take turns."""
    text = '// shows: \n#include <axial/nn.hpp>\n#include "axes.hpp"\n'
    members = (ROOT / "include/axial/shape/layout_members.hpp").read_text()
    for number, (kind, name, usage) in enumerate(USAGES):
        calls = (
            []
            if kind == "maker" or f" {name}(" in members
            else [f"x.{name}<Time>()", f"x.{name}(0, 1)"][number % 2 :][:1]
        )
        if kind == "maker":
            calls.append(f"{name}(2, 3)")
        elif name not in TAKE_ANY_COUNT:
            needs_axis = re.match(rf"{name}<(Axis|Row|Key|In|From|Height|Vocab)\b", usage) and name not in MAY_NAME_NONE
            calls.append(f"{name}(x{', 1' * (number % 2)})" if needs_axis else f"{name}(x, {{0, 1}}, 1, 1, 1, 1)")
        for place, call in enumerate(calls):
            text += f"void habit{number}_{place}(const Data<Batch, Time>& x) {{ (void)x, (void){call}; }}  // mistake\n"
    for name in re.findall(
        r"^AXIAL_FOREIGN\(\w+, (\w+)", (ROOT / "include/axial/shape/foreign_names.inc").read_text(), re.M
    ):
        for place, call in enumerate([f"x.{name}(0, 1)", f"{name}(x, 1)"]):
            text += f"void {name}{place}(const Data<Batch, Time>& x) {{ (void){call}; }}  // mistake\n"
    return text


def write_programs(folder: Path) -> list[Path]:
    wrong = f'// shows: Wrong\n{START}#include "wrong_axes.hpp"\n'
    wrong += "using In = Operands<Data<Batch, Time, Channel>, Labels<Channel, Batch, Time>>;\n"
    passed_on = f"// shows: Heads\n{START}void example(const Data<Batch, Time, Channel>& x) {{\n"
    passed_on += "softmax<Heads>(x);  // mistake\nconst Operands<Invalid, Invalid> in{};\n"
    for number, (needs, expression) in enumerate(ROWS):
        if "no_axis" not in needs:
            wrong += f"void row{number}(const In& in) {{ (void)({made_wrong(expression, number)}); }}  // mistake\n"
        passed_on += f"(void)({expression});\n"
    programs = {folder / "every_operation.cpp": wrong, folder / "AxisNotFound.every.cpp": passed_on + "}\n"}
    programs[folder / "every_habit.cpp"] = habits()
    for path, text in programs.items():
        path.write_text(text)
    return list(programs)


def faults() -> list[str]:
    text = "".join(path.read_text() for pattern in HEADERS for path in (ROOT / "include/axial").glob(pattern))
    public = re.sub(r"^namespace (axial::)?detail \{.*?^\}  // namespace \1?detail", "", text, flags=re.M | re.S)
    public = re.sub(r"^auto\((\w+)\)", r"auto \1", public, flags=re.MULTILINE)
    names = set(re.findall(r"^(?!constexpr|template|using)\w[^(\n]* (\w+)[(][^;]*?\{$", public, re.MULTILINE))
    used = set(re.findall(r"\w+", " ".join(expression for _, expression in ROWS)))
    marks = [(needs, expression, len(re.findall(r"\b(?:AXIS|FEATURE|OR)\(", expression))) for needs, expression in ROWS]
    twins = re.findall(r'^    "(\w+)": ', (ROOT / "benchmarks/sweep/twins.py").read_text(), re.MULTILINE)
    labels = re.findall(r"^OPERATION\((\w+)", LIST, re.MULTILINE)
    return [
        *(
            f"the row {label} must stand once in operations.inc, and once in benchmarks/sweep/twins.py"
            for label in sorted({*labels, *twins})
            if labels.count(label) != 1 or twins.count(label) != 1
        ),
        *([] if len(names) > 150 else [f"only {len(names)} operations were found in the headers"]),
        *(f"{name} is in no row of operations.inc" for name in sorted(names - used - NO_OPERATIONS)),
        *(
            f"{name} is not in usage.inc"
            for name in sorted(names - NO_OPERATIONS - OPTIONS - {row[1] for row in USAGES})
        ),
        *(
            f"{row} needs either one mark or no_axis"
            for needs, row, count in marks
            if count + ("no_axis" in needs) != 1
        ),
    ]
