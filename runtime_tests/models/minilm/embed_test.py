"""Runs the embed program, the first argument, with the published weights in the folder $AXIAL_MINILM.

The options --cuda and --half are passed on. The names of some of the tests may follow.
"""

import math
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import folders

HERE = Path(__file__).resolve().parent
PROGRAM = sys.argv[1]
SPACE = [word for word in sys.argv[2:] if word.startswith("--")]
# The spacing of Half near 1 is 1e-3.
TOLERANCE = 2e-3 if "--half" in SPACE else 1e-4
MODEL = os.environ.get("AXIAL_MINILM", "")


def embed(text: bytes, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([PROGRAM, *SPACE, "--model", MODEL, *arguments], input=text, capture_output=True, check=False)


def expected_rows(name: str = "expected") -> list[tuple[float, ...]]:
    file = (HERE / f"{name}.safetensors").read_bytes()
    return list(struct.iter_unpack("<384f", file[8 + int.from_bytes(file[:8], "little") :]))


class Embed(unittest.TestCase):
    def check_rows(self, output: bytes, expected: list[tuple[float, ...]]) -> float:
        rows = [[float(word) for word in line.split(b" ")] for line in output.splitlines()]
        self.assertEqual(len(rows), len(expected))
        worst = 0.0
        for number, (row, wanted) in enumerate(zip(rows, expected, strict=True), 1):
            errors = [abs(a - b) for a, b in zip(row, wanted, strict=True)]
            self.assertTrue(all(error < TOLERANCE for error in errors), f"line {number} is off by {max(errors)}")
            worst = max(worst, *errors)
        return worst

    def test_matches_sentence_transformers(self) -> None:
        result = embed(b"", str(HERE / "lines.txt"))
        self.assertGreaterEqual(len(expected_rows()), 200)
        worst = self.check_rows(result.stdout, expected_rows())
        print(f"{len(expected_rows())} lines, largest difference {worst:.1e}")
        self.assertIn(b"lines were cut to the model's 256 tokens", result.stderr)

    def test_reads_windows_text_from_standard_input(self) -> None:
        lines = (HERE / "lines.txt").read_bytes().split(b"\n")[:6]
        self.check_rows(embed(b"\xef\xbb\xbf" + b"\r\n".join(lines), "-").stdout, expected_rows()[:6])

    def test_prints_nothing_for_an_empty_file(self) -> None:
        result = embed(b"", "-")
        self.assertEqual((result.returncode, result.stdout), (0, b""))

    def test_streams_a_pipe_and_holds_no_giant_line(self) -> None:
        first = (HERE / "lines.txt").read_bytes().split(b"\n")[0]
        command = [PROGRAM, *SPACE, "--model", MODEL, "-"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:

            def peak_megabytes() -> int:
                return int(Path(f"/proc/{child.pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024

            child.stdin.write((first + b"\n") * 32)
            child.stdin.flush()
            self.check_rows(b"".join(child.stdout.readline() for _ in range(32)), expected_rows()[:1] * 32)
            before = peak_megabytes()
            child.stdin.writelines([first, *[b" " * 2**20] * 200])
            self.assertLess(peak_megabytes(), before + 50)
            child.stdin.close()
            self.check_rows(child.stdout.read(), expected_rows()[:1])
            self.assertEqual(child.stderr.read(), b"embed: 1 line was cut to 1048576 bytes\n")

    def test_a_bad_file_gives_no_rows_however_large(self) -> None:
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"fine\n" * 100)
            file.truncate(3 * 2**30)
            for options in [[], ["--similar"]]:
                result = embed(b"", file.name, *options)
                self.assertEqual((result.returncode, result.stdout), (1, b""))
                self.assertIn(b"line 101, byte 1 is a zero byte", result.stderr)

    def test_prints_the_closest_pairs(self) -> None:
        lines = (HERE / "lines.txt").read_bytes().split(b"\n")[:6]
        pairs = [line.split(b"\t") for line in embed(b"\n".join(lines), "-", "--similar").stdout.splitlines()]
        self.assertEqual(len(pairs), 6)
        self.assertEqual(pairs[0][1:], [b"1", b"2", lines[0], lines[1]])
        cosine = sum(a * b for a, b in zip(*expected_rows()[:2], strict=True))
        self.assertAlmostEqual(float(pairs[0][0]), cosine, delta=TOLERANCE)

    def test_names_the_cause_of_a_failure(self) -> None:
        for text, arguments, cause in [
            (b"fine\ncaf\xe9\n", ["-"], b"standard input: line 2, byte 4 is not UTF-8"),
            (b"", ["no-such.txt"], b"no-such.txt: No such file"),
            (b"x", ["-", "--model", "nowhere"], b"nowhere: No such file"),
            (b"x", ["-", "--model", __file__], b"a model must be a folder"),
            (b"x", ["-", "--model", str(HERE)], b"without model.safetensors"),
            (b"x", ["-", "--top", "0"], b"--top needs a positive number"),
            (b"x", ["--fast", "-"], b"unknown option --fast"),
        ]:
            result = embed(text, *arguments)
            self.assertNotEqual(result.returncode, 0)
            self.assertEqual(result.stdout, b"")
            self.assertIn(cause, result.stderr)

    def test_half_needs_the_gpu(self) -> None:
        result = subprocess.run(
            [PROGRAM, "--model", MODEL, "--half", "-"], input=b"x", capture_output=True, check=False
        )
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"--half needs --cuda", result.stderr)


class Folders(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.shared = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.shared)
        folders.write_shared(Path(MODEL), cls.shared)

    def embed(self, files: folders.Json, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        with tempfile.TemporaryDirectory() as folder:
            folders.write_case(self.shared, Path(folder), files)
            return embed("\n".join(folders.LINES).encode(), "--model", folder, "-", *arguments)

    def test_follows_the_settings_as_sentence_transformers_does(self) -> None:
        expected = iter(expected_rows("folders"))
        for name, files in folders.CASES.items():
            result = self.embed(files)
            self.assertIn(b"1 line was cut", result.stderr, name)
            rows = result.stdout.splitlines()
            self.assertEqual(len(rows), len(folders.LINES))
            for row, wanted in zip(rows, expected, strict=False):
                errors = [abs(float(a) - b) / math.hypot(*wanted) for a, b in zip(row.split(), wanted, strict=True)]
                self.assertTrue(all(error < TOLERANCE for error in errors), f"{name}: off by {max(errors)}")
        self.assertIsNone(next(expected, None))

    def test_pairs_have_cosines_although_the_model_does_not_normalize(self) -> None:
        self.assertEqual(self.embed(folders.UNNORMALIZED, "--similar").stdout, self.embed({}, "--similar").stdout)

    def test_the_encoder_may_have_a_folder_of_its_own(self) -> None:
        with tempfile.TemporaryDirectory() as inner:
            folders.write_case(self.shared, Path(inner), folders.CASES["the tokenizer's limit"])
            result = self.embed({"modules.json": folders.modules("Pooling", encoder=inner)})
        self.assertIn(b"cut to the model's 12 tokens", result.stderr)

    def test_a_config_alone_leaves_the_published_limit(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name in ["model.safetensors", "vocab.txt"]:
                Path(folder, name).symlink_to(Path(MODEL, name).resolve())
            Path(folder, "config.json").write_text('{"max_position_embeddings": 512}')
            self.assertIn(b"cut to the model's 256 tokens", embed(b"a " * 300, "--model", folder, "-").stderr)

    def test_refuses_other_settings_by_name(self) -> None:
        config, pooling, modules = folders.config, folders.pooling, folders.modules
        for files, cause in [
            (config(model_type="mpnet"), 'config.json: "model_type" is "mpnet", but only "bert" or "electra"'),
            (config(num_attention_heads=6), '"num_attention_heads" is 6, but only 12 is supported'),
            (config(num_hidden_layers=1), '"num_hidden_layers" is 1, but the weights have 2'),
            (config(max_position_embeddings=512), '"max_position_embeddings" is 512, but the weights have 24'),
            (config(hidden_act="mish"), '"hidden_act" is "mish"'),
            (config(layer_norm_eps="small"), '"layer_norm_eps" is "small", but it must be a number'),
            (config(position_embedding_type="relative_key"), '"relative_key"'),
            (config(is_decoder=True), '"is_decoder" is true'),
            (config(quantization_config={"bits": 4}), '"quantization_config" is {"bits":4}'),
            ({"config.json": 7}, "config.json: it holds no JSON object"),
            ({"adapter_config.json": {}}, "adapters are not supported"),
            (pooling(pooling_mode="weightedmean"), '1_Pooling/config.json: "pooling_mode" is "weightedmean"'),
            (pooling(pooling_mode_mean_sqrt_len_tokens=True), '"pooling_mode_mean_sqrt_len_tokens" is true'),
            (pooling(pooling_mode_cls_token=True, pooling_mode_max_tokens=True), "only one mode"),
            ({"modules.json": modules("Pooling", "Dense")}, '"2.type" is "sentence_transformers.models.Dense"'),
            ({"modules.json": modules()}, '"1.type" is missing'),
            ({"sentence_bert_config.json": {"max_seq_length": 0}}, '"max_seq_length" is 0'),
            ({"tokenizer_config.json": {"truncation_side": "left"}}, '"truncation_side" is "left"'),
            ({"config_sentence_transformers.json": {"truncate_dim": 128}}, '"truncate_dim" is 128'),
            ({**folders.CASES["prompt"], **pooling(include_prompt=False)}, '"include_prompt" is false'),
        ]:
            result = self.embed(files)
            self.assertEqual((result.returncode, result.stdout), (1, b""), cause)
            self.assertIn(cause, result.stderr.decode())


if __name__ == "__main__":
    if not MODEL:
        print("skipped: AXIAL_MINILM names no folder with the weights; ./dev test fetches them")
        sys.exit(77)
    if SPACE and b"no GPU can be used" in embed(b"", "-").stderr:
        print("skipped: there is no GPU")
        sys.exit(77)
    unittest.main(argv=[sys.argv[0], *sys.argv[2 + len(SPACE) :]])
