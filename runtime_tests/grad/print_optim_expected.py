"""Prints what PyTorch makes of the runs in optim_test.cpp, which has these numbers as literals."""

from collections.abc import Callable
from functools import partial

import torch

START = [1.0, -2.0, 0.5, 3.0]
GRADIENTS = [[0.5, -1.0, 0.0, 2.0], [-0.25, 3.0, 0.0, 1.0], [1.5, 0.125, 1e-7, -4.0]]
RATES = [0.1, 0.2, 0.05]


def run(make: Callable[..., torch.optim.Optimizer], limit: float | None = None) -> list[float]:
    x = torch.tensor(START, dtype=torch.float64, requires_grad=True)
    optimizer = make([x])
    for rate, gradient in zip(RATES, GRADIENTS, strict=True):
        optimizer.param_groups[0]["lr"] = rate
        x.grad = torch.tensor(gradient, dtype=torch.float64)
        if limit is not None:
            torch.nn.utils.clip_grad_norm_([x], limit)
        optimizer.step()
    return [round(value, 13) for value in x.tolist()]


def main() -> None:
    print("SGD", run(torch.optim.SGD))
    print("decay", run(partial(torch.optim.SGD, weight_decay=0.1)))
    print("momentum", run(partial(torch.optim.SGD, momentum=0.9, weight_decay=0.1)))
    print("Nesterov", run(partial(torch.optim.SGD, momentum=0.9, weight_decay=0.1, nesterov=True)))
    print("AdamW", run(torch.optim.AdamW))
    print("other options", run(partial(torch.optim.AdamW, betas=(0.3, 0.8), eps=0.01, weight_decay=0.5)))
    print("clipped", run(torch.optim.SGD, limit=3))


if __name__ == "__main__":
    main()
