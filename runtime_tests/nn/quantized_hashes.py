"""Prints quantized_hashes.inc: what PyPI's `gguf` makes of the inputs that quantized_linear_test.cpp draws."""

import numpy as np
from gguf import GGML_QUANT_SIZES, GGMLQuantizationType, dequantize, quantize
from numpy.typing import NDArray

OUTPUTS, INPUTS = 19, 512


def drawn_bytes(count: int) -> NDArray[np.uint8]:
    """The top bytes of a linear congruential generator."""
    state, found = 1, []
    for _ in range(count):
        state = (state * 1664525 + 1013904223) % 2**32
        found.append(state >> 24)
    return np.array(found, np.uint8)


def drawn_blocks(kind: GGMLQuantizationType) -> NDArray[np.uint8]:
    """Any bits, but for the top one of each exponent where a scale may lie, so that those are finite."""
    values, size = GGML_QUANT_SIZES[kind]
    blocks = drawn_bytes(OUTPUTS * INPUTS // values * size).reshape(-1, size)
    blocks[:, [-1] if kind == GGMLQuantizationType.Q6_K else [1, 3]] &= 0xBF
    return blocks.reshape(OUTPUTS, -1)


def drawn_weights() -> NDArray[np.float32]:
    """Rows of small integers, which tie, at scales from 0 and subnormal halves up."""
    scales = np.array([0] + [3.0**i * 2.0**-22 for i in range(OUTPUTS - 1)], np.float32)
    return (drawn_bytes(OUTPUTS * INPUTS).astype(np.float32).reshape(OUTPUTS, INPUTS) - 128) * scales[:, None]


def hash_of(data: bytes) -> str:
    """FNV-1a."""
    found = 0x811C9DC5
    for byte in data:
        found = (found ^ byte) * 0x01000193 % 2**32
    return f"0x{found:08X}U"


def main() -> None:
    print("// Made by quantized_hashes.py: a format, the hash of its values, and that of the quantised weights.")
    for name in ["Q8_0", "Q4_0", "Q5_0", "Q5_1", "Q4_K", "Q5_K", "Q6_K"]:
        kind = GGMLQuantizationType[name]
        values = hash_of(dequantize(drawn_blocks(kind), kind).tobytes())
        blocks = hash_of(quantize(drawn_weights(), kind).tobytes()) if name in ("Q8_0", "Q4_0") else "0"
        print(f"{{Format::{name.lower()}, {values}, {blocks}}},")


if __name__ == "__main__":
    main()
