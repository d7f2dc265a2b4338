"""`ctc_loss` in PyTorch, from padded logits in the order that it takes, and with their lengths."""

from collections.abc import Callable, Iterator

import torch

BATCH = 16


def lengths(longest: int) -> torch.Tensor:
    return longest - longest * (torch.arange(BATCH) * 7 % BATCH) // (2 * BATCH)


def sides(*words: str) -> Iterator[tuple[str, Callable[[], torch.Tensor]]]:
    frames, letters, classes, trains = map(int, words)
    # ctc.cpp makes the same pattern.
    pattern = torch.arange(BATCH * frames * classes) ** 2 // 4099 % 256 / 64 - 2
    logits = pattern.reshape(BATCH, frames, classes).transpose(0, 1).contiguous().requires_grad_(bool(trains))
    labels = (torch.arange(BATCH * letters) ** 2 // 7 % (classes - 1)).reshape(BATCH, letters)
    sizes = lengths(frames), lengths(letters)

    def loss() -> torch.Tensor:
        return torch.nn.functional.ctc_loss(logits.log_softmax(2), labels, *sizes, classes - 1, "none").mean()

    def gradient() -> torch.Tensor:
        with torch.inference_mode(False), torch.enable_grad():
            return torch.autograd.grad(loss(), logits)[0][:, 0]

    yield "PyTorch", gradient if trains else lambda: loss() / frames
