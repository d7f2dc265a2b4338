"""Whisper in transformers, for whisper.cpp. It answers each line of standard input with a line.

`run BEAMS FILE...` transcribes those 16-bit, 16 kHz recordings as one batch, and prints their tokens, each list closed
by -1. `logits` prints the logits of their first step. `time` runs again, and prints the seconds that it took.
"""

import sys
import time
import wave

import numpy as np
import torch
import transformers


def read_samples(path: str) -> np.ndarray:
    with wave.open(path) as file:
        return np.frombuffer(file.readframes(file.getnframes()), dtype="<i2").astype(np.float32) / 32768


class Whisper:
    def __init__(self, folder: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.extractor = transformers.WhisperFeatureExtractor()
        self.model = transformers.WhisperForConditionalGeneration.from_pretrained(
            folder, attn_implementation="sdpa", dtype=torch.float32
        ).eval()

    def features(self, recordings: list[np.ndarray]) -> torch.Tensor:
        return self.extractor(recordings, sampling_rate=16000, return_tensors="pt").input_features

    def tokens(self, recordings: list[np.ndarray], beams: int) -> list[list[int]]:
        with torch.inference_mode():
            rows = self.model.generate(self.features(recordings), num_beams=beams, language="en", task="transcribe")
        return [[token for token in row if token < self.model.config.eos_token_id] for row in rows.tolist()]

    def first_logits(self, recordings: list[np.ndarray]) -> torch.Tensor:
        config = self.model.generation_config
        prompt = [config.decoder_start_token_id, config.lang_to_id["<|en|>"], config.task_to_id["transcribe"]]
        ids = torch.tensor([[*prompt, config.no_timestamps_token_id]] * len(recordings))
        with torch.inference_mode():
            return self.model(self.features(recordings), decoder_input_ids=ids).logits[:, -1]


def main() -> None:
    torch.set_num_threads(int(sys.argv[2]))
    whisper = Whisper(sys.argv[1])
    for request in sys.stdin:
        command, *words = request.split()
        if command == "run":
            beams, recordings = int(words[0]), [read_samples(path) for path in words[1:]]
            print(*(token for row in whisper.tokens(recordings, beams) for token in [*row, -1]), flush=True)
        elif command == "logits":
            print(*whisper.first_logits(recordings).flatten().tolist(), flush=True)
        else:
            start = time.perf_counter()
            whisper.tokens(recordings, beams)
            print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
