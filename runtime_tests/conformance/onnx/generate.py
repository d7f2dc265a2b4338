"""usage: generate.py NODE_TESTS OUTPUT

Writes ONNX's node tests as C++ cases, and checks that docs/conformance.md gives their count and those left out.
"""

import re
import sys
from pathlib import Path

import layers  # noqa: F401
import onnx
from onnx import helper, numpy_helper
from translate import TRANSLATORS, Array, NoCounterpart, Node

DOCS = Path(__file__).resolve().parents[3] / "docs/conformance.md"


def arrays_in(folder: Path, kind: str) -> list[Array]:
    return [numpy_helper.to_array(onnx.load_tensor(str(file))) for file in sorted(folder.glob(f"*/{kind}_*.pb"))]


def text_of(arrays: list[Array]) -> str:
    numbers = [[array.ndim, *array.shape, *array.astype(float).ravel().tolist()] for array in arrays]
    return " ".join(map(str, sum(numbers, [len(arrays)])))


def main() -> int:
    functions: dict[str, str] = {}
    cases, left_out = [], []
    for folder in sorted(Path(sys.argv[1]).iterdir()):
        name, nodes = folder.name.removeprefix("test_"), onnx.load(str(folder / "model.onnx")).graph.node
        # The only constants among these cases are empty, and stand for inputs that are not given.
        absent = {"", *(node.output[0] for node in nodes if node.op_type == "Constant")}
        nodes = [node for node in nodes if node.op_type != "Constant"]
        if len(nodes) != 1 or nodes[0].op_type not in TRANSLATORS or name.endswith("_expanded"):
            continue
        given, expected = iter(arrays_in(folder, "input")), arrays_in(folder, "output")
        attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in nodes[0].attribute}
        node = Node(
            nodes[0].op_type,
            attributes,
            [None if slot in absent else next(given) for slot in nodes[0].input],
            len(expected),
        )
        try:
            body = node.body(TRANSLATORS[node.op](node))
        except NoCounterpart:
            left_out.append(name)
            continue
        function = functions.setdefault(body, f"run_{len(functions)}")
        cases.append(f'{{"{name}", {function}, "{text_of(node.passed)}", "{text_of(expected)}"}},')
    definitions = [f"static Arrays {function}(const Arrays& x) {{ {body} }}" for body, function in functions.items()]
    lines = ['#include "cases.hpp"', *definitions, "std::vector<Case> all_cases() { return {", *cases, "}; }", ""]

    docs = DOCS.read_text()
    listed = re.findall(r"`test_(\w+)`", docs)
    if onnx.__version__ in docs and (f"{len(cases)} cases" not in docs or sorted(listed) != left_out):
        print(f"{DOCS} should tell of {len(cases)} cases, and list {left_out}", file=sys.stderr)
        return 1
    Path(sys.argv[2]).write_text("\n".join(lines))
    return 0


if __name__ == "__main__":
    sys.exit(main())
