"""Runs the embed program, the first argument, with the published weights in the folder $AXIAL_MINILM.

The options --cuda and --half are passed on. The names of some of the tests may follow.
"""

import os
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = sys.argv[1]
SPACE = [word for word in sys.argv[2:] if word.startswith("--")]
# The spacing of Half near 1 is 1e-3.
TOLERANCE = 2e-3 if "--half" in SPACE else 1e-4
MODEL = os.environ.get("AXIAL_MINILM", "")


def embed(text: bytes, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([PROGRAM, *SPACE, "--model", MODEL, *arguments], input=text, capture_output=True, check=False)


def expected_rows() -> list[tuple[float, ...]]:
    file = (HERE / "expected.safetensors").read_bytes()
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
            (b"x", ["-", "--model", "nowhere"], b"nowhere/model.safetensors: cannot read the file"),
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


if __name__ == "__main__":
    if not MODEL:
        print("skipped: AXIAL_MINILM names no folder with the weights; ./dev test fetches them")
        sys.exit(77)
    if SPACE and b"no GPU can be used" in embed(b"", "-").stderr:
        print("skipped: there is no GPU")
        sys.exit(77)
    unittest.main(argv=[sys.argv[0], *sys.argv[2 + len(SPACE) :]])
