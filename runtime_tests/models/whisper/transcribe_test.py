"""Runs the transcribe program, the first argument, with the published weights in the folder $AXIAL_WHISPER.

The options --cuda and --half are passed on. The names of some of the tests may follow.
"""

import array
import os
import subprocess
import sys
import tempfile
import unittest
import wave
from pathlib import Path

PROGRAM = sys.argv[1]
SPACE = [word for word in sys.argv[2:] if word.startswith("--")]
MODEL = os.environ.get("AXIAL_WHISPER", "")
RECORDINGS = Path("/usr/share/pocketsphinx/test/data")
ROWS = [line.split("\t") for line in (Path(__file__).parent / "expected.tsv").read_text().splitlines()]
FILES, GREEDY, BEAM = [str(RECORDINGS / row[0]) for row in ROWS], [row[1] for row in ROWS], [row[2] for row in ROWS]


def transcribe(*arguments):
    return subprocess.run([PROGRAM, *SPACE, "--model", MODEL, *arguments], capture_output=True, text=True, check=False)


def samples_of(path):
    with wave.open(path) as file:
        return list(array.array("h", file.readframes(file.getnframes())))


class Transcribe(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, samples, rate=16000, channels=1):
        with wave.open(str(self.folder / name), "wb") as file:
            file.setparams((channels, 2, rate, 0, "NONE", ""))
            file.writeframes(array.array("h", samples).tobytes())
        return str(self.folder / name)

    def test_greedy_transcripts_are_those_of_transformers(self):
        result = transcribe("--beam", "1", *FILES)
        self.assertEqual((result.stdout.splitlines(), result.stderr), (GREEDY, ""))
        self.assertEqual(len(GREEDY), 10)

    def test_one_recording_with_and_without_a_beam(self):
        self.assertEqual(transcribe("--beam", "1", FILES[6]).stdout.splitlines(), [GREEDY[6]])
        self.assertEqual(transcribe(FILES[6]).stdout.splitlines(), [BEAM[6]])

    def test_a_beam_on_other_rates_and_long_and_empty_files(self):
        # The speech is in the second channel alone.
        stereo = self.write("stereo.wav", [part for x in samples_of(FILES[6]) for part in [0, x] * 3], 48000, 2)
        long = self.write("long.wav", samples_of(FILES[6]) + [0] * 27 * 16000 + samples_of(FILES[9]))
        result = transcribe(FILES[2], stereo, self.write("empty.wav", []), long)
        self.assertEqual(result.stdout.splitlines(), [BEAM[2], BEAM[6], "", f"{BEAM[6]} {BEAM[9]}"])
        self.assertEqual(result.stderr, "transcribe: windows 1 to 4 of 4\n")

    def test_names_each_bad_file_and_prints_nothing(self):
        (self.folder / "notes.wav").write_text("no audio")
        result = transcribe(FILES[0], *(str(self.folder / name) for name in ("notes.wav", "missing.wav", ".")))
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        for cause in ("notes.wav: cannot read it as audio", "missing.wav: No such file", "it is a folder"):
            self.assertIn(cause, result.stderr)

    def test_bad_options(self):
        for arguments, cause in [
            (["--beam", "0"], "--beam needs a positive number, not 0"),
            (["--beam=101"], "at most 100"),
            (["--language", "klingon"], 'no language "klingon"; its codes are af am'),
            (["--fast"], "unknown option --fast"),
        ]:
            result = transcribe(*arguments, FILES[0])
            self.assertIn(cause, result.stderr)
            self.assertEqual((result.returncode > 0, result.stdout), (True, ""))


if __name__ == "__main__":
    if not MODEL:
        print("skipped: AXIAL_WHISPER names no folder with the weights; ./dev test fetches them")
        sys.exit(77)
    if not RECORDINGS.exists():
        print("skipped: the recordings of pocketsphinx-testdata are not installed")
        sys.exit(77)
    with tempfile.NamedTemporaryFile(suffix=".wav") as silence:
        with wave.open(silence.name, "wb") as header:
            header.setparams((1, 2, 16000, 0, "NONE", ""))
        if SPACE and "no GPU can be used" in transcribe(silence.name).stderr:
            print("skipped: there is no GPU")
            sys.exit(77)
    unittest.main(argv=[sys.argv[0], *sys.argv[2 + len(SPACE) :]])
