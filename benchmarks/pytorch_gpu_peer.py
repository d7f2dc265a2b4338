"""The work of gpu.cu in PyTorch, under the same names."""

import importlib.util
import sys
from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch.nn import functional

Forms = list[Callable[[], object]]


def wait() -> None:
    if torch.cuda.is_available():
        torch.cuda.synchronize()


def moved(x: torch.Tensor, *order: int) -> Forms:
    view = x.permute(*order)
    return [partial(torch.empty(view.shape, dtype=x.dtype, device=x.device).copy_, view)]


def chain(x: torch.Tensor, gain: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return torch.addcmul(bias, x, gain).relu_()


def fused(x: torch.Tensor, gain: torch.Tensor) -> Forms:
    eager = partial(chain, x, gain, gain.clone())
    compiled = partial(torch.compile(chain, dynamic=False), *eager.args)
    try:
        compiled()
    except RuntimeError as error:
        print(f"torch.compile failed, so the chain runs unfused: {error}", file=sys.stderr)
        return [eager]
    return [eager, compiled]


def minilm(lines: int, device: str) -> Forms:
    import transformers
    from peers.minilm import embed

    config = transformers.BertConfig(
        hidden_size=384, num_hidden_layers=6, num_attention_heads=12, intermediate_size=1536
    )
    model = transformers.BertModel(config, add_pooling_layer=False).to(device).eval()
    lengths = torch.tensor([8 + i * 37 % 121 for i in range(lines)])
    mask = (torch.arange(int(lengths.max())) < lengths[:, None]).long().to(device)
    return [partial(embed, model, torch.randint_like(mask, 30000), mask)]


def cases(batch: int, device: str) -> Iterator[tuple[str, Forms]]:
    """Each name, with the ways to do its work."""

    def noise(*shape: int) -> torch.Tensor:
        return torch.rand(*shape, device=device) * 4 - 2

    torch.set_grad_enabled(False)
    x, gain = noise(batch, 512, 1024), noise(1024)
    halves, half_gain = x.half(), gain.half()
    yield "copy, to time-major", moved(x, 1, 0, 2)
    yield "copy, heads before time", moved(x.view(batch, 512, 16, 64), 0, 2, 1, 3)
    yield "copy, feature before time", moved(x, 0, 2, 1)
    yield "copy, feature before time, Half", moved(halves, 0, 2, 1)
    yield "copy, transpose", moved(noise(64 * batch, 8192), 1, 0)
    yield "copy, odd transpose", moved(noise(64 * batch + 1, 8191), 1, 0)
    yield "copy, 3 channels first", moved(noise(3 * batch, 224, 224, 3), 0, 3, 1, 2)
    yield "copy, 3 channels last", moved(noise(3 * batch, 3, 224, 224), 0, 2, 3, 1)
    yield "fused relu(x * gain + bias)", fused(x, gain)
    yield "fused relu(x * gain + bias), Half", fused(halves, half_gain)
    yield "softmax, 1024", [partial(torch.softmax, x, -1)]
    yield "softmax, 1000 at run time", [partial(torch.softmax, noise(512 * batch, 1000), -1)]
    yield "softmax, 50257 at run time", [partial(torch.softmax, noise(10 * batch, 50257), -1)]
    yield "layer norm, 1024", [partial(functional.layer_norm, x, [1024], gain, gain)]
    yield "layer norm, 1024, Half", [partial(functional.layer_norm, halves, [1024], half_gain, half_gain)]
    yield "rms norm, 1024", [partial(functional.rms_norm, x, [1024], gain, 1e-6)]
    yield "sum over features", [partial(torch.sum, x, 2)]
    yield "sum over time", [partial(torch.sum, x, 1)]
    q, k = (noise(max(batch // 16, 1), 16, 4 * batch, 64) for _ in range(2))
    yield "attention, 16 heads of 64", [partial(functional.scaled_dot_product_attention, q, k, k)]
    if importlib.util.find_spec("transformers"):
        yield "MiniLM, lines of 8 to 128 tokens", minilm(max(batch // 4, 1), device)
