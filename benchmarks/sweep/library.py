"""Axial's side of the sweep: the library that library.cpp makes."""

import ctypes
import itertools
import json
import math
from typing import Any

import torch
from torch import Tensor


def tensor_at(address: int, dtype: torch.dtype, count: int) -> Tensor:
    if count == 0:
        return torch.empty(0, dtype=dtype)
    return torch.frombuffer((ctypes.c_char * (count * dtype.itemsize)).from_address(address), dtype=dtype)


class Library:
    def __init__(self, path: str) -> None:
        self.function = ctypes.CDLL(path).ask
        self.function.restype = ctypes.c_char_p

    def ask(self, **request: object) -> Any:  # noqa: ANN401
        reply = json.loads(self.function(json.dumps(request).encode()))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["answer"]

    def seconds(self, work: str, runs: int) -> float:
        return float(self.ask(work=work, runs=runs))

    def result(self, work: str) -> tuple[Tensor, Tensor]:
        """Its elements, with zeros in the padding, and which of them are valid."""
        result = self.ask(work=work)
        sizes, strides = ([axis[key] for axis in result["axes"]] for key in ("size", "stride"))
        reach = 0 if 0 in sizes else 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))
        values = tensor_at(result["data"], getattr(torch, result["type"].removesuffix("_t")), reach)
        places = torch.meshgrid(*map(torch.arange, sizes), indexing="ij") if sizes else []
        valid = torch.ones(sizes, dtype=torch.bool)
        for place, axis in zip(places, result["axes"], strict=True):
            if axis["lengths"]:
                counts = [sizes[parent] for parent in axis["parents"]]
                lengths = tensor_at(axis["lengths"], torch.int64, math.prod(counts)).view(counts)
                ordered = lengths.permute(sorted(range(len(counts)), key=axis["parents"].__getitem__))
                valid &= place < ordered.reshape([n if i in axis["parents"] else 1 for i, n in enumerate(sizes)])
        return torch.where(valid, values.as_strided(sizes, strides), values.new_zeros(())), valid


def agree(ours: Tensor, valid: Tensor, theirs: Tensor) -> bool:
    """Whether `theirs` holds the valid entries, alone or among padding, with the axes in some order."""
    ours, valid, theirs = ours.squeeze(), valid.squeeze(), theirs.flatten()
    if theirs.numel() not in (ours.numel(), int(valid.sum())):
        return False
    for order in itertools.permutations(range(ours.dim())):
        expected, kept = ours.permute(order).flatten(), valid.permute(order).flatten()
        if theirs.numel() != expected.numel():
            expected, kept = expected[kept], kept.new_ones(())
        if (torch.isclose(expected.float(), theirs.float(), rtol=2e-3, atol=2e-3, equal_nan=True) | ~kept).all():
            return True
    return False
