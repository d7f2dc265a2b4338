"""What takes PyTorch more than a line. Each skips its masks when no sequence has padding."""

from collections.abc import Callable
from math import inf, log

import torch
from operands import Operands
from torch import Tensor
from torch.nn import functional


def copied(d: Operands, *steps: str | tuple[str, int]) -> Tensor:
    """A copy for each step. A step names the next order, or an axis and its new place."""
    x, order = d.x, d.order
    for step in steps:
        if not isinstance(step, str):
            others = order.replace(step[0], "")
            step = others[: step[1]] + step[0] + others[step[1] :]
        x, order = x.permute([order.index(axis) for axis in step]).clone(memory_format=torch.contiguous_format), step
    return x


def merged(d: Operands) -> Tensor:
    """With the new lengths, which Axial's result has too."""
    return (d.lengths * d.channels if d.is_ragged else None, d.btc(d.x).flatten(1))[1]


def moments(d: Operands, dimensions: tuple[int, ...]) -> tuple[Tensor, Tensor]:
    """The entries less their mean, and their variance, over the time and perhaps the channels."""
    count = d.counts * d.channels if d.c in dimensions else d.counts
    centered = d.masked(d.x - d.masked(d.x).sum(dimensions, keepdim=True) / count)
    return centered, centered.square().sum(dimensions, keepdim=True) / count


def standardized(d: Operands, dimensions: tuple[int, ...]) -> Tensor:
    if not d.is_ragged and dimensions == (2,):
        return functional.layer_norm(d.x, [d.time], eps=0.01)
    centered, variance = moments(d, dimensions)
    return centered * (variance + 0.01).rsqrt()


def rms_norm(d: Operands, has_gain: bool) -> Tensor:
    if d.c == 2:
        return functional.rms_norm(d.x, [d.channels], d.gain if has_gain else None, 1e-6)
    scaled = d.x * (d.x.square().mean(d.c, keepdim=True) + 1e-6).rsqrt()
    return scaled.mul_(d.gains) if has_gain else scaled


def times(d: Operands, weight: Tensor) -> Tensor:
    return d.x @ weight if d.c == 2 else weight.T @ d.x


def frames(d: Operands, x: Tensor, positions: Tensor) -> Tensor:
    """Each sequence at its own positions along the time."""
    sizes = [x.shape[i] if i != d.t else -1 for i in range(3)]
    return x.gather(d.t, positions.clamp(0, x.shape[d.t] - 1).expand(sizes))


def steps(d: Operands, count: int, first: int = 0) -> Tensor:
    return d.along(d.t, torch.arange(first, first + count))


def joined(d: Operands, x: Tensor, y: Tensor) -> Tensor:
    both, at = torch.cat([x, y], d.t), steps(d, 2 * d.time)
    return frames(d, both, torch.where(at < d.counts, at, at - d.counts + d.time)) if d.is_ragged else both


def tiled(d: Operands) -> Tensor:
    return frames(d, d.x, steps(d, 2 * d.time) % d.counts) if d.is_ragged else torch.cat([d.x, d.x], d.t)


def untiled(d: Operands) -> Tensor:
    sums = tiled(d).sum(d.c, keepdim=True)
    second = frames(d, sums, d.steps + d.counts) if d.is_ragged else sums.narrow(d.t, d.time, d.time)
    return sums.narrow(d.t, 0, d.time) + second


def repacked(d: Operands) -> Tensor:
    x = d.btc(d.x)
    if not d.is_ragged:
        return x.flatten(0, 1).softmax(1)
    return torch.empty(x.shape).index_put_([d.valid], x[d.valid].softmax(1))


def across(d: Operands) -> Tensor:
    """The position along the channels, less that along the time."""
    return d.along(d.c, torch.arange(d.channels)) - d.steps


def padded(x: Tensor, dimension: int, before: int, after: int, value: float = 0) -> Tensor:
    return functional.pad(x, [0, 0] * (2 - dimension) + [before, after], value=value)


def reflected(d: Operands, dimension: int) -> Tensor:
    if dimension == d.t and d.is_ragged:
        at = steps(d, d.time + 3, -2).abs()
        return frames(d, d.x, torch.minimum(at, 2 * d.counts - 2 - at))
    return functional.pad(d.x[None, None], ([0, 0] * (2 - dimension) + [2, 1] + [0, 0] * dimension), "reflect")


def permutation_inverse(d: Operands) -> Tensor:
    return torch.empty_like(d.permutation).scatter_(0, d.permutation, torch.arange(d.channels))


def diagonal(d: Operands) -> Tensor:
    return torch.diag_embed(d.bct(d.x))


def kept(d: Operands, x: Tensor, keep: Tensor) -> Tensor:
    """The frames of all sequences in one list, which costs less than padding them."""
    return d.btc(x)[d.btc(keep & d.mask if d.is_ragged else keep)[..., 0]]


def first_seen(d: Operands) -> Tensor:
    """For each id, its number among the distinct ones of its sequence."""
    first = torch.full_like(d.ids.narrow(d.t, 0, 1), d.time).repeat_interleave(d.channels, d.t)
    own = first.scatter_reduce_(d.t, d.ids, d.steps.expand_as(d.ids), "amin").gather(d.t, d.ids)
    return (own == d.steps).cumsum(d.t).gather(d.t, own) - 1


def absent(d: Operands) -> Tensor:
    best = torch.where(d.mask, d.x.argmax(d.c, keepdim=True), d.channels)
    seen = torch.zeros_like(d.flags.narrow(d.t, 0, 1)).repeat_interleave(d.channels + 1, d.t)
    return kept(d, d.ids, ~seen.scatter_(d.t, best, True).gather(d.t, d.ids))


def changes(d: Operands, labels: Tensor) -> Tensor:
    return labels != padded(labels, d.t, 1, -1, -1)


def greedy(d: Operands) -> Tensor:
    best = d.x.argmax(d.c, keepdim=True)
    return kept(d, best, changes(d, best) & (best != d.channels - 1))


def aligned(at: Tensor, inputs: Tensor, outputs: Tensor | int) -> Tensor:
    return (((at + 1) * (inputs + 1) / (outputs + 1)).round_().long() - 1).clamp_(min=0).minimum(inputs - 1)


def among_blanks(d: Operands) -> Tensor:
    places = aligned(d.steps, 2 * d.counts, d.counts)
    return torch.cat([torch.zeros_like(d.ids)] * 2, d.t).scatter_add_(d.t, places.expand_as(d.ids), d.masked(d.ids))


def edit_distance(d: Operands) -> Tensor:
    """A row of the table at a time, for the whole batch. A running minimum finds the insertions."""
    ours, theirs = d.btc(d.ids)[..., 0], d.btc(d.x).argmax(2)
    places = torch.arange(d.time + 1)
    row = places.expand(d.batch, -1)
    for i in range(d.time):
        best = torch.minimum(row[:, 1:] + 1, row[:, :-1] + (theirs != ours[:, i, None]))
        new = (functional.pad(best, [1, 0], value=i + 1) - places).cummin(1).values + places
        row = torch.where(d.valid[:, i, None], new, row) if d.is_ragged else new
    return row[d.sequences, d.lengths]


def attention(d: Operands, *, is_causal: bool = False, bias: Tensor | None = None, **options: float) -> Tensor:
    if d.is_ragged and not is_causal:
        hidden = torch.where(d.valid, 0.0, -inf)[:, None]
        bias = hidden if bias is None else bias + hidden
    q, k, mask = d.btc(d.x)[:, None], d.btc(d.y)[:, None], None if bias is None else bias[:, None]
    return functional.scaled_dot_product_attention(q, k, k, mask, is_causal=is_causal, **options)


def attend_in_window(d: Operands, window: int) -> Tensor:
    q, k = d.btc(d.x)[:, None], d.btc(d.y)[:, None]
    seen = torch.ones(d.time, d.time, dtype=torch.bool).tril().triu(1 - window)
    return functional.scaled_dot_product_attention(q, k, k, seen)


def attend_to_cache(d: Operands) -> Tensor:
    k, v = d.keys[:, None, : 2 * d.time], d.values[:, None, : 2 * d.time]
    past = d.lengths[:, None, None, None] if d.is_ragged else d.time
    seen = torch.arange(2 * d.time) <= torch.arange(d.time)[:, None] + past
    return functional.scaled_dot_product_attention(d.btc(d.x)[:, None], k, v, seen)


def rope(d: Operands) -> Tensor:
    first, second = d.hidden.chunk(2, d.c)
    pairs = first.shape[d.c]
    angles = (d.steps + d.counts) * d.along(d.c, 10000 ** (torch.arange(pairs) / -pairs))
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], d.c)


def three_from(d: Operands, first: Tensor | int) -> Tensor:
    at = (steps(d, 3) + first).expand([-1 if i == d.t else d.ids.shape[i] for i in range(3)])
    return frames(d, d.x, at) * ((at >= 0) & (at < d.counts))


def hinge(d: Operands) -> Tensor:
    return (d.x - d.x.gather(d.c, d.ids) + 1).relu_().sum(d.c) - 1


def cross_entropy(d: Operands, smoothing: float) -> Tensor:
    if d.c == 2:
        return functional.cross_entropy(d.x.flatten(0, 1), d.ids.flatten(), reduction="none", label_smoothing=smoothing)
    return functional.cross_entropy(d.x, d.ids[:, 0], reduction="none", label_smoothing=smoothing)


def mean_losses(d: Operands) -> Tensor:
    both = cross_entropy(d, 0.1).view_as(d.ids) + hinge(d).view_as(d.ids)
    return d.masked(both).sum() / d.lengths.sum()


def smoothing_entropy(d: Operands) -> Tensor:
    entropy = -0.9 * log(0.9) - 0.1 * log(0.1 / (d.channels - 1))
    return cross_entropy(d, 0.1 * d.channels / (d.channels - 1)) - entropy


def image(d: Operands, x: Tensor) -> Tensor:
    """As `[Batch, Channel, 1, Time]`. Where the channels lie last in memory, that is PyTorch's `channels_last`."""
    return d.bct(x)[:, :, None]


def conv(d: Operands, stride: int) -> Tensor:
    return functional.conv2d(image(d, d.masked(d.x)), d.taps[:, :, None], None, stride, (0, 1))


def ceil_pooled(d: Operands) -> Tensor:
    sums = functional.avg_pool2d(image(d, d.masked(d.x)), (1, 3), 2, (0, 1), True, divisor_override=1)
    return sums.div_(image(d, (d.counts + 2 - 2 * steps(d, sums.shape[3])).clamp(max=3)))


def averaged(d: Operands, pool: Callable[[Tensor], Tensor]) -> Tensor:
    """`pool` over the plane of the time and the channels, of the valid entries alone."""
    sums = pool(d.btc(d.masked(d.x))[:, None])
    return sums / pool(d.btc(d.mask.expand_as(d.x))[:, None].float()) if d.is_ragged else sums


def stretched(d: Operands, factor: float) -> Tensor:
    if not d.is_ragged:
        return functional.interpolate(image(d, d.x), scale_factor=(1.0, factor), mode="bilinear")
    at = ((steps(d, int(d.time * factor)) + 0.5) / factor - 0.5).clamp(min=0).minimum(d.counts - 1)
    return torch.lerp(frames(d, d.x, at.long()), frames(d, d.x, at.long() + 1), at.frac())


def sampled(d: Operands, rows: Tensor, columns: Tensor) -> Tensor:
    rows = rows.minimum(d.counts - 1) if d.is_ragged else rows
    grid = torch.stack([d.btc(columns * (2 / (d.channels - 1)) - 1), d.btc(rows * (2 / (d.time - 1)) - 1)], 3)
    return functional.grid_sample(d.btc(d.x)[:, None], grid, padding_mode="border", align_corners=True)


def blurred(d: Operands) -> Tensor:
    """The batch as the channels of a depthwise convolution."""
    bell = torch.arange(-3.0, 4).square().div(-2).softmax(0).expand(d.batch, 1, 7)
    x = functional.conv2d(d.btc(d.masked(d.x))[None], bell[..., None], padding=(3, 0), groups=d.batch)
    return functional.conv2d(x, bell[:, None], padding=(0, 3), groups=d.batch)


def unrolled(d: Operands, layer: torch.nn.Module) -> Tensor:
    x = d.x.permute(d.t, d.b, d.c)
    if not d.is_ragged:
        return layer(x)[0]
    return layer(torch.nn.utils.rnn.pack_padded_sequence(x, d.lengths, enforce_sorted=False))[0].data


def sampled_tokens(d: Operands) -> Tensor:
    best = d.btc(d.x).topk(min(4, d.channels))
    shares = (best.values / 1.5).softmax(2)
    shares *= shares.cumsum(2) - shares < 0.9
    return best.indices.gather(2, (shares / torch.empty_like(shares).exponential_()).argmax(2, keepdim=True))[..., 0]
