"""Writes gradients.safetensors: inputs, weights and PyTorch's gradients by them, flattened, with zeros for padding.

Each case differentiates the sum of the sines of all valid results, so that every entry has an adjoint of its own.
Recurrent layers get packed sequences, `ctc_loss` gets lengths, and all else gets the valid entries or each sequence.
PyTorch computes in doubles, from the stored floats.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional as f
from torch.nn.utils import rnn

LENGTHS = [3, 5, 1]
HEIGHTS, WIDTHS = [4, 3], [3, 5]

torch.manual_seed(0)
given: dict[str, Tensor] = {}
found: dict[str, Tensor] = {}


def drawn(name: str, *sizes: int) -> Tensor:
    given[name] = (torch.randn(sizes) / 2).double().requires_grad_()
    return given[name]


def case(name: str, results: Iterable[Tensor], *inputs: Tensor) -> None:
    """Stores the value, and then the gradient by each of the inputs."""
    value = torch.cat([result.flatten() for result in results]).sin().sum()
    gradients = torch.autograd.grad(value, inputs, retain_graph=True)
    found[name] = torch.cat([x.flatten() for x in [value, *gradients]])


def alone(name: str, parts: list[Tensor], function: Callable[[Tensor], Tensor], *inputs: Tensor) -> None:
    case(name, [function(part[None]) for part in parts], *inputs)


def sequences(x: Tensor) -> list[Tensor]:
    return [row[:length] for row, length in zip(x, LENGTHS, strict=True)]


frames, others = drawn("frames", 3, 5, 6), drawn("others", 3, 5, 6)
valid, other = torch.cat(sequences(frames)), torch.cat(sequences(others))
labels = torch.arange(len(valid)) * 5 % 6

weight, bias = drawn("linear.weight", 3, 6), drawn("linear.bias", 3)
activations: dict[str, Callable[[Tensor], Tensor]] = {
    "none": torch.clone,
    "relu": f.relu,
    "gelu": f.gelu,
    "gelu_tanh": partial(f.gelu, approximate="tanh"),
    "silu": f.silu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
}
for kind, activation in activations.items():
    case(f"Linear.{kind}", [activation(f.linear(valid, weight, bias))], frames, weight, bias)
case("Linear.rows", [f.linear(f.embedding(labels % 3, weight) * valid, weight, bias)], frames, weight, bias)

gain, shift = drawn("gain", 6), drawn("shift", 6)
case("layer_norm", [f.layer_norm(valid, [6], gain, shift)], frames, gain, shift)
case("rms_norm", [f.rms_norm(valid, [6], gain, 1e-6)], frames, gain)
case("batch_norm", [f.batch_norm(valid, None, None, gain, shift, training=True)], frames, gain, shift)

# Three steps of SGD with weight decay, each on another multiple of the frames, and then inference.
norm = nn.BatchNorm1d(6, momentum=0.3, eps=0.01).double()
norm.load_state_dict({"weight": gain, "bias": shift}, strict=False)
given.update({f"norm.{key}": value.clone() for key, value in norm.state_dict().items()})
optimizer = torch.optim.SGD(norm.parameters(), lr=0.05, weight_decay=0.5)
for step in range(1, 4):
    optimizer.zero_grad()
    norm(valid.detach() * step + step).sin().sum().backward()
    optimizer.step()
found["BatchNorm.trained"] = torch.cat([value.flatten() for value in norm.state_dict().values()])
case("BatchNorm.inference", [norm.eval()(valid)], frames, *norm.parameters())
case("BatchNorm.training", [norm.train()(valid)], frames, *norm.parameters())

values, offsets = drawn("values", 3, 5, 6), drawn("offsets", 2, 5, 5)
by_head = [[x.unflatten(1, (2, 3)).transpose(0, 1) for x in sequences(batch)] for batch in [frames, others, values]]
triples = list(zip(*by_head, strict=True))
attend = f.scaled_dot_product_attention
case("attention", [attend(*qkv) for qkv in triples], frames, others, values)
future = torch.full((5, 5), -torch.inf).triu(1)
biased = [attend(*qkv, (offsets + future)[:, :n, :n]) for qkv, n in zip(triples, LENGTHS, strict=True)]
case("attention.causal", biased, frames, others, values, offsets)

lines = [x.T for x in sequences(frames)]
w, b, taps = drawn("filter1d.weight", 2, 6, 3), drawn("filter1d.bias", 2), drawn("taps", 6, 3)
alone("conv1d", lines, lambda x: f.conv1d(x, w, b, stride=2, padding=2, dilation=2), frames, w, b)
alone("depthwise", lines, lambda x: f.conv1d(f.pad(x, (2, 0)), taps[:, None], groups=6), frames, taps)
alone("conv_transpose", lines, lambda x: f.conv_transpose1d(x, w.transpose(0, 1), b, 2, 1, 1), frames, w, b)
alone("max_pool", lines, lambda x: f.max_pool1d(x, 3, 2, 1), frames)
alone("avg_pool", lines, lambda x: f.avg_pool1d(x, 3, 2, 1, count_include_pad=False), frames)

pixels, w2, b2 = drawn("pixels", 2, 2, 4, 5), drawn("filter.weight", 3, 2, 3, 3), drawn("filter.bias", 3)
images = [image[:, :height, :width] for image, height, width in zip(pixels, HEIGHTS, WIDTHS, strict=True)]
alone("conv2d", images, lambda x: f.conv2d(x, w2, b2, stride=(2, 1), padding=(1, 0)), pixels, w2, b2)
alone("PreparedConv", images, lambda x: f.silu(f.conv2d(x, w2, b2, padding=1)), pixels, w2, b2)
alone("max_pool2d", images, lambda x: f.max_pool2d(x, 2, 1), pixels)
alone("avg_pool2d", images, lambda x: f.avg_pool2d(x, 3, (1, 2), 1), pixels)

packed = rnn.pack_padded_sequence(frames, torch.tensor(LENGTHS), batch_first=True, enforce_sorted=False)
stacked = [f"stack.{level}.{direction}" for level in ["first", "upper.0"] for direction in ["forward", "backward"]]
for kind, layer, paths in [
    ("Rnn", nn.RNN(6, 2), ["rnn"]),
    ("Gru", nn.GRU(6, 2), ["gru"]),
    ("Lstm", nn.LSTM(6, 2), ["lstm"]),
    ("Stacked", nn.GRU(6, 2, num_layers=2, bidirectional=True), stacked),
]:
    outputs, ends = layer.double()(packed)
    parameters = {
        f"{path}.{part}": own[place]
        for path, own in zip(paths, layer.all_weights, strict=True)
        for part, place in [("input.weight", 0), ("input.bias", 2), ("hidden.weight", 1), ("hidden.bias", 3)]
    }
    given.update(parameters)
    case(kind, [outputs.data, *(ends if kind == "Lstm" else [ends])], frames, *parameters.values())

case("mse", [f.mse_loss(valid, other)], frames, others)
case("l1_loss", [f.l1_loss(valid, other)], frames, others)
case("huber_loss", [f.huber_loss(valid, other, delta=0.7)], frames, others)
case("binary_log_loss", [f.binary_cross_entropy(valid.sigmoid(), other.sigmoid())], frames, others)
case("soft_cross_entropy", [f.cross_entropy(valid, other.softmax(1))], frames, others)
case("hinge_loss", [f.multi_margin_loss(valid, labels, margin=0.5) * 6], frames)
case("cross_entropy", [f.cross_entropy(valid, labels)], frames)
case("cross_entropy.smoothed", [f.cross_entropy(valid, labels, label_smoothing=0.2, reduction="none")], frames)
targets = torch.where(f.one_hot(labels, 6) == 1, 0.1, 0.9 / 5).double()
case("smoothing_cross_entropy", [f.kl_div(valid.log_softmax(1), targets, reduction="none").sum(1)], frames)

ctc = partial(f.ctc_loss, frames.log_softmax(2).transpose(0, 1), reduction="none")
case("ctc_loss", [ctc(torch.tensor([1, 4, 2, 2, 0]), LENGTHS, [2, 3, 0], blank=5).mean()], frames)
# The first sequence has no room for the blank between its equal labels.
case("ctc_loss.zeroed", [ctc(torch.tensor([3, 3, 1, 5, 1, 5, 2]), LENGTHS, [3, 3, 1], zero_infinity=True)], frames)

stored = {name: x.detach().float() if x.is_floating_point() else x for name, x in {**found, **given}.items()}
save_file(stored, Path(__file__).with_name("gradients.safetensors"))
