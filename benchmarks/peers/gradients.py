"""Attention and layer norm in PyTorch, with their backward passes. The result is weighted and summed to one number."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch.nn import functional

Side = tuple[str, Callable[[], torch.Tensor]]


def gradient_of(work: Callable[..., torch.Tensor], inputs: list[torch.Tensor], weights: torch.Tensor) -> torch.Tensor:
    # The server asks for results and times in inference mode.
    with torch.inference_mode(False), torch.enable_grad():
        loss = torch.dot(work(*inputs).flatten(), weights.flatten())
        return torch.autograd.grad(loss, inputs)[0]


def attention(heads: str, depth: str, kind: str, *given_lengths: str) -> Iterator[Side]:
    lengths = torch.tensor([int(length) for length in given_lengths])
    size = int(lengths.max())
    # Causal queries never see the padding after them.
    is_masked = kind != "causal" and int(lengths.min()) < size
    mask = (torch.arange(size) < lengths[:, None])[:, None, None] if is_masked else None
    attend = partial(functional.scaled_dot_product_attention, attn_mask=mask, is_causal=kind == "causal")

    def by_time(*inputs: torch.Tensor) -> torch.Tensor:
        return attend(*(x.transpose(1, 2) for x in inputs)).transpose(1, 2)

    def composed(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        return (q @ k.mT * int(depth) ** -0.5 + hidden).softmax(-1) @ v

    hidden = torch.zeros(size, size).masked_fill(torch.ones(size, size).triu(1) * (kind == "causal") > 0, -torch.inf)
    if mask is not None:
        hidden = hidden.masked_fill(~mask, -torch.inf)
    dense = torch.contiguous_format
    weights, *inputs = (torch.randn(len(lengths), int(heads), size, int(depth)) for _ in range(4))
    expected = gradient_of(composed, [x.double().requires_grad_() for x in inputs], weights.double())
    ways: list[tuple[Callable[..., torch.Tensor], int]] = [(attend, 1), (composed, 1), (by_time, 2)]
    for way, head_axis in ways:
        own_weights, *own = (x.movedim(1, head_axis).clone(memory_format=dense) for x in [weights, *inputs])
        work = partial(gradient_of, way, [x.requires_grad_() for x in own], own_weights)
        assert (work().movedim(head_axis, 1) - expected).abs().max() < 1e-4
        yield "PyTorch", work


def layer_norm(rows: str, columns: str) -> Iterator[Side]:
    def normalize(x: torch.Tensor, gain: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        return functional.layer_norm(x, gain.shape, gain, bias)

    def composed(x: torch.Tensor, gain: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        return (x - x.mean(1, keepdim=True)) / (x.var(1, correction=0, keepdim=True) + 1e-5).sqrt() * gain + bias

    sizes = [int(rows), int(columns)]
    inputs = [torch.randn(own, requires_grad=True) for own in [sizes, sizes[1:], sizes[1:]]]
    weights = torch.randn(sizes)
    work = partial(gradient_of, normalize, inputs, weights)
    assert (work() - gradient_of(composed, inputs, weights)).abs().max() < 1e-4
    yield "PyTorch", work


def lstm(sequences: str, frames: str) -> Iterator[Side]:
    layer = torch.nn.LSTM(256, 256)
    x, weights = (torch.randn(int(frames), int(sequences), 256) for _ in range(2))
    inputs = [x.requires_grad_(), *layer.parameters()]
    yield "PyTorch", partial(gradient_of, lambda own, *_: layer(own)[0], inputs, weights)


def conv(images: str, side: str) -> Iterator[Side]:
    def convolve(x: torch.Tensor, taps: torch.Tensor, order: tuple[int, ...]) -> torch.Tensor:
        return functional.conv2d(x, taps, padding=1).permute(order)

    for form, order in [(torch.contiguous_format, (0, 1, 2, 3)), (torch.channels_last, (0, 2, 3, 1))]:
        x, weights = (torch.randn(int(images), 64, int(side), int(side)).to(memory_format=form) for _ in range(2))
        inputs = [x.requires_grad_(), torch.randn(64, 64, 3, 3).to(memory_format=form).requires_grad_()]
        yield "PyTorch", partial(gradient_of, partial(convolve, order=order), inputs, weights.permute(order))
