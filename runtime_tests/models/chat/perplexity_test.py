"""Compares the perplexity of the chat program, the first argument, with llama.cpp's on the same GGUF files.

The second argument is a folder that keeps the files of SmolLM2, which is in $AXIAL_SMOLLM. This needs the packages of
make_gguf.py, and llama-cpp-python.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import gguf
import llama_cpp
import make_gguf
import numpy as np
import tiny_models

PROGRAM, FILES = sys.argv[1], Path(sys.argv[2])
# The two round the inputs of a quantised layer differently. On a few hundred tokens, that noise alone is about 1%.
LICENCE = " ".join(Path("/usr/share/common-licenses/Artistic").read_text().split())
TEXT = ((Path(__file__).parent / "text.txt").read_text() + LICENCE).encode()


def peer_perplexity(path, text):
    model = llama_cpp.Llama(str(path), n_ctx=min(len(text), 2048), logits_all=True, verbose=False)
    ids = model.tokenize(text)
    model.eval(ids)
    losses = [
        np.log(np.exp(row, dtype=np.float64).sum()) - row[id] for row, id in zip(model.scores, ids[1:], strict=False)
    ]
    return np.exp(np.mean(losses))


class Perplexity(unittest.TestCase):
    def check(self, model, folder, kinds, text):
        make_gguf.make(model, folder, kinds)
        for kind in "f16", *kinds:
            path = folder / f"{kind}.gguf"
            ours = float(subprocess.check_output([PROGRAM, "--model", path, "--perplexity", "-"], input=text))
            theirs = peer_perplexity(path, text)
            print(f"{model.name} {kind}: {ours:.3f}, and with llama.cpp {theirs:.3f}", flush=True)
            with self.subTest(path):
                self.assertAlmostEqual(ours / theirs, 1, delta=0.01)

    def test_smollm2(self):
        self.check(Path(os.environ["AXIAL_SMOLLM"]), FILES, ["q8_0", "q4_0", "q4_k_m"], TEXT)

    def test_tiny_models_that_are_wide_enough_for_k_quants(self):
        for name in "llama3", "qwen2":
            with tempfile.TemporaryDirectory() as folder:
                sizes = {"hidden_size": 256, "intermediate_size": 512}
                model = tiny_models.write_model(Path(folder) / name, {**tiny_models.VARIANTS[name], **sizes})
                self.check(model, model, ["q4_k_m", "q5_k_m"], TEXT[:1000])
                types = {tensor.tensor_type.name for tensor in gguf.GGUFReader(model / "q4_k_m.gguf").tensors}
                self.assertEqual(types, {"F32", "Q4_K", "Q6_K"})


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
