"""Writes what sentence-transformers gives: expected.safetensors for lines.txt, and folders.safetensors for folders.py.

Run it after changing those, in an environment with sentence-transformers, and with AXIAL_MINILM as for the test.
"""

import os
import tempfile
from pathlib import Path

import folders
import numpy
import sentence_transformers
from safetensors.numpy import save_file

HERE = Path(__file__).resolve().parent
METADATA = {"sentence-transformers": sentence_transformers.__version__}


def write_lines() -> None:
    lines = (HERE / "lines.txt").read_bytes().decode().split("\n")[:-1]
    model = sentence_transformers.SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    save_file({"embeddings": model.encode(lines)}, HERE / "expected.safetensors", METADATA)


def write_folders() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as shared:
        folders.write_shared(Path(os.environ["AXIAL_MINILM"]), Path(shared))
        for files in folders.CASES.values():
            with tempfile.TemporaryDirectory() as folder:
                folders.write_case(Path(shared), Path(folder), files)
                rows.append(sentence_transformers.SentenceTransformer(folder, device="cpu").encode(folders.LINES))
    save_file({"embeddings": numpy.concatenate(rows)}, HERE / "folders.safetensors", METADATA)


if __name__ == "__main__":
    write_lines()
    write_folders()
