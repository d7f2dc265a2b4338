"""Runs the transcribe program, the first argument, with the published weights in the folder $AXIAL_WHISPER.

The options --cuda and --half are passed on. The names of some of the tests may follow.
"""

import array
import json
import math
import os
import random
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import unittest
import wave
import zlib
from pathlib import Path

PROGRAM = sys.argv[1]
SPACE = [word for word in sys.argv[2:] if word.startswith("--")]
MODEL = os.environ.get("AXIAL_WHISPER", "")
RECORDINGS = Path("/usr/share/pocketsphinx/test/data")
ROWS = [line.split("\t") for line in (Path(__file__).parent / "expected.tsv").read_text().splitlines()]
FILES, GREEDY, BEAM = [str(RECORDINGS / row[0]) for row in ROWS], [row[1] for row in ROWS], [row[2] for row in ROWS]
needs_ffmpeg = unittest.skipUnless(shutil.which("ffmpeg") or os.environ.get("CI"), "ffmpeg is not installed")


def transcribe(*arguments, **options):
    command = [PROGRAM, *SPACE, "--model", MODEL, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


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

    def model_with(self, files):
        """The options for a folder as transformers 5 saves it, with an index of shards and no vocab.json."""
        model = Path(tempfile.mkdtemp(dir=self.folder))
        (model / "shard.safetensors").symlink_to(Path(MODEL, "model.safetensors").resolve())
        with (model / "shard.safetensors").open("rb") as file:
            names = json.loads(file.read(int.from_bytes(file.read(8), "little"))).keys() - {"__metadata__"}
        tokenizer = {
            "model": {"type": "BPE", "vocab": json.loads(Path(MODEL, "vocab.json").read_bytes()), "merges": []},
            "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False},
        }
        generation = json.loads(Path(MODEL, "generation_config.json").read_bytes())
        for name, content in {
            **files,
            "generation_config.json": generation | files.get("generation_config.json", {}),
            "model.safetensors.index.json": {"weight_map": dict.fromkeys(names, "shard.safetensors")},
            "tokenizer.json": tokenizer,
        }.items():
            (model / name).write_text(json.dumps(content))
        return ["--model", str(model)]

    @unittest.skipIf("--half" in SPACE, "the model is unsure of its German, so rounding may change it")
    def test_follows_the_settings_of_a_folder(self):
        # The texts are those of transformers 5.27.
        for settings, options, text in [
            ({}, [], GREEDY[6]),
            ({"max_new_tokens": 3}, [], "He was not"),
            ({"language": "de"}, [], "Er ist nicht ein altes Sposer."),
            ({"forced_decoder_ids": [[1, 50261], [2, 50358]]}, [], "He was not an ill-disposed young man."),
            (
                {"language": "german", "task": "translate"},
                ["--language", "de"],
                "He was not an ill-disposed young man.",
            ),
        ]:
            model = self.model_with({"generation_config.json": {"num_beams": 1, **settings}})
            self.assertEqual(transcribe(*model, *options, FILES[6]).stdout, text + "\n")

    def test_refuses_other_settings_by_name(self):
        for name, settings, cause in [
            ("config.json", {"activation_function": "relu"}, '"activation_function" is "relu"'),
            ("config.json", {"decoder_attention_heads": 12}, '"decoder_attention_heads" is 12'),
            ("config.json", {"encoder_layers": 2}, '"encoder_layers" is 2, but the weights have 4'),
            ("preprocessor_config.json", {"hop_length": 320}, '"hop_length" is 320'),
            ("processor_config.json", {"feature_extractor": {"dither": 0.1}}, '"feature_extractor.dither" is 0.1'),
            ("generation_config.json", {"repetition_penalty": 1.2}, '"repetition_penalty" is 1.2'),
            ("generation_config.json", {"forced_decoder_ids": [[4, 7]]}, '"forced_decoder_ids.0.0" is 4'),
            ("generation_config.json", {"language": "german"}, '"language" is "german"'),
            ("generation_config.json", {"num_beams": 0}, '"num_beams" is 0'),
            ("generation_config.json", {"eos_token_id": None}, '"eos_token_id" is missing'),
        ]:
            result = transcribe(*self.model_with({name: settings}), FILES[0])
            self.assertEqual((result.returncode, result.stdout), (1, ""), cause)
            self.assertIn(f"/{name}: {cause}", result.stderr)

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

    @needs_ffmpeg
    def test_hears_both_of_two_joined_files_through_a_pipe(self):
        encode = (
            'ffmpeg -nostdin -v error -i "$0" -ar 44100 -ac 2 -f mp3 - && ffmpeg -nostdin -v error -i "$1" -f mp3 -'
        )
        with subprocess.Popen(["sh", "-c", encode, FILES[6], FILES[4]], stdout=subprocess.PIPE) as source:
            result = transcribe("--beam", "1", "-", stdin=source.stdout)
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"^transcribe: -: skipped 1 packet .*, the first at 3\.\d s\n$")
        self.assertRegex(result.stdout.lower(), r"^he was not .* young man.* of hearts\.?\n$")

    @needs_ffmpeg
    def test_a_file_that_is_cut_short_gives_its_part_and_a_failure(self):
        whole, cut = self.write("whole.wav", samples_of(FILES[6]) + [0] * 16000), str(self.folder / "cut.aiff")
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-i", whole, cut], check=True)
        os.truncate(cut, os.path.getsize(cut) - 32000)
        result = transcribe("--beam", "1", cut, FILES[0])
        self.assertEqual((result.returncode, result.stdout.splitlines()), (1, [GREEDY[6], GREEDY[0]]))
        self.assertIn("cut.aiff: only 3.0 s of its 4.0 s can be read", result.stderr)

    def test_neither_a_name_nor_a_playlist_reaches_a_server(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
            playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:7,\n{url}\n#EXT-X-ENDLIST\n"
            (self.folder / "list.m3u8").write_text(playlist)
            for name in (url, str(self.folder / "list.m3u8"), "-"):
                self.assertIn(f"{name}: cannot read it as audio", transcribe(name, input=playlist, timeout=60).stderr)
            self.assertEqual(select.select([server], [], [], 0)[0], [])

    def test_a_bad_pipe_stops_after_the_files_before_it(self):
        result = transcribe("--beam", "1", FILES[0], "-", FILES[1], input="no audio")
        self.assertEqual((result.returncode, result.stdout.splitlines()), (1, [GREEDY[0]]))
        self.assertIn("-: cannot read it as audio", result.stderr)

    def test_silence_noise_and_a_tone_give_no_words_but_one_word_does(self):
        draw = random.Random(1)
        noise = self.write("noise.wav", [round(draw.gauss(0, 300)) for _ in range(10 * 16000)])
        tone = self.write("tone.wav", [round(9000 * math.sin(i / 6)) for i in range(5 * 16000)])
        word = self.write("word.wav", samples_of(FILES[3])[:9000])
        pause = self.write("pause.wav", samples_of(FILES[6]) + [0] * 60 * 16000 + samples_of(FILES[9]))
        result = transcribe("--beam", "1", self.write("silence.wav", [0] * 16000), noise, tone, word, pause)
        self.assertEqual(result.stdout.splitlines(), ["", "", "", "Five.", f"{GREEDY[6]} {GREEDY[9]}"])

    def test_a_loop_is_stopped(self):
        # Greedy decoding would repeat one word of this up to the model's last position.
        result = transcribe("--beam", "1", self.write("fives.wav", samples_of(FILES[3]) * 15))
        text = result.stdout.strip().encode()
        self.assertEqual(result.returncode, 0)
        self.assertTrue(0 < len(text) <= 2.4 * len(zlib.compress(text)), text)

    def test_names_each_bad_file_and_prints_nothing(self):
        (self.folder / "notes.wav").write_text("no audio")
        result = transcribe(FILES[0], *(str(self.folder / name) for name in ("notes.wav", "missing.wav", ".")))
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        for cause in (
            "notes.wav: cannot read it as audio",
            "missing.wav: cannot read it as audio: No such file",
            "Is a directory",
        ):
            self.assertIn(cause, result.stderr)

    def test_bad_options(self):
        for arguments, cause in [
            (["--beam", "0"], "--beam needs a positive number, not 0"),
            (["--beam=101"], "at most 100"),
            (["--language", "klingon"], 'no language "klingon"; its codes are af am'),
            (["-", "-"], "standard input can be read only once"),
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
