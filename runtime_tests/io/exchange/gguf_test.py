"""Reads the files of the gguf package. The argument is the program that files.cpp builds."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type

BLOCKS = [Type.Q8_0, Type.Q4_0, Type.Q5_0, Type.Q5_1, Type.Q4_K, Type.Q5_K, Type.Q6_K]
PLAIN = {
    Type.F32: "f4",
    Type.F16: "f2",
    Type.F64: "f8",
    Type.I8: "i1",
    Type.I16: "i2",
    Type.I32: "i4",
    Type.I64: "i8",
}


def random_blocks(kind: Type, *sizes: int) -> np.ndarray:
    """Any bytes, so some scales are subnormal, infinite or NaN."""
    shape = gguf.quant_shape_to_byte_shape(sizes, kind)
    return np.random.default_rng(kind.value).integers(0, 256, shape, np.uint8)


def finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class Gguf(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "a.gguf"
        self.writer = gguf.GGUFWriter(self.path, "test")

    def axial(self, *words: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([sys.argv[1], *map(str, words)], capture_output=True, text=True, timeout=60, check=False)

    def check_prints(self, expected: np.ndarray, *words: object) -> None:
        result = self.axial(*words)
        self.assertEqual(result.stderr, "")
        # As text, NaN equals NaN, and the two zeros differ.
        found = [repr(float(value)) for value in result.stdout.split("\n")[1].split()]
        self.assertTrue(found == [repr(float(value)) for value in expected.flat])

    def test_dequantises_random_blocks_exactly(self) -> None:
        for kind in [*BLOCKS, Type.BF16]:
            self.writer.add_tensor(kind.name, random_blocks(kind, 2, 9, 768), raw_dtype=kind)
            self.writer.add_tensor(f"{kind.name} weight", random_blocks(kind, 19, 512), raw_dtype=kind)
        # It is read in several steps.
        self.writer.add_tensor("long", random_blocks(Type.Q6_K, 1, 1, 256 * 300), raw_dtype=Type.Q6_K)
        finish(self.writer)
        for tensor in gguf.GGUFReader(self.path).tensors:
            with self.subTest(tensor.name), np.errstate(all="ignore"):
                expected = gguf.dequantize(tensor.data, tensor.tensor_type)
                if tensor.name.endswith("weight"):
                    self.check_prints(expected, "layer", self.path, tensor.name)
                else:
                    self.check_prints(expected, "read", self.path, tensor.name, "float", 3)

    def test_reads_plain_tensors_at_another_alignment(self) -> None:
        self.writer.add_custom_alignment(256)
        cube = np.arange(-30, 30).reshape(3, 4, 5)
        for code in PLAIN.values():
            self.writer.add_tensor(code, cube.astype(code))
        finish(self.writer)
        for code in PLAIN.values():
            self.check_prints(cube, "read", self.path, code, "float" if code[0] == "f" else "integer", 3)
        self.assertIn("[Row=3, Column=4, Channel=5]", self.axial("read", self.path, "f4", "float", 3).stdout)

    def test_names_every_other_type(self) -> None:
        others = [kind for kind in Type if kind not in [*BLOCKS, *PLAIN, Type.BF16]]
        for kind in others:
            self.writer.add_tensor(str(kind.value), random_blocks(kind, 256), raw_dtype=kind)
        finish(self.writer)
        for kind in others:
            # A type that is newer than the reader has only its number.
            refusal = self.axial("read", self.path, kind.value, "float", 1).stderr
            self.assertIn(f"{kind.name if kind.value <= 41 else kind.value} is not supported", refusal)

    def test_reads_keys_of_every_type(self) -> None:
        expected = ["general.architecture string test"]
        for name, value in [
            ("uint8", 255),
            ("int8", -128),
            ("uint16", 65535),
            ("int16", -32768),
            ("uint32", 2**32 - 1),
            ("int32", -(2**31)),
            ("uint64", 2**63 - 1),
            ("int64", -(2**63)),
            ("float32", 0.375),
            ("float64", 1 + 2**-16),
            ("bool", 1),
            ("string", "größe"),
        ]:
            kind = gguf.GGUFValueType[name.upper()]
            self.writer.add_key_value(f"one.{name}", value, kind)
            self.writer.add_key_value(f"two.{name}", [value, value], gguf.GGUFValueType.ARRAY, kind)
            expected += [f"one.{name} {name} {value}", f"two.{name} array of {name} {value} {value}"]
        finish(self.writer)
        self.assertEqual(self.axial("keys", self.path).stdout.splitlines(), sorted(expected))

    def test_reads_a_split_file(self) -> None:
        writer = gguf.GGUFWriter(self.path, "test", split_max_tensors=2, small_first_shard=True)
        for i in range(3):
            writer.add_tensor(str(i), np.full(5, i, "f4"))
        finish(writer)
        for i in range(3):
            self.check_prints(np.full(5, i), "read", self.path.with_name("a-00001-of-00003.gguf"), i, "float", 1)

    def test_refuses_a_big_endian_file(self) -> None:
        finish(gguf.GGUFWriter(self.path, "test", endianess=gguf.GGUFEndian.BIG))
        self.assertIn("big-endian", self.axial("keys", self.path).stderr)

    def test_quantises_without_a_whole_copy(self) -> None:
        self.writer.add_tensor("weight", np.ones((32768, 1024), "f2"))
        finish(self.writer)
        kept, growth = map(int, self.axial("peak", self.path, "weight").stdout.split())
        self.assertEqual(kept, 32768 * 32 * 18)
        self.assertLess(growth, kept + 12_000_000)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
