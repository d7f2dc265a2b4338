"""Axial's form of ONNX's convolutions, pools, recurrent layers and batch normalisation.

Automatic padding is resolved into explicit padding, and the gates put into PyTorch's order.
"""

import numpy as np
from translate import NEW, NoCounterpart, Node, listed, names, translates

OUT = "A<8>"


def slides(node: Node, kernel: list[int]) -> list[str]:
    """The stride, padding and dilation along each spatial axis."""
    found, count, automatic = [], len(kernel), node.get("auto_pad", "")
    for i, size in enumerate(node.inputs[0].shape[2:]):
        stride, dilation = (node.get(name, [1] * count)[i] for name in ("strides", "dilations"))
        before, after = node.get("pads", [0] * 2 * count)[i::count]
        reach = (kernel[i] - 1) * dilation + 1
        if automatic.startswith("SAME"):
            total = reach - stride if node.op == "ConvTranspose" else (size - 1) // stride * stride + reach - size
            before = (total + (automatic == "SAME_LOWER")) // 2
            after = total - before
        after -= node.get("output_padding", [0] * count)[i]
        if node.get("output_shape"):
            after = (size - 1) * stride + reach - node.get("output_shape")[i]
        padding = "CeilPadding" if node.get("ceil_mode", 0) else "Padding"
        found.append(f"{stride}, {padding}<{before}, {after}>, {dilation}")
    return found


@translates("Conv", "ConvTranspose", "ConvInteger", "QLinearConv")
def convolve(node: Node) -> str:
    weight = node.inputs[3 if node.op == "QLinearConv" else 1]
    kernel = list(weight.shape[2:])
    taps = [f"Taps<{i}, {size}>" for i, size in enumerate(kernel)]
    windows = listed(f"Sliding<A<{i + 2}>, {taps[i]}, {slide}>" for i, slide in enumerate(slides(node, kernel)))
    x, w = (
        node.tensor(),
        node.tensor(weight, [*(["A<1>", OUT] if node.op == "ConvTranspose" else [OUT, "A<1>"]), *taps]),
    )
    if node.op == "ConvInteger":
        x, w = f"cast<int>({x}) - {node.number(node.inputs[2])}", f"cast<int>({w})"
    if node.op != "QLinearConv":
        return f"{'conv_transpose' if node.op == 'ConvTranspose' else 'conv'}<A<1>, {windows}>({x}, {w})"
    of_x, of_w, of_y = (listed(node.tensor(node.inputs[i].reshape([])) for i in (j, j + 1)) for j in (1, 4, 6))
    return f"quantize(conv<A<1>, {windows}>(dequantize({x}, {of_x}), dequantize({w}, {of_w})), {of_y})"


@translates("MaxPool", "AveragePool")
def pool(node: Node) -> str:
    if node.output_count > 1:
        raise NoCounterpart
    kernel = node.get("kernel_shape")
    windows = listed(f"Windowed<A<{i + 2}>, {kernel[i]}, {slide}>" for i, slide in enumerate(slides(node, kernel)))
    if node.op == "MaxPool":
        return f"max_pool<{windows}>({node.tensor()})"
    return f"avg_pool<{windows}>({node.tensor()}, PoolCount({node.number(node.get('count_include_pad', 0))}))"


@translates("GlobalMaxPool", "GlobalAveragePool")
def pool_all(node: Node) -> str:
    return node.kept(f"{'max' if 'Max' in node.op else 'mean'}<A<2>, A<3>>({node.tensor()})", [2, 3])


@translates("MaxUnpool")
def unpool(node: Node) -> str:
    raise NoCounterpart


@translates("BatchNormalization")
def batch_norm(node: Node) -> list[str]:
    x = node.let(node.tensor())
    gain, bias, mean, variance = (node.let(node.tensor(array, ["A<1>"])) for array in node.inputs[1:])
    rest = f"{gain}, {bias}, {node.number(node.get('epsilon', 1e-5), whole=False)}"
    if not node.get("training_mode"):
        return [f"batch_norm<A<1>>({x}, {mean}, {variance}, {rest})"]
    running = [f"{old} * 0.9 + {new}<Except<A<1>>>({x}) * 0.1" for old, new in [(mean, "mean"), (variance, "variance")]]
    return [f"batch_norm<A<1>>({x}, {rest})", *running]


@translates("RNN", "GRU", "LSTM")
def recur(node: Node) -> list[str]:
    # Only with uniform weights does it not matter where a GRU resets.
    if node.optional(7) is not None or (node.op == "GRU" and np.ptp(node.inputs[2]) > 0):
        raise NoCounterpart
    order = {"RNN": [0], "GRU": [1, 0, 2], "LSTM": [0, 2, 3, 1]}[node.op]
    kind = f"nn::{node.op.title()}<A<2>, {NEW}>"
    biases = np.zeros(2 * node.inputs[1].shape[1], "float32") if node.optional(3) is None else node.inputs[3][0]

    def part(array: np.ndarray, *axes: str) -> str:
        return node.tensor(np.concatenate([np.split(array, len(order))[i] for i in order]), [f"{kind}::Gates", *axes])

    first, second = np.split(biases, 2)
    maps = f"{{{part(node.inputs[1][0], 'A<2>')}, {part(first)}}}, {{{part(node.inputs[2][0], NEW)}, {part(second)}}}"
    layout = node.get("layout", 0)
    x = node.tensor(axes=names([1, 0, 2] if layout else [0, 1, 2]))
    result = node.let(f"{kind}({maps}).along<A<0>>({x})")
    state = node.kept(f"{result}.state{'.hidden' if node.op == 'LSTM' else ''}", [layout])
    return [node.kept(f"{result}.outputs", [1 + layout]), state][-node.output_count :]
