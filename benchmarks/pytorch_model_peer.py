"""The work of gpu_models.cu in PyTorch, under the same names, in each form that might be its fastest."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

Work = Callable[[], object]
Cases = Iterator[tuple[str, list[Work]]]
Attend = Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]
BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.CUDNN_ATTENTION]


def noise(*shape: int, scale: float = 1) -> torch.Tensor:
    return ((torch.rand(*shape) * 2 - 1) * scale).bfloat16()


def ragged_lengths(count: int, longest: int) -> list[int]:
    """As in models/inputs.hpp."""
    return [longest - i * 389 % (longest - 15) for i in range(count)]


def captured(work: Work) -> Work:
    """`work` as a CUDA graph, which the first call records."""
    graphs: list[torch.cuda.CUDAGraph] = []

    def replay() -> None:
        if not graphs:
            graph = torch.cuda.CUDAGraph()
            work()
            with torch.cuda.graph(graph):
                work()
            graphs.append(graph)
        graphs[0].replay()

    return replay


def attend_by(
    backend: SDPBackend, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, causal: bool = False
) -> torch.Tensor:
    """The axes are batch, time, heads and depth."""
    with sdpa_kernel(backend):
        heads_first = (x.transpose(1, 2) for x in (q, k, v))
        grouped = q.size(2) != k.size(2)
        return functional.scaled_dot_product_attention(*heads_first, is_causal=causal, enable_gqa=grouped).transpose(
            1, 2
        )


def packed_attention(lengths: list[int]) -> Attend:
    """FlashAttention on lines that lie one behind another."""
    starts = torch.tensor([0, *lengths]).cumsum(0).int()
    longest = max(lengths)

    def attend(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        return torch.ops.aten._flash_attention_forward(q, k, v, starts, starts, longest, longest, 0.0, False, False)[0]

    return attend


def attention_cases() -> Cases:
    for name, shape, causal in [
        ("attention, 8x2048, 16 heads of 64", (8, 2048, 16, 64), False),
        ("attention, 4x4096, depth 128, causal", (4, 4096, 16, 128), True),
    ]:
        q, k, v = (noise(*shape) for _ in range(3))
        forms: list[Work] = [partial(attend_by, backend, q, k, v, causal) for backend in BACKENDS]
        yield name, forms
        yield f"{name}, mma.sync", forms[:1]
    lengths = ragged_lengths(32, 1024)
    packed = partial(packed_attention(lengths), *(noise(sum(lengths), 16, 64) for _ in range(3)))
    yield "attention, 32 ragged lines to 1024", [packed]
    yield "attention, 32 ragged lines to 1024, mma.sync", [packed]


def operation_cases() -> Cases:
    yield "dot, 4096^3", [partial(torch.mm, noise(4096, 4096), noise(4096, 4096))]
    layer = partial(functional.linear, weight=noise(4096, 1024, scale=0.05), bias=noise(4096))
    rows = noise(8192, 1024)
    yield "Linear and GELU, 8192x1024x4096", [lambda: functional.gelu(layer(rows))]
    yield "Linear 1024x4096, 64 ragged lines to 256", [partial(layer, noise(sum(ragged_lengths(64, 256)), 1024))]
    logits = torch.rand(8, 128256)
    yield "top_k, 50 of 8x128256 floats", [partial(torch.topk, logits, 50)]
    yield "cumsum of 8x128256 floats", [partial(torch.cumsum, logits, 1)]
    yield "softmax of 8x128256 floats", [partial(torch.softmax, logits, 1)]
    yield "gather of 8192 rows", [partial(functional.embedding, torch.randint(30522, [8192]), noise(30522, 768))]
    yield "random_normal, 32 million", [partial(torch.randn, 1 << 25, dtype=torch.bfloat16)]

    images = noise(64, 56, 56, 128).permute(0, 3, 1, 2)
    convolve = partial(functional.conv2d, images, noise(128, 3, 3, 128).permute(0, 3, 1, 2), padding=1)
    yield "convolution 3x3, 64x56x56x128", [convolve]
    yield "convolution 3x3, without cuDNN", [convolve]
    yield "depthwise 3x3", [partial(functional.conv2d, images, noise(128, 1, 3, 3), padding=1, groups=128)]
    yield "max pool 3x3, stride 2", [partial(functional.max_pool2d, images, 3, 2, 1)]
    padded = torch.rand(200, 64, 512)
    lengths = torch.tensor(sorted(ragged_lengths(64, 200), reverse=True), device="cpu")
    packed = torch.nn.utils.rnn.pack_padded_sequence(padded, lengths)
    lstm = torch.nn.LSTM(512, 512)
    yield "LSTM of 512 in float, 64 ragged lines to 200", [partial(lstm, packed), partial(lstm, padded)]


def bert_cases() -> Cases:
    words, places, gain = noise(30522, 768), noise(512, 768), noise(768)
    sizes = [(2304, 768), (768, 768), (3072, 768), (768, 3072)]
    layers = [[(noise(*size, scale=0.03), noise(size[0])) for size in sizes] for _ in range(12)]
    norm = partial(functional.layer_norm, normalized_shape=[768], weight=gain, bias=gain)

    def encode(ids: torch.Tensor, positions: torch.Tensor, attend: Attend) -> torch.Tensor:
        x = norm(functional.embedding(ids, words) + functional.embedding(positions, places))
        for fused, output, expand, contract in layers:
            heads = attend(*functional.linear(x, *fused).unflatten(-1, (3, 12, 64)).unbind(-3))
            x = norm(x + functional.linear(heads.flatten(-2), *output))
            x = norm(x + functional.linear(functional.gelu(functional.linear(x, *expand)), *contract))
        return x

    lengths = ragged_lengths(64, 512)
    positions = torch.cat([torch.arange(length) for length in lengths])
    batch = partial(encode, torch.randint_like(positions, 30522), positions, packed_attention(lengths))
    yield "BERT-base, 64 ragged lines to 512", [batch]
    yield "BERT-base, 64 ragged lines to 512, packed", [batch]
    ids = torch.randint(30522, [1, 32])
    line: list[Work] = [partial(encode, ids, torch.arange(32), partial(attend_by, backend)) for backend in BACKENDS]
    yield "BERT-base, one line of 32", line
    yield "BERT-base, one line of 32, captured", [captured(form) for form in line]


def decoder_cases() -> Cases:
    seen = 512
    words, gain = noise(128256, 2048), noise(2048)
    sizes = [(3072, 2048), (2048, 2048), (16384, 2048), (2048, 8192)]
    layers = [[noise(*size, scale=0.03) for size in sizes] for _ in range(16)]
    caches = noise(16, 2, 1, seen + 1, 8, 64)
    angles = torch.outer(torch.arange(seen + 1.0), 5e5 ** (-torch.arange(32) / 32))[:, None]
    cosines, sines = angles.cos().repeat(1, 1, 2).bfloat16(), torch.cat([-angles, angles], -1).sin().bfloat16()
    norm = partial(functional.rms_norm, normalized_shape=[2048], weight=gain, eps=1e-6)

    def decode(ids: torch.Tensor, first: int, backend: SDPBackend) -> torch.Tensor:
        end = first + ids.size(1)
        x = functional.embedding(ids, words)
        for (fused, output, expand, contract), (keys, values) in zip(layers, caches, strict=True):
            turning, v = functional.linear(norm(x), fused).unflatten(-1, (48, 64)).split([40, 8], 2)
            turned = torch.addcmul(turning * cosines[first:end], turning.roll(32, -1), sines[first:end])
            q, k = turned.split([32, 8], 2)
            keys[:, first:end], values[:, first:end] = k, v
            heads = attend_by(backend, q, keys[:, :end], values[:, :end], causal=first == 0)
            x = x + functional.linear(heads.flatten(-2), output)
            gate, up = functional.linear(norm(x), expand).chunk(2, -1)
            x = x + functional.linear(functional.silu(gate) * up, contract)
        return functional.linear(norm(x[:, -1]), words)

    for name, count, first in [("decoder of 1B, a prompt of 512", seen, 0), ("decoder of 1B, one token", 1, seen)]:
        forms: list[Work] = [partial(decode, torch.randint(128256, [1, count]), first, backend) for backend in BACKENDS]
        yield name, forms
        yield f"{name}, captured", [captured(form) for form in forms]


def cases(device: str) -> Cases:
    """Each name, with the ways to do its work."""
    torch.set_grad_enabled(False)
    torch.set_default_device(device)
    torch.backends.cudnn.benchmark = True
    # Axial's `float` is exact unless a user asks for TF32.
    torch.backends.cudnn.allow_tf32 = False
    for group in (attention_cases, operation_cases, bert_cases, decoder_cases):
        yield from group()
