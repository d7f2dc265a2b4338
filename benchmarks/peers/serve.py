"""The peers in Python, for python.cpp. It answers each line of standard input, whose words have tabs between them.

`prepare THREADS JOB ARGUMENT...` gives the names of the job's sides, `result N` the numbers that side N computes, and
`time N RUNS` the seconds that it takes.
"""

import itertools
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import ctc
import gradients
import images
import minilm
import resnet
import torch
import transformers
import whisper

Side = tuple[str, Callable[[], torch.Tensor]]


def swap(*sizes: str) -> Iterator[Side]:
    x = torch.rand(*map(int, sizes))
    out = torch.empty_like(x.transpose(1, 2), memory_format=torch.contiguous_format)
    # Its blocked transposition serves only matrices.
    for target, source in [(out, x.transpose(1, 2)), (out.squeeze(), x.transpose(1, 2).squeeze())]:
        assert (target.copy_(source).numpy().ravel() == x.numpy().swapaxes(1, 2).ravel()).all()
        yield "PyTorch", partial(target.copy_, source)


def along_rows(kind: str, rows: str, columns: str) -> Iterator[Side]:
    x, gain, bias = torch.randn(int(rows), int(columns)), torch.randn(int(columns)), torch.randn(int(columns))
    out = torch.empty_like(x)
    wide = x.double()
    work: Callable[[], torch.Tensor]
    if kind == "fused chain":
        expected, work = (wide * gain + bias).clamp(min=0), lambda: torch.addcmul(bias, x, gain, out=out).relu_()
    elif kind == "softmax":
        expected, work = wide.exp() / wide.exp().sum(1, keepdim=True), lambda: torch.softmax(x, 1, out=out)
    else:
        spread = (wide.var(1, correction=0, keepdim=True) + 1e-5).sqrt()
        expected = (wide - wide.mean(1, keepdim=True)) / spread * gain + bias
        work = partial(torch.nn.functional.layer_norm, x, gain.shape, gain, bias)
    assert (work() - expected).abs().max() < 1e-4
    yield "PyTorch", work


def adamw(width: str, blocks: str) -> Iterator[Side]:
    n = int(width)
    sizes = ([(n, n)] * 4 + [(4 * n, n), (n, 4 * n)]) * int(blocks)
    parameters = [x for size in sizes for x in [torch.randn(size), torch.ones(size[0])]]
    for x in parameters:
        x.grad = torch.randn_like(x) if x.dim() == 2 else torch.ones_like(x)
    optimizer = torch.optim.AdamW(parameters, fused=True)
    limits = (0.9999**count for count in itertools.count(1))

    def step() -> torch.Tensor:
        torch.nn.utils.clip_grad_norm_(parameters, next(limits), foreach=True)
        optimizer.step()
        return parameters[1]

    assert (step() - (1 - 1e-5 - 1e-3)).abs().max() < 1e-6
    yield "PyTorch", step


def main() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    jobs: dict[str, Callable[..., Iterator[Side]]] = {
        "adamw": adamw,
        "swap": swap,
        "attention gradient": gradients.attention,
        "layer norm gradient": gradients.layer_norm,
        "lstm gradient": gradients.lstm,
        "conv gradient": gradients.conv,
        "ctc": ctc.sides,
        "images": images.sides,
        "minilm": minilm.sides,
        "resnet": resnet.sides,
        "whisper": whisper.sides,
    }
    sides: list[Side] = []
    answers, sys.stdout = sys.stdout, sys.stderr
    for request in sys.stdin:
        command, number, *words = request.rstrip("\n").split("\t")
        if command == "prepare":
            torch.set_num_threads(int(number))
            sides = list(jobs.get(words[0], partial(along_rows, words[0]))(*words[1:]))
            print(*(name for name, _ in sides), sep="\t", file=answers, flush=True)
            continue
        work = sides[int(number)][1]
        with torch.inference_mode():
            if command == "result":
                print(*work().flatten().tolist(), file=answers, flush=True)
                continue
            start = time.perf_counter()
            for _ in range(int(words[0])):
                work()
            print(time.perf_counter() - start, file=answers, flush=True)


if __name__ == "__main__":
    main()
