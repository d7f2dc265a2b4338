"""Writes expected.safetensors: what sentence-transformers gives for each line of lines.txt.

Run it after changing those lines, in an environment with sentence-transformers.
"""

from pathlib import Path

import sentence_transformers
from safetensors.numpy import save_file

HERE = Path(__file__).resolve().parent


def main() -> None:
    lines = (HERE / "lines.txt").read_bytes().decode().split("\n")[:-1]
    model = sentence_transformers.SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    metadata = {"sentence-transformers": sentence_transformers.__version__}
    save_file({"embeddings": model.encode(lines)}, HERE / "expected.safetensors", metadata)


if __name__ == "__main__":
    main()
