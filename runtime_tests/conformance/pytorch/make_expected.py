"""Writes expected.safetensors: inputs, weights and PyTorch's flattened results, with zeros for padding.

Recurrent layers get packed sequences. All else gets each sequence or image alone.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional as f
from torch.nn.utils import rnn

LENGTHS = [4, 9, 1, 7]
HEIGHTS, WIDTHS = [7, 4], [5, 8]

torch.manual_seed(0)
torch.set_grad_enabled(False)
given: dict[str, Tensor] = {}
found: dict[str, Tensor] = {}


def drawn(name: str, *sizes: int) -> Tensor:
    given[name] = torch.randn(sizes) / 2
    return given[name]


def each(name: str, parts: list[Tensor], function: Callable[[Tensor], Tensor]) -> None:
    results = [function(part[None])[0] for part in parts]
    batch = torch.zeros(len(results), *torch.tensor([result.shape for result in results]).amax(0).tolist())
    for row, result in zip(batch, results, strict=True):
        row[tuple(map(slice, result.shape))] = result
    found[name] = batch


frames = drawn("frames", 4, 9, 6)
lines = [row[:length].T for row, length in zip(frames, LENGTHS, strict=True)]
w, b, grouped, depthwise = drawn("w", 5, 6, 3), drawn("b", 5), drawn("grouped", 4, 3, 3), drawn("depthwise", 6, 1, 3)
each("conv", lines, lambda x: f.conv1d(x, w, b, stride=2, padding=2, dilation=2))
each("conv.grouped", lines, lambda x: f.conv1d(x, grouped, padding=1, groups=2))
each("conv.depthwise", lines, lambda x: f.conv1d(f.pad(x, (2, 0)), depthwise, groups=6))
each("conv.transposed", lines, lambda x: f.conv_transpose1d(x, w.transpose(0, 1), b, 2, 1, 1))
each("max", lines, lambda x: f.max_pool1d(x, 3, 2, 1))
each("mean", lines, lambda x: f.avg_pool1d(x, 3, 2, 1, count_include_pad=False))
each("mean.window", lines, lambda x: f.avg_pool1d(x, 3, 2, 1))

pixels = drawn("pixels", 2, 16, 7, 8)
images = [image[:, :height, :width] for image, height, width in zip(pixels, HEIGHTS, WIDTHS, strict=True)]
w2 = drawn("w2", 7, 16, 3, 2)
each("conv2", images, lambda x: f.conv2d(x, w2, stride=(2, 1), padding=(1, 0)))
each("conv2.transposed", images, lambda x: f.conv_transpose2d(x, w2.transpose(0, 1), stride=(1, 2), dilation=(2, 1)))
each("max2", images, lambda x: f.max_pool2d(x, 2))
each("mean2", images, lambda x: f.avg_pool2d(x, 3, (1, 2), 1, count_include_pad=False))
found["conv3"] = f.conv3d(drawn("voxels", 1, 6, 4, 5, 3), drawn("w3", 5, 6, 3, 2, 2), padding=(1, 0, 0))[0]

packed = rnn.pack_padded_sequence(frames, torch.tensor(LENGTHS), batch_first=True, enforce_sorted=False)
hidden, cell = drawn("hidden", 4, 4, 5), drawn("cell", 4, 4, 5)
for name, layer, state in [
    ("rnn", nn.RNN(6, 5), None),
    ("relu", nn.RNN(6, 5, nonlinearity="relu"), hidden[:1]),
    ("gru", nn.GRU(6, 5, num_layers=2), hidden[:2]),
    ("lstm", nn.LSTM(6, 5, num_layers=2, bidirectional=True), (hidden, cell)),
]:
    outputs, ends = layer(packed, state)
    given.update({f"{name}.{key}": value for key, value in layer.state_dict().items()})
    found[f"{name}.outputs"] = rnn.pad_packed_sequence(outputs, batch_first=True)[0]
    found[f"{name}.hidden"], found[f"{name}.cell"] = ends if name == "lstm" else (ends, torch.zeros(0))

valid = torch.cat([line.T for line in lines])
labels, others = torch.arange(len(valid)) * 5 % 6, torch.cos(valid)
found["losses"] = torch.stack([
    f.mse_loss(valid, others),
    f.l1_loss(valid, others),
    f.huber_loss(valid, others, delta=0.7),
    f.binary_cross_entropy(valid.sigmoid(), others.abs()),
    f.multi_margin_loss(valid, labels, margin=0.5) * 6,
    f.cross_entropy(valid, labels),
    f.cross_entropy(valid, labels, label_smoothing=0.2),
    f.cross_entropy(valid, others.softmax(1)),
])  # fmt: skip
found["batch_norm"] = f.batch_norm(valid, None, None, drawn("gain", 6), drawn("shift", 6), training=True)

for kernel, stride, padding in [(2, 2, 1), (3, 2, 1), (2, 3, 0), (5, 3, 1)]:
    window = {"kernel_size": kernel, "stride": stride, "padding": padding, "ceil_mode": True}
    name = f"ceil.{kernel}.{stride}"
    each(f"{name}.max", lines, partial(f.max_pool1d, **window))
    each(f"{name}.mean", lines, partial(f.avg_pool1d, count_include_pad=False, **window))
    each(f"{name}.window", lines, partial(f.avg_pool1d, **window))
each("ceil.dilated", lines, lambda x: f.max_pool1d(x, 2, 3, 1, 2, ceil_mode=True))
each("ceil.images", images, lambda x: f.avg_pool2d(x, (3, 2), (2, 3), (1, 0), ceil_mode=True))

planes = [image[:2] for image in images]
each("bilinear", planes, lambda x: f.interpolate(x, (5, 11), mode="bilinear"))
each("bilinear.corners", planes, lambda x: f.interpolate(x, (5, 11), mode="bilinear", align_corners=True))
each("nearest", planes, lambda x: f.interpolate(x, (5, 11), mode="nearest"))
each("nearest.exact", planes, lambda x: f.interpolate(x, (5, 11), mode="nearest-exact"))
bell = torch.exp(-((torch.arange(-2, 3) / 1.7) ** 2) / 2)
blur = (torch.outer(bell, bell) / bell.sum() ** 2).expand(2, 1, 5, 5)
each("blur", planes, lambda x: f.conv2d(x, blur, padding=2, groups=2))


def warped(x: Tensor) -> Tensor:
    height, width = x.shape[2:]
    down = (torch.arange(height) - 0.75) / (height - 1)
    across = (torch.arange(width) + 1.5) / (width - 1)
    grid = torch.stack(torch.meshgrid(across, down, indexing="xy"), -1) * 2 - 1
    return f.grid_sample(x, grid[None], padding_mode="border", align_corners=True)


each("warp", planes, warped)

gain, shift = given["gain"], given["shift"]
found["norms"] = torch.stack([
    f.layer_norm(valid, [6], gain, shift, 0.3),
    f.rms_norm(valid, [6], gain, 0.3),
    f.normalize(valid, eps=1.2),
    f.batch_norm(valid, None, None, gain, shift, training=True, eps=0.3),
    f.batch_norm(valid, shift, gain.abs(), gain, shift, eps=0.3),
])  # fmt: skip
targets = torch.where(f.one_hot(labels, 6) == 1, 0.1, 0.9 / 5)
found["smoothed"] = f.kl_div(valid.log_softmax(1), targets, reduction="none").sum(1)
angles = torch.arange(9)[:, None] / torch.logspace(-1, 3, 3, base=4)
found["positions"] = torch.cat([angles.sin(), angles.cos()], 1)

results = {name: x.flatten().clone() for name, x in found.items()}
save_file({**results, **given}, Path(__file__).with_name("expected.safetensors"))
