"""Writes a static assertion for each row of data_ops.tsv into the file that the argument names.

The table holds results of RETURNN's `Data` class, kept where they agree with matching axes by name. Its columns are the
operation, the input, the argument and the result. `()` is no axes, `-` no argument, and `1` a `Broadcast` axis.
"""

import csv
import sys
from pathlib import Path

AXES = {"B": "Batch", "T": "Time", "U": "TagU", "H3": "H3", "W5": "W5", "F8": "Feature<8>", "F6": "Feature<6>"}
RULES = {
    "copy_as_batch_major": "MoveRole<{}, BatchRole, 0>",
    "copy_as_time_major": "MoveRole<{}, TimeRole, 0>",
    "copy_with_feature_last": "MoveRole<{}, FeatureRole, -1>",
    "copy_as_batch_feature_major": "BatchFeatureMajor<{}>",
    "copy_as_bt_or_tb_major": "BtOrTbMajor<{}>",
    "copy_as_batch_spatial_major": "BatchSpatialMajor<{}>",
    "copy_time_flattened": "FlattenTime<{}>",
    "copy_template_excluding_time_dim": "ExcludeRole<{}, TimeRole>",
    "get_bc_spatial_batch_shape": "BroadcastShape<{}>",
}
# The parts of the names of our axes that the reference's tags stand for.
TAGS = {"stag:tag_t": "stag:time", "stag:tag_u": "stag:tagu"}


def axes_of(text: str) -> list[str]:
    return [AXES.get(token, token) for token in text.split() if token != "()"]


def shape(axes: list[str]) -> str:
    return f"Shape<{', '.join(axes)}>"


def described(source: list[str], text: str, result: str) -> str:
    description = "" if text == "()" else TAGS.get(text, text)
    parse = f'get_axes_from_description<{shape(source)}>("{description}")'
    if result == "error":
        return f"is_refused<{shape(source)}, {', '.join(map(repr, description))}>"
    return f"are({parse}, {{{', '.join(str(source.index(axis)) for axis in axes_of(result))}}})"


def assertion(op: str, source_text: str, argument: str, result: str) -> str:
    source, expected = axes_of(source_text), axes_of(result)
    s, x = shape(source), f"of<{shape(source)}>()"
    if op == "get_axes_from_description":
        return described(source, argument, result)
    if op == "get_default_new_axis_for_dim_tag":
        return f"{op}<{s}, {AXES[argument]}>() == {result}"
    stand_ins = source
    if op == "copy_move_axis":
        old, new = map(int, argument.split())
        moved = source[old] if -len(source) <= old < len(source) else f"Nth<AllAxes, {old}>"
        rule, call = f"MoveAxis<{s}, {moved}, {new}>", f"{op}<{moved}, {new}>({x})"
    elif op == "copy_add_batch_dim":
        rule, call = f"AddBatchAxis<{s}, {argument}>", f"{op}<{argument}>({x})"
        expected = ["Broadcast<Batch>" if axis == "Batch" else axis for axis in expected]
    elif op.startswith("copy_compatible_to"):
        stand_ins = axes_of(argument)
        name, tag = ("UnbroadcastTo", ", unbroadcast") if op.endswith("unbroadcast") else ("CompatibleTo", "")
        rule, call = f"{name}<{s}, {shape(stand_ins)}>", f"copy_compatible_to({x}, of<{shape(stand_ins)}>(){tag})"
    elif op == "get_common_data":
        others = [shape(axes_of(other)) for other in argument.split("|")]
        rule, call = f"CommonData<{s}, {', '.join(others)}>", f"{op}({x}{''.join(f', of<{o}>()' for o in others)})"
    else:
        rule, call = RULES[op].format(s), f"{op}({x})"
    if op == "copy_time_flattened":
        call = f"{op}(of<Data<{', '.join(source)}>>()).shape()"
        expected = ["Packed<Batch, Time>" if axis == "Batch" else axis for axis in expected]
    if result == "error":
        return f"is_error_v<rules::{rule}>"
    expected = [f"Broadcast<{stand_ins[i]}>" if axis == "1" else axis for i, axis in enumerate(expected)]
    return f"both_are<{shape(expected)}, rules::{rule}, decltype({call})>"


def main() -> None:
    with Path(__file__).with_name("data_ops.tsv").open() as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    lines = [f'static_assert({assertion(*row)}, "line {number}");' for number, row in enumerate(rows, 2)]
    Path(sys.argv[1]).write_text("\n".join(['#include "rows.hpp"', *lines, ""]))
    print(f"{len(lines)} rows")


if __name__ == "__main__":
    main()
