"""Runs the train program, the first argument. The option --cuda is passed on. The names of some tests may follow."""

import array
import itertools
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import unittest
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

PROGRAM = sys.argv[1]
SPACE = [word for word in sys.argv[2:] if word.startswith("--")]
CMUDICT = Path("/usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict")
EXPECTED = json.loads((Path(__file__).parent / "expected.json").read_text())
SCRATCH = tempfile.TemporaryDirectory()
ROOT = Path(SCRATCH.name)
NUMBERS = itertools.count()
needs_cmudict = unittest.skipUnless(CMUDICT.exists() or os.environ.get("CI"), "pocketsphinx-en-us is not installed")


def sounds_of(word):
    """A language that takes few steps to learn, with more or fewer phonemes than letters."""
    sounds = {"a": "AA", "b": "B", "é": "EY", "x": "K S", "'": ""}
    return " ".join(sounds[letter] for letter in word).split() or ["AH"]


WORDS = ["".join(letters) for size in (1, 2, 3, 4) for letters in itertools.product("abéx'", repeat=size)]
# Every seventh word has a wrong pronunciation first, and every fortieth only that.
ENTRIES = {word: [sounds_of(word)] for word in WORDS}
ENTRIES |= {word: [[*sounds_of(word), "Z", "Z"], sounds_of(word)] for word in WORDS[::7]}
ENTRIES |= {word: [["Z", *sounds_of(word)]] for word in WORDS[::40]}
TEXT = "".join(
    f"{word}{f'({i + 1})' if i else ''} {' '.join(said)}\n" for word in WORDS for i, said in enumerate(ENTRIES[word])
)


def new_path():
    return ROOT / str(next(NUMBERS))


def file_with(text, encoding="utf-8"):
    path = new_path()
    path.write_bytes(text.encode(encoding))
    return path


TOY = file_with(TEXT)


def command(out, *arguments):
    return [PROGRAM, *SPACE, "--dictionary", str(TOY), "--out", str(out), *map(str, arguments)]


def train(out, *arguments):
    return subprocess.run(command(out, *arguments), capture_output=True, encoding="utf-8", check=False)


def output_of(out, *arguments):
    result = train(out, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def checkpoint(out):
    return (out / "checkpoint.safetensors").read_bytes()


def header_and_data(out):
    data = checkpoint(out)
    (size,) = struct.unpack("<Q", data[:8])
    return json.loads(data[8 : 8 + size]), data[8 + size :]


def losses_in(out):
    header, data = header_and_data(out)
    return list(array.array("f", data[slice(*header["losses"]["data_offsets"])]))


@cache
def finished(*arguments):
    """The folder and the output of a run."""
    out = new_path()
    return out, output_of(out, *arguments)


def copy_of(out):
    return shutil.copytree(out, new_path())


def is_held_out(word):
    value = 0xCBF29CE484222325
    for byte in word.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)]:
        value = (value ^ value >> shift) * factor % 2**64
    return value % 10 == 0


def distance(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0]))


class Case(unittest.TestCase):
    def assert_refused(self, result, *causes, status=1):
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        for cause in causes:
            self.assertIn(cause, result.stderr)

    def assert_losses_are_pytorchs(self, name):
        out, _ = finished("--dictionary", CMUDICT, *EXPECTED[name]["options"])
        for step, (ours, theirs) in enumerate(zip(losses_in(out), EXPECTED[name]["losses"], strict=True)):
            self.assertAlmostEqual(ours, theirs, delta=1e-3, msg=f"step {step + 1}")


@needs_cmudict
class Agreement(Case):
    def test_the_losses_of_a_short_run_are_pytorchs(self):
        self.assert_losses_are_pytorchs("short")


@needs_cmudict
class Slow(Case):
    def test_the_first_100_losses_are_pytorchs(self):
        self.assertEqual(len(EXPECTED["default"]["losses"]), 100)
        self.assert_losses_are_pytorchs("default")


class Trained(Case):
    @classmethod
    def setUpClass(cls):
        cls.out, cls.report = finished("--steps=100")

    def say(self, *words):
        return [line.split()[1:] for line in output_of(self.out, "--say", *words).splitlines()]

    def test_pronounces_words_that_it_has_not_seen(self):
        words = list(filter(is_held_out, WORDS))
        right = sum(said == sounds_of(word) for word, said in zip(words, self.say(*words), strict=True))
        self.assertGreater(right, 0.75 * len(words))

    def test_counts_errors_against_the_nearest_pronunciation(self):
        words = list(filter(is_held_out, WORDS))
        nearest = [
            min(((distance(said, truth), len(truth)) for truth in ENTRIES[word]), key=lambda pair: pair[0])
            for word, said in zip(words, self.say(*words), strict=True)
        ]
        edits, phonemes = map(sum, zip(*nearest, strict=True))
        wrong = sum(count > 0 for count, _ in nearest)
        self.assertGreater(wrong, 0)
        rates = f"phoneme error rate: {edits / phonemes:.2%} ({edits} of {phonemes})\n"
        rates += f"word error rate: {wrong / len(words):.2%} ({wrong} of {len(words)})\n"
        self.assertTrue(self.report.endswith(rates), self.report + rates)
        self.assertEqual(output_of(self.out, "--evaluate"), rates)

    def test_plots_a_falling_loss(self):
        rows = [line for line in self.report.splitlines() if re.match(r".{7}[|+][ *]*$", line)]
        self.assertEqual((rows[0].index("*"), "".join(rows).count("*")), (8, 70))
        self.assertGreater(rows[-1].index("*"), 40)
        line = ElementTree.parse(self.out / "loss.svg").find("{http://www.w3.org/2000/svg}polyline")
        depths = [float(point.split(",")[1]) for point in line.attrib["points"].split()]
        losses = losses_in(self.out)
        self.assertEqual(len(depths), len(losses))
        self.assertEqual((depths[losses.index(max(losses))], depths[losses.index(min(losses))]), (20, 320))

    def test_says_a_word_alike_alone_and_among_others_and_however_it_is_typed(self):
        (alone,) = self.say("b'é")
        self.assertEqual(self.say("xxxx", "b'é", "a", "B'É", "ab", "b\u2019e\u0301")[1::2], [alone] * 3)

    def test_says_nothing_if_a_word_cannot_be_read(self):
        for word, cause in [("abq", 'abq: the model does not know "q"'), ("", "empty"), ("ababa", "at most 4")]:
            self.assert_refused(train(self.out, "--say", "ab", word), cause)


class Checkpoints(Case):
    RUN = ("--steps=10", "--seed=3")

    @classmethod
    def setUpClass(cls):
        cls.whole, cls.report = finished(*cls.RUN, "--threads=1")

    def interrupted(self, how):
        """The folder of a run that gets that signal after its first step."""
        out = new_path()
        with subprocess.Popen(command(out, *self.RUN, "--save-every=1"), stderr=subprocess.PIPE, text=True) as run:
            while not (line := run.stderr.readline()).startswith("step"):
                self.assertTrue(line)
            run.send_signal(signal.SIGSTOP)
            second = train(out, "--resume")
            run.send_signal(how)
            run.send_signal(signal.SIGCONT)
            rest = run.stderr.read()
        self.assertRegex(line, r"step 1 of 10: loss \d\.\d+, \d+ words a second")
        self.assert_refused(second, "another run is training")
        self.assertEqual(run.returncode, -how)
        self.assertIn(len(losses_in(out)), range(1, 10))
        return out, rest

    def assert_resumes_to_the_same_bits(self, out):
        self.assertEqual(output_of(out, "--resume", "--threads=2"), self.report)
        self.assertTrue(checkpoint(out) == checkpoint(self.whole))

    def test_a_killed_run_resumes_to_the_same_bits_on_more_threads(self):
        self.assert_resumes_to_the_same_bits(self.interrupted(signal.SIGKILL)[0])

    def test_ctrl_c_saves_the_run(self):
        out, said = self.interrupted(signal.SIGINT)
        self.assertIn(f"saved step {len(losses_in(out))}; continue with --resume", said)
        self.assertIn(f"only {len(losses_in(out))} of its 10 steps", train(out, "--say", "ab").stderr)
        self.assert_resumes_to_the_same_bits(out)

    def test_a_finished_run_resumes_to_its_report(self):
        self.assert_resumes_to_the_same_bits(copy_of(self.whole))

    def test_other_settings_are_refused_by_name(self):
        other = file_with(TEXT + "baba(2) B\n")
        for arguments, cause in [
            (["--resume", "--steps=11"], "steps: 10 there, 11 here"),
            (["--resume", "--seed=0"], "seed: 3 there, 0 here"),
            (["--resume", "--dictionary", other], "dictionary: 780 words"),
            (["--evaluate", "--dictionary", other], "dictionary: 780 words"),
        ]:
            self.assert_refused(train(self.whole, *arguments), cause)

    def test_only_overwrite_replaces_a_checkpoint(self):
        out = copy_of(self.whole)
        self.assert_refused(train(out, "--steps=1"), "exists", "--resume", "--overwrite")
        self.assertTrue(checkpoint(out) == checkpoint(self.whole))
        output_of(out, "--steps=1", "--overwrite")
        self.assertEqual(len(losses_in(out)), 1)
        self.assertNotEqual(losses_in(out)[0], losses_in(self.whole)[0])

    def test_a_missing_or_broken_checkpoint_is_named(self):
        cut, foreign = copy_of(self.whole), copy_of(self.whole)
        os.truncate(cut / "checkpoint.safetensors", 100_000)
        (foreign / "checkpoint.safetensors").write_bytes(struct.pack("<Q", 2) + b"{}")
        for arguments in (["--resume"], ["--evaluate"], ["--say", "ab"]):
            self.assert_refused(train(new_path(), *arguments), "there is no checkpoint")
            self.assert_refused(train(cut, *arguments), f"{cut}/checkpoint.safetensors")
            self.assert_refused(train(foreign, *arguments), "is no checkpoint of this program")

    def test_a_gradient_that_is_not_finite_leaves_the_checkpoint(self):
        out = new_path()
        output_of(out, "--stop-after=0")
        (header, data), whole = header_and_data(out), bytearray(checkpoint(out))
        place = len(whole) - len(data) + header["model.decoder.logits.bias"]["data_offsets"][0]
        struct.pack_into("<f", whole, place, float("nan"))
        (out / "checkpoint.safetensors").write_bytes(whole)
        self.assert_refused(train(out, "--resume"), "the gradient of step 1 is not finite")
        self.assertTrue(checkpoint(out) == whole)


class Input(Case):
    def start_with(self, text, encoding="utf-8"):
        out = new_path()
        return out, train(out, "--stop-after=0", "--dictionary", file_with(text, encoding))

    def test_reads_a_dictionary_however_it_is_saved(self):
        clean = header_and_data(self.start_with(TEXT)[0])[0]["__metadata__"]
        self.assertEqual((clean["letters"], clean["phonemes"]), ("' a b x é", "AA AH B EY K S Z"))
        windows = "\ufeff;;; CMUdict's old form\n\n" + re.sub(r"(?m)^(\S+) ", "\\1\u00a0 ", TEXT.upper())
        tabs = re.sub(r"(?m)^(\S+?)(\(2\))? (.*)", r"\1\t\3 # a comment", TEXT.replace("é", "e\u0301"))
        for text in (windows.replace("\n", "\r\n"), "# a title\n" + tabs.rstrip()):
            out, result = self.start_with(text)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(header_and_data(out)[0]["__metadata__"], clean)

    def test_names_the_line_of_a_bad_entry(self):
        for line, cause in [
            ("abba", "abba has no phonemes"),
            ("abba,AA B AA", "CSV"),
            ("abba 0.5 AA B AA", "0.5 is a number"),
            ("ab ba\tAA B AA", "more than one word"),
            ("a" * 64 + " AA", "at most 63"),
        ]:
            self.assert_refused(self.start_with(f"ba B AA\n\n{line}\n{TEXT}")[1], "line 3: ", cause)

    def test_refuses_what_is_no_dictionary(self):
        self.assert_refused(self.start_with("word pronunciation\n" + TEXT)[1], "line 1 looks like a title")
        self.assert_refused(self.start_with(TEXT, "utf-16")[1], "iconv -f UTF-16")
        self.assert_refused(self.start_with("")[1], "0 words are too few")
        self.assert_refused(train(new_path(), "--dictionary", "missing.dict"), "missing.dict: No such file")
        self.assert_refused(train(TOY), "cannot make the folder")

    def test_wrong_usage_shows_the_usage(self):
        self.assertIn("--resume", output_of(new_path(), "--help"))
        for arguments, cause in [
            (["--steps", "0"], "positive number"),
            (["--seed", "-1"], "whole number"),
            (["--say"], "needs a word"),
            (["hello"], "put --say before hello"),
            (["--resume", "--overwrite"], "only one of"),
            (["--evaluate", "--steps=3"], "do not train"),
            (["--fast"], "unknown option"),
        ]:
            self.assert_refused(train(new_path(), *arguments), cause, "usage: ./dev train", status=2)


if __name__ == "__main__":
    names = [word for word in sys.argv[2:] if word not in SPACE] or ["Agreement", "Trained", "Checkpoints", "Input"]
    with SCRATCH:
        unittest.main(argv=[sys.argv[0], *names])
