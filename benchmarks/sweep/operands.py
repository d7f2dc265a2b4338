"""The operands of the sweep as a user of PyTorch has them: padded tensors, and masks that are made beforehand."""

from collections.abc import Callable

import torch
from torch import Tensor


class Operands:
    """`x`, `y`, `hidden` and `mask` have their axes in the order of memory, at the dimensions `b`, `t` and `c`.

    `ids`, `scores` and `flags` have a dimension `c` of size 1. `btc` gives any of them in that order of axes.
    """

    def __init__(self, order: str, lengths: list[int], operand: Callable[[str], Tensor]) -> None:
        self.order = order
        self.b, self.t, self.c = map(order.index, "btc")
        self.x, self.y, self.hidden = operand("x"), operand("y"), operand("hidden")
        self.batch, self.time, self.channels = self.btc(self.x).shape
        self.ids, self.scores = operand("ids").unsqueeze(self.c), operand("scores").unsqueeze(self.c)
        self.flags, self.integers = self.scores > 0, (self.x * 10).int()
        self.gain, self.weight, self.permutation = operand("gain"), operand("weight"), operand("permutation")
        self.gains, self.ones = self.along(self.c, self.gain), torch.ones(self.channels)
        self.taps = operand("taps").permute(2, 0, 1).contiguous()
        self.lengths = torch.tensor(lengths)
        self.is_ragged = min(lengths) < self.time
        self.counts = self.along(self.b, self.lengths)
        self.steps, self.sequences = self.along(self.t, torch.arange(self.time)), torch.arange(self.batch)
        self.mask = self.steps < self.counts
        self.valid = self.btc(self.mask)[..., 0].contiguous()
        self.gru = torch.nn.GRU(self.channels, self.hidden.shape[self.c])
        self.bigru = torch.nn.GRU(self.channels, self.hidden.shape[self.c], bidirectional=True)
        self.bilstm = torch.nn.LSTM(self.channels, self.hidden.shape[self.c], bidirectional=True)
        self.keys, self.values = (torch.zeros(self.batch, 3 * self.time, self.channels) for _ in range(2))
        self.append(self.x, self.y, 0)
        self.append(self.y, self.x, 1)

    @staticmethod
    def along(dimension: int, vector: Tensor) -> Tensor:
        return vector.view([-1 if i == dimension else 1 for i in range(3)])

    def btc(self, x: Tensor) -> Tensor:
        return x if self.order == "btc" else x.permute(self.b, self.t, self.c)

    def bct(self, x: Tensor) -> Tensor:
        return x if self.order == "bct" else x.permute(self.b, self.c, self.t)

    def masked(self, x: Tensor, fill: float = 0) -> Tensor:
        return torch.where(self.mask, x, fill) if self.is_ragged else x

    def append(self, keys: Tensor, values: Tensor, held: int) -> Tensor:
        """Writes into the cache, after `held` times each length."""
        for cache, new in (self.keys, keys), (self.values, values):
            if self.is_ragged:
                places = held * self.lengths[:, None] + torch.arange(self.time)
                cache[self.sequences[:, None], places] = self.btc(new)
            else:
                cache[:, held * self.time : (held + 1) * self.time] = self.btc(new)
        return keys
