"""Axial's form of each ONNX operator, as C++ over the names in cases.hpp.

Negative axes, ids and bounds are resolved here, and sizes of 1 that stretch are dropped: Axial has neither.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Array = Any
TYPES = {
    "float32": "float",
    "float64": "double",
    "int32": "int",
    "int64": "std::int64_t",
    "uint8": "std::uint8_t",
    "bool": "bool",
}
NEW = "A<9>"


class NoCounterpart(Exception):
    """docs/conformance.md lists these cases, with the reason."""


def names(places: Iterable[int]) -> list[str]:
    return [f"A<{place}>" for place in places]


def listed(axes: Iterable[str]) -> str:
    return ", ".join(axes)


@dataclass
class Node:
    op: str
    attributes: dict[str, Any]
    inputs: list[Array]
    output_count: int
    # What the C++ function is given, and what it does before its result.
    passed: list[Array] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)

    @property
    def rank(self) -> int:
        return int(self.inputs[0].ndim)

    def get(self, name: str, default: Any = None) -> Any:  # noqa: ANN401
        value = self.attributes.get(name, default)
        return value.decode() if isinstance(value, bytes) else value

    def optional(self, slot: int) -> Array:
        return self.inputs[slot] if slot < len(self.inputs) else None

    def axis(self, default: int = 0) -> int:
        return int(self.get("axis", default)) % self.rank

    def axes(self, slot: int, rank: int) -> list[int]:
        """From an attribute, or in later versions from an input."""
        given = self.get("axes", self.optional(slot))
        return [] if given is None else [int(axis) % rank for axis in given]

    def tensor(self, array: Array = None, axes: list[str] | None = None, element: str = "") -> str:
        array = self.inputs[0] if array is None else array
        self.passed.append(array)
        parameters = [element or TYPES[array.dtype.name], *(names(range(array.ndim)) if axes is None else axes)]
        return f"in<{listed(parameters)}>(x[{len(self.passed) - 1}])"

    def stretching(self, array: Array, shape: tuple[int, ...], axes: list[str]) -> str:
        """An operand that NumPy broadcasts to `shape`."""
        kept = [i for i in range(-array.ndim, 0) if array.shape[i] == shape[i]]
        return self.tensor(array.reshape([shape[i] for i in kept]), [axes[i] for i in kept])

    def ids(self, array: Array, axis: int, axes: list[str]) -> str:
        return self.tensor(array % self.inputs[0].shape[axis], axes, f"Index<A<{axis}>>")

    def number(self, value: float, whole: bool = True) -> str:
        self.passed.append(np.array(value))
        return f"at(x[{len(self.passed) - 1}])" if whole else f"x[{len(self.passed) - 1}].values[0]"

    def let(self, expression: str) -> str:
        self.statements.append(f"const auto v{len(self.statements)} = {expression};")
        return f"v{len(self.statements) - 1}"

    def kept(self, expression: str, axes: list[int], keeps: bool = True) -> str:
        for axis in sorted(axes) if keeps else []:
            expression = f"expand_dims<A<{axis + 20}>, {axis}>({expression})"
        return expression

    def flat(self, expression: str, first: int = 0) -> str:
        return f"merge_as<{NEW}, {listed(names(range(first, self.rank)))}>({expression})"

    def body(self, results: str | list[str]) -> str:
        outputs = [results] if isinstance(results, str) else results[: self.output_count]
        return f"{' '.join(self.statements)} return {{{listed(f'out({result})' for result in outputs)}}};"


Translator = Callable[[Node], str | list[str]]
TRANSLATORS: dict[str, Translator] = {}


def translates(*ops: str) -> Callable[[Translator], Translator]:
    def register(translator: Translator) -> Translator:
        TRANSLATORS.update(dict.fromkeys(ops, translator))
        return translator

    return register


@translates("Transpose")
def transpose(node: Node) -> str:
    return f"transpose<{listed(names(node.get('perm', range(node.rank)[::-1])))}>({node.tensor()})"


@translates("Concat")
def concat(node: Node) -> str:
    return f"concat<A<{node.axis()}>>({listed(map(node.tensor, node.inputs))})"


@translates("Split")
def split(node: Node) -> list[str]:
    sizes = node.optional(1)
    amount = str(node.output_count) if sizes is None else f"{{{listed(map(node.number, sizes))}}}"
    parts = node.let(f"split_into<A<{node.axis()}>>({node.tensor()}, {amount})")
    return [f"{parts}[{i}]" for i in range(node.output_count)]


@translates("Slice")
def slice_axes(node: Node) -> str:
    x, starts, ends, steps = node.tensor(), node.inputs[1], node.inputs[2], node.optional(4)
    for i, axis in enumerate(node.axes(3, node.rank) or range(len(starts))):
        size = node.inputs[0].shape[axis]
        begin, end, step = slice(starts[i], ends[i], 1 if steps is None else steps[i]).indices(size)
        if step < 0:
            x, begin, end, step = f"reverse<A<{axis}>>({x})", size - 1 - begin, size - 1 - end, -step
        x = f"slice<A<{axis}>>({x}, {listed(map(node.number, [begin, end, step]))})"
    return x


@translates("Pad")
def pad(node: Node) -> str:
    x, pads, mode = node.tensor(), node.inputs[1], node.get("mode")
    filler = node.number(node.inputs[2], whole=False) if mode == "constant" else f"PadMode::{mode}"
    for axis in range(node.rank):
        x = f"pad<A<{axis}>>({x}, {node.number(pads[axis])}, {node.number(pads[axis + node.rank])}, {filler})"
    return x


@translates("Tile")
def tile(node: Node) -> str:
    x = node.tensor()
    for axis, repeats in enumerate(node.inputs[1]):
        x = f"tile<A<{axis}>>({x}, {node.number(repeats)})"
    return x


@translates("Expand")
def expand(node: Node) -> str:
    shape = np.broadcast_shapes(node.inputs[0].shape, tuple(node.inputs[1]))
    source = node.stretching(node.inputs[0], shape, names(range(len(shape))))
    return f"copy_compatible_to({source}, {node.tensor(np.zeros(shape))}, unbroadcast)"


@translates("Squeeze")
def squeeze(node: Node) -> str:
    return f"squeeze<{listed(names(node.axes(1, node.rank)))}>({node.tensor()})"


@translates("Unsqueeze")
def unsqueeze(node: Node) -> str:
    return node.kept(node.tensor(), node.axes(1, node.rank + len(node.get("axes", node.optional(1)))))


def element_ids(node: Node) -> tuple[str, list[str]]:
    axes = [NEW if axis == node.axis() else f"A<{axis}>" for axis in range(node.rank)]
    return node.ids(node.inputs[1], node.axis(), axes), axes


@translates("Gather")
def gather(node: Node) -> str:
    return (
        f"gather({node.tensor()}, {node.ids(node.inputs[1], node.axis(), names(range(10, 10 + node.inputs[1].ndim)))})"
    )


@translates("GatherElements")
def gather_elements(node: Node) -> str:
    return f"gather({node.tensor()}, {element_ids(node)[0]})"


@translates("GatherND")
def gather_nd(node: Node) -> str:
    x, ids, batch = node.tensor(), node.inputs[1], node.get("batch_dims", 0)
    axes = names([*range(batch), *range(10 + batch, 9 + ids.ndim)])
    for i in range(ids.shape[-1]):
        x = f"gather({x}, {node.ids(ids[..., i], batch + i, axes)})"
    return x


@translates("Scatter", "ScatterElements", "ScatterND")
def scatter(node: Node) -> str:
    if node.get("reduction") == "mul":
        raise NoCounterpart
    if node.op == "ScatterND":
        ids, axes = node.ids(node.inputs[1].squeeze(-1), 0, [NEW]), [NEW, *names(range(1, node.rank))]
    else:
        ids, axes = element_ids(node)
    function = "scatter_add" if node.get("reduction") == "add" else "scatter"
    return f"{function}({node.tensor()}, {ids}, {node.tensor(node.inputs[2], axes)})"


@translates("ReverseSequence")
def reverse_sequence(node: Node) -> str:
    batch = node.get("batch_axis")
    time = f"Under<{batch}>"
    x = node.let(node.tensor(axes=[f"A<{batch}>" if axis == batch else time for axis in range(2)]))
    whole = node.let(f"with_lengths<{time}>({x}, {node.tensor(node.inputs[1], names([batch]))})")
    # ONNX keeps what lies in the padding.
    return f"where(sequence_mask<{time}>({whole}), fill_padding(reverse<{time}>({whole}), 0), {x})"


@translates("Trilu")
def trilu(node: Node) -> str:
    k = node.number(0 if node.optional(1) is None else node.inputs[1])
    bounds = f"{k}, INT64_MAX" if node.get("upper", 1) else f"INT64_MIN, {k}"
    return f"band_part<{listed(names(range(node.rank)[-2:]))}>({node.tensor()}, {bounds})"


@translates("EyeLike")
def eye_like(node: Node) -> str:
    k = node.number(node.get("k", 0))
    return f"band_mask<A<0>, A<1>>({node.tensor()}, {k}, {k})"


@translates("OneHot")
def one_hot(node: Node) -> str:
    depth, (off, on) = int(node.inputs[1]), node.inputs[2]
    ids = node.tensor(node.inputs[0] % depth, element=f"Index<{NEW}>")
    hot = f"one_hot<bool>({ids}, Size<{NEW}>{{{node.number(depth)}}})"
    return f"copy_move_axis<{NEW}, {node.get('axis', -1)}>(where({hot}, {node.number(on)}, {node.number(off)}))"


@translates("TopK")
def top_k(node: Node) -> list[str]:
    function = "top_k" if node.get("largest", 1) else "bottom_k"
    found = node.let(f"{function}<A<{node.axis(-1)}>>({node.tensor()}, {node.number(node.inputs[1][0])})")
    return [f"{found}.values", f"{found}.indices"]


def along_or_flat(node: Node) -> tuple[str, str]:
    return (f"A<{node.axis()}>", node.tensor()) if "axis" in node.attributes else (NEW, node.flat(node.tensor()))


@translates("Unique")
def unique(node: Node) -> list[str]:
    axis, x = along_or_flat(node)
    found = node.let(f"unique<{axis}>({x}, UniqueOrder::{'sorted' if node.get('sorted', 1) else 'first_seen'})")
    return [f"{found}.{part}" for part in ("values", "first", "inverse", "counts")]


@translates("Compress")
def compress(node: Node) -> str:
    (axis, x), mask = along_or_flat(node), node.inputs[1]
    return f"boolean_mask<{axis}>(slice<{axis}>({x}, 0, {node.number(len(mask))}), {node.tensor(mask, [axis])})"


@translates("Where")
def where(node: Node) -> str:
    return f"where({listed(map(node.tensor, node.inputs))})"


@translates("NonZero")
def nonzero(node: Node) -> str:
    found = node.let(f"nonzero<{NEW}>({node.tensor()})")
    return f"stack<A<8>>({listed(f'cast<int>(std::get<{axis}>({found}))' for axis in range(node.rank))})"


@translates("CumSum")
def cumsum(node: Node) -> str:
    which = ["inclusive", "exclusive", "reversed", "reversed_exclusive"][
        node.get("exclusive", 0) + 2 * node.get("reverse", 0)
    ]
    return f"cumsum<A<{int(node.inputs[1]) % node.rank}>>({node.tensor()}, Running::{which})"


@translates("ArgMax", "ArgMin")
def arg_extreme(node: Node) -> str:
    axis, function = node.axis(), node.op.lower()
    found = f"{function}<A<{axis}>>({node.tensor()})"
    if node.get("select_last_index"):
        last = node.number(node.inputs[0].shape[axis] - 1)
        found = f"{last} - cast<std::int64_t>({function}<A<{axis}>>(reverse<A<{axis}>>({node.tensor()})))"
    return node.kept(found, [axis], node.get("keepdims", 1))


REDUCTIONS = {
    "ReduceSum": "sum<{axes}>({x})",
    "ReduceMean": "mean<{axes}>({x})",
    "ReduceMax": "max<{axes}>({x})",
    "ReduceMin": "min<{axes}>({x})",
    "ReduceProd": "prod<{axes}>({x})",
    "ReduceLogSumExp": "logsumexp<{axes}>({x})",
    "ReduceLogSum": "log(sum<{axes}>({x}))",
    "ReduceL1": "sum<{axes}>(abs({x}))",
    "ReduceL2": "sqrt(sum<{axes}>({x} * {x}))",
    "ReduceSumSquare": "sum<{axes}>({x} * {x})",
}


@translates(*REDUCTIONS)
def reduce(node: Node) -> str:
    axes = node.axes(1, node.rank) or ([] if node.get("noop_with_empty_axes") else list(range(node.rank)))
    # No axis here is static, so that selector names none.
    reduced = REDUCTIONS[node.op].format(axes=listed(names(axes)) or "AllStatic", x=node.tensor())
    return node.kept(reduced, axes, node.get("keepdims", 1))


@translates("Softmax", "LogSoftmax")
def softmax(node: Node) -> str:
    return f"{'softmax' if node.op == 'Softmax' else 'log_softmax'}<A<{node.axis(-1)}>>({node.tensor()})"


@translates("LayerNormalization")
def layer_norm(node: Node) -> list[str]:
    inner = list(range(node.axis(-1), node.rank))
    axes, epsilon = listed(names(inner)), node.number(node.get("epsilon", 1e-5), whole=False)
    whole = node.let(node.tensor())
    gain, bias = (node.tensor(parameter.ravel(), [NEW]) for parameter in node.inputs[1:])
    normed = f"layer_norm<{NEW}>({node.flat(whole, inner[0])}, {gain}, {bias}, {epsilon})"
    sizes = listed(f"Size<{axis}>{{size<{axis}>({whole})}}" for axis in names(inner))
    spread = f"rsqrt(variance<{axes}>({whole}) + {epsilon})"
    return [
        f"split<{NEW}, {axes}>({normed}, {sizes})",
        node.kept(f"mean<{axes}>({whole})", inner),
        node.kept(spread, inner),
    ]


@translates("MatMul")
def matmul(node: Node) -> str:
    axes = names(range(node.rank))
    return f"dot<{axes[-1]}>({node.tensor()}, {node.tensor(node.inputs[1], [*axes[:-2], axes[-1], NEW])})"


@translates("MatMulInteger")
def matmul_integer(node: Node) -> str:
    a, b = (
        f"cast<int>({node.tensor(node.inputs[i], names([i, i + 1]))}) - {node.number(node.inputs[i + 2][0])}"
        for i in range(2)
    )
    return f"dot<A<1>>({a}, {b})"


@translates("Gemm")
def gemm(node: Node) -> str:
    steps = [-1 if node.get(flag) else 1 for flag in ("transA", "transB")]
    a, b = (node.tensor(node.inputs[i], names([i, i + 1][:: steps[i]])) for i in range(2))
    result = f"dot<A<1>>({a}, {b}) * {node.number(node.get('alpha', 1), whole=False)}"
    if node.optional(2) is None:
        return result
    shape = (node.inputs[0].shape[:: steps[0]][0], node.inputs[1].shape[:: steps[1]][1])
    beta = node.number(node.get("beta", 1), whole=False)
    return f"{result} + {node.stretching(node.inputs[2], shape, names([0, 2]))} * {beta}"


@translates("Resize", "Upsample")
def resize(node: Node) -> str:
    is_old = node.op == "Upsample"
    grid = node.get("coordinate_transformation_mode", "asymmetric" if is_old else "half_pixel")
    if node.get("mode") == "cubic" or grid.startswith("tf_"):
        raise NoCounterpart
    roundings = {"round_prefer_floor": "half_down", "round_prefer_ceil": "half_up", "floor": "down", "ceil": "up"}
    rounding = roundings[node.get("nearest_mode", "floor" if is_old else "round_prefer_floor")]
    x, sizes = node.tensor(), node.optional(3)
    for axis in (2, 3):
        # PyTorch takes the first entry for a size of 1.
        own = grid if grid != "pytorch_half_pixel" else "asymmetric" if sizes[axis] == 1 else "half_pixel"
        method = (
            f"Bilinear{{Grid::{own}}}"
            if node.get("mode") == "linear"
            else f"Nearest{{Grid::{own}, Rounding::{rounding}}}"
        )
        if sizes is None:
            x = f"resize_by<A<{axis}>>({x}, {method}, {node.number(node.inputs[-1][axis], whole=False)})"
        else:
            x = f"resize({x}, {method}, Size<A<{axis}>>{{{node.number(sizes[axis])}}})"
    return x


@translates("QuantizeLinear", "DequantizeLinear")
def quantize(node: Node) -> str:
    parameters = listed(node.tensor(parameter, names([1] * parameter.ndim)) for parameter in node.inputs[1:])
    return f"{node.op.removesuffix('Linear').lower()}({node.tensor()}, {parameters})"


@translates("DynamicQuantizeLinear")
def quantize_to_range(node: Node) -> list[str]:
    x = node.let(node.tensor())
    low = node.let(f"minimum(min<AllAxes>({x}), 0)")
    scale = node.let(f"(maximum(max<AllAxes>({x}), 0) - {low}) / 255")
    zero = node.let(f"quantize(-{low}, {scale})")
    return [f"quantize({x}, {scale}, {zero})", scale, zero]
