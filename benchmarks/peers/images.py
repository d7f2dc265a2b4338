"""Depthwise convolutions, pools and resizing in PyTorch, in both of its memory formats."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch.nn import functional

Work = Callable[[torch.Tensor], torch.Tensor]


def operation(kind: str, channels: int, numbers: list[int]) -> Work:
    if kind == "resize":
        return partial(functional.interpolate, size=numbers, mode="bilinear")
    rows, columns, stride = numbers
    padding = ((rows - 1) // 2, (columns - 1) // 2)
    if kind == "depthwise":
        weight, bias = torch.rand(channels, 1, rows, columns), torch.rand(channels)
        return lambda x: functional.conv2d(x, weight, bias, stride, padding, groups=channels)
    if kind == "max pool":
        return lambda x: functional.max_pool2d(x, (rows, columns), stride, padding)
    return lambda x: functional.avg_pool2d(x, (rows, columns), stride, padding)


def sides(
    batch: str, height: str, width: str, channels: str, kind: str, *numbers: str
) -> Iterator[tuple[str, Callable[[], torch.Tensor]]]:
    x = torch.rand(int(batch), int(channels), int(height), int(width))
    work = operation(kind, int(channels), [int(number) for number in numbers])
    for layout in [torch.contiguous_format, torch.channels_last]:
        yield "PyTorch", partial(work, x.contiguous(memory_format=layout))
