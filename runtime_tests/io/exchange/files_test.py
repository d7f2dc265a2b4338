"""Trades files with NumPy, ml_dtypes and safetensors. The argument is the program that files.cpp builds."""

import io
import json
import pickle
import re
import resource
import signal
import struct
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors
from safetensors.numpy import load_file, save_file

CUBE = np.arange(-30, 30).reshape(3, 4, 5)
PACKED = {"F4": "float4_e2m1fn", "F6_E2M3": "float6_e2m3fn", "F6_E3M2": "float6_e3m2fn"}
IN_SAFETENSORS = ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"]
ONLY_IN_NUMPY = ["float8_e3m4", "float8_e4m3", "float8_e4m3b11fnuz", "float8_e5m3fnu"]


def every_code(name):
    dtype = np.dtype(getattr(ml_dtypes, name))
    return np.arange(1 << ml_dtypes.finfo(dtype).bits, dtype=f"u{dtype.itemsize}").view(dtype).reshape(2, 2, -1)


def npy_bytes(array, **options):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, **options)
    return buffer.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text.encode() + data


def claiming(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}", bytes(16))


def archive_of(member, method=zipfile.ZIP_STORED, name="a.npy"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr(name, member)
    return buffer.getvalue()


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def axial(self, *words, limit=None):
        command = [sys.argv[1], *map(str, words)]
        return subprocess.run(command, capture_output=True, errors="replace", preexec_fn=limit, timeout=60)

    def check_reads(self, path, expected, name="a"):
        kind = "float" if expected.dtype.kind == "f" else "integer"
        result = self.axial("read", path, name, kind, expected.ndim)
        self.assertEqual(result.stderr, "")
        sizes, values = result.stdout.split("\n")
        self.assertEqual(tuple(map(int, re.findall(r"\d+", sizes))), expected.shape)
        self.assertEqual([float(value) for value in values.split()], [float(value) for value in expected.flat])

    def check_refuses(self, name, content, cause, kind="float"):
        (self.folder / name).write_bytes(content)
        # Too little to allocate what a file claims.
        most = (1 << 30, 1 << 30)
        result = self.axial(
            "read", self.folder / name, "a", kind, 1, limit=lambda: resource.setrlimit(resource.RLIMIT_AS, most)
        )
        self.assertEqual(result.returncode, 3, cause)
        self.assertIn(str(self.folder), result.stderr)
        self.assertIn(cause, result.stderr)

    def test_reads_each_type_byte_order_and_axis_order(self):
        for code in ["f2", "f4", "f8", "g", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]:
            for order, layout in ["<C", ">C", "<F", ">F"]:
                with self.subTest(code=order + code, layout=layout):
                    values = CUBE / 8 if code[0] in "fg" else abs(CUBE) if code[0] == "u" else CUBE
                    array = values.astype(order + code, order=layout)
                    np.save(self.folder / "a.npy", array)
                    self.check_reads(self.folder / "a.npy", array)

    def check_prints_exactly(self, expected, *words):
        result = self.axial(*words)
        self.assertEqual(result.stderr, "")
        # As text, NaN equals NaN, and the two zeros differ.
        found = [repr(float(value)) for value in result.stdout.split("\n")[1].split()]
        self.assertEqual(found, [repr(float(value)) for value in expected.flat])

    def test_reads_every_code_of_the_narrow_floats_of_safetensors(self):
        path = self.folder / "a.safetensors"
        for name in IN_SAFETENSORS:
            with self.subTest(name):
                save_file({"a": every_code(name)}, path)
                self.check_prints_exactly(every_code(name), "read", path, "a", "float", 3)
        for dtype, name in PACKED.items():
            with self.subTest(name):
                array = every_code(name)
                bits = np.unpackbits(array.view("u1")[..., None], -1, ml_dtypes.finfo(array.dtype).bits, "little")
                data = np.packbits(bits, bitorder="little").tobytes()
                header = json.dumps({"a": {"dtype": dtype, "shape": array.shape, "data_offsets": [0, len(data)]}})
                path.write_bytes(struct.pack("<Q", len(header)) + header.encode() + data)
                self.assertEqual(safetensors.deserialize(path.read_bytes())[0][1]["data"], data)
                self.check_prints_exactly(array, "read", path, "a", "float", 3)

    def test_reads_every_code_of_the_narrow_floats_of_jax(self):
        for name in [*PACKED.values(), *IN_SAFETENSORS, *ONLY_IN_NUMPY, "bfloat16"]:
            array = every_code(name)
            np.save(self.folder / "a.npy", array)
            np.savez_compressed(self.folder / "a.npz", a=np.asfortranarray(array))
            for path in [self.folder / "a.npy", self.folder / "a.npz"]:
                with self.subTest(name, path=path.name):
                    if name in ["bfloat16", "float8_e5m2"]:
                        self.check_prints_exactly(array, "read", path, "a", "float", 3)
                        self.check_prints_exactly(array, "narrow", path, "float8_e4m3fn")
                    else:
                        self.check_refuses(path.name, path.read_bytes(), "such as NarrowFloat::float8_e4m3fn")
                        self.check_prints_exactly(array, "narrow", path, name)

    def test_refuses_codes_that_the_named_float_lacks(self):
        np.save(self.folder / "a.npy", every_code("float6_e2m3fn"))
        result = self.axial("narrow", self.folder / "a.npy", "float4_e2m1fn")
        self.assertIn("more than 4 bits, so its type is not float4_e2m1fn", result.stderr)

    def test_reads_each_version_rank_0_and_empty_arrays(self):
        for version in [(1, 0), (2, 0), (3, 0)]:
            for array in [np.array(2.5), np.array(7), np.zeros(0), np.zeros((2, 0, 3), order="F"), CUBE]:
                (self.folder / "a.npy").write_bytes(npy_bytes(array, version=version))
                self.check_reads(self.folder / "a.npy", array)

    def test_reads_archives(self):
        arrays = {"a": CUBE.T, "größe": np.array(1.5), "zeros": np.zeros(200_000, ">f4"), "none": np.zeros(0)}
        for save in [np.savez, np.savez_compressed]:
            save(self.folder / "a.npz", text=np.array(["not asked for"]), **arrays)
            for name, array in arrays.items():
                self.check_reads(self.folder / "a.npz", array, name)

    def test_reads_safetensors_and_their_shards(self):
        arrays = {"a": CUBE.astype(np.float16), "b": np.array(3), "c": np.arange(4, dtype=np.uint8)}
        save_file(arrays, self.folder / "all.safetensors", metadata={"format": "np"})
        for name, array in arrays.items():
            save_file({name: array}, self.folder / f"{name}.safetensors")
        index = self.folder / "model.safetensors.index.json"
        index.write_text(json.dumps({"metadata": {}, "weight_map": {name: f"{name}.safetensors" for name in arrays}}))
        for path in [self.folder / "all.safetensors", index, self.folder]:
            for name, array in arrays.items():
                self.check_reads(path, array, name)
        for shard, cause in [
            ("b.safetensors", "does not hold it"),
            ("d.safetensors", "No such file"),
            ("../a.safetensors", "no name of a file beside the index"),
        ]:
            self.check_refuses("bad.json", json.dumps({"weight_map": {"a": shard}}).encode(), cause)

    def test_writes_what_python_reads(self):
        ragged = np.array([[1.5, 2, 3], [-4, 0, 0]], np.float32)
        self.assertEqual(self.axial("write", self.folder / "a.npy").returncode, 0)
        large = np.load(self.folder / "a.npy")
        self.assertAlmostEqual(large.std(), 1, delta=0.02)
        expected = {
            "ragged": ragged,
            "turned": ragged.T,
            "half": ragged.astype(np.float16),
            "flags": np.array([True, False]),
            "bytes": np.array([0, 255], np.uint8),
            "signed": np.array([-128, 127], np.int8),
            "größe": np.array(-(1 << 40)),
            "none": np.zeros((0, 3)),
            "large": large,
        }
        for name, load in [("a.npz", np.load), ("compressed.npz", np.load), ("a.safetensors", load_file)]:
            self.assertEqual(self.axial("write", self.folder / name).returncode, 0)
            found = dict(load(self.folder / name))
            self.assertEqual(found.keys(), expected.keys())
            for key, array in expected.items():
                np.testing.assert_array_equal(found[key], array, strict=True)
        self.assertLess((self.folder / "compressed.npz").stat().st_size, (self.folder / "a.npz").stat().st_size)
        with safetensors.safe_open(self.folder / "a.safetensors", "np") as file:
            metadata = file.metadata()
        self.assertEqual((metadata["author"], metadata["axial.format"]), ("test", "1"))
        self.assertEqual(metadata["format"], "pt")
        self.assertEqual(
            json.loads(metadata["axial.axes"])["turned"],
            [{"name": "Time", "lengths": [3, 1], "parents": [1]}, {"name": "Batch"}],
        )

    def test_a_full_disk_or_a_killed_process_leaves_the_old_file(self):
        for name in ["a.npy", "a.npz", "compressed.npz", "a.safetensors"]:
            for action, code in [(signal.SIG_IGN, 3), (signal.SIG_DFL, -signal.SIGXFSZ)]:

                def limit(action=action):
                    signal.signal(signal.SIGXFSZ, action)
                    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

                (self.folder / name).write_text("old")
                before = set(self.folder.iterdir())
                result = self.axial("write", self.folder / name, limit=limit)
                self.assertEqual(result.returncode, code)
                self.assertEqual((self.folder / name).read_text(), "old")
                if code == 3:
                    self.assertIn("cannot write the file: File too large", result.stderr)
                    self.assertEqual(set(self.folder.iterdir()), before)

    def test_refuses_bad_arrays(self):
        good = npy_bytes(np.ones(8))
        self.check_refuses("a.npy", good, "does not convert to int64_t", "integer")
        for content, cause in [
            (npy_bytes(np.array([{}]), allow_pickle=True), "Python objects"),
            (npy_bytes(np.ones(2, complex)), "complex numbers"),
            (npy_bytes(np.array(["a"])), "strings"),
            (npy_bytes(np.zeros(2, [("x", "f4")])), "a structured array"),
            (b"", "has 0 bytes"),
            (good[:40], "truncated"),
            (good[:-1], "needs 64 bytes, but only 63 follow"),
            (good[:6] + b"\4" + good[7:], "its npy version is 4"),
            (claiming("(1099511627776,)"), "needs 4398046511104 bytes"),
            (claiming("(4611686018427387904, 4)"), "overflows"),
            (claiming("(" + "9" * 30 + ",)"), "overflows"),
            (claiming("(-1,)"), "expected a size"),
            (claiming("(" * 50_000), "expected a size"),
            (pickle.dumps(np.ones(8)), "no npy file"),
        ]:
            self.check_refuses("a.npy", content, cause)
            self.check_refuses("a.npz", archive_of(content), cause)

    def test_refuses_bad_archives(self):
        good = archive_of(npy_bytes(np.ones(8)))
        one = struct.pack("<d", 1)
        huge = archive_of(claiming("(1000000000,)"), zipfile.ZIP_DEFLATED)
        size = struct.pack("<I", len(claiming("(1000000000,)")))
        for content, cause in [
            (b"", "has 0 bytes"),
            (good[:-30], "truncated or broken"),
            (good.replace(one, struct.pack("<d", 2), 1), "damaged"),
            (huge.replace(size, struct.pack("<I", 4_100_000_000)), "it claims 4100000000 bytes"),
            (archive_of(b"", name="model/data.pkl"), "a PyTorch checkpoint"),
        ]:
            self.check_refuses("a.npz", content, cause)

    def test_names_what_a_failed_download_leaves(self):
        for name in ["a.npy", "a.npz", "a.safetensors", "a.json", "a.gguf"]:
            self.check_refuses(name, b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer")
            self.check_refuses(name, b"<!DOCTYPE html>\n<html><body>Not found</body></html>", "HTML")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
