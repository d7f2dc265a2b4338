"""Stores what transformers makes of the recordings in Debian's pocketsphinx-testdata.

Run it from the top folder, as `PYTHONPATH=benchmarks/peers python runtime_tests/models/whisper/make_expected.py`.
"""

from pathlib import Path

import transformers
from safetensors.torch import save_file
from whisper import Whisper, read_samples

MODEL = "openai/whisper-tiny"
RECORDINGS = Path("/usr/share/pocketsphinx/test/data")
HERE = Path(__file__).parent

whisper, tokenizer = Whisper(MODEL), transformers.WhisperTokenizer.from_pretrained(MODEL)
files = sorted(RECORDINGS.glob("*/*.wav"))
recordings = [read_samples(str(file)) for file in files]
with (HERE / "expected.tsv").open("w") as table:
    for file, samples in zip(files, recordings, strict=True):
        texts = [tokenizer.decode(whisper.tokens([samples], beams)[0]).strip() for beams in (1, 5)]
        print(file.relative_to(RECORDINGS), *texts, sep="\t", file=table)
# Every sixteenth logit keeps the file small. `./dev bench` compares them all.
save_file({"logits": whisper.first_logits(recordings)[:, ::16].contiguous()}, HERE / "expected.safetensors")
