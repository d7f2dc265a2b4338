"""Whisper in transformers and CTranslate2, both in float32."""

import wave
from collections.abc import Callable, Iterator
from pathlib import Path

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

    def prompt(self) -> list[int]:
        config = self.model.generation_config
        start = [config.decoder_start_token_id, config.lang_to_id["<|en|>"], config.task_to_id["transcribe"]]
        return [*start, config.no_timestamps_token_id]

    def first_logits(self, recordings: list[np.ndarray]) -> torch.Tensor:
        ids = torch.tensor([self.prompt()] * len(recordings))
        with torch.inference_mode():
            return self.model(self.features(recordings), decoder_input_ids=ids).logits[:, -1]


def sides(folder: str, beams: str, *paths: str) -> Iterator[tuple[str, Callable[[], torch.Tensor]]]:
    """Each gives the tokens of the 16-bit, 16 kHz recordings, with -1 after those of each."""
    import ctranslate2

    whisper = Whisper(folder)
    recordings = [read_samples(path) for path in paths]
    converted = Path(folder) / "ctranslate2"
    if not converted.exists():
        ctranslate2.converters.TransformersConverter("openai/whisper-tiny").convert(str(converted))
    other = ctranslate2.models.Whisper(str(converted), compute_type="float32", intra_threads=torch.get_num_threads())

    def joined(rows: list[list[int]]) -> torch.Tensor:
        return torch.tensor([token for row in rows for token in [*row, -1]])

    def translate() -> torch.Tensor:
        features = ctranslate2.StorageView.from_array(whisper.features(recordings).numpy())
        results = other.generate(features, [whisper.prompt()] * len(recordings), beam_size=int(beams))
        return joined([result.sequences_ids[0] for result in results])

    yield "transformers", lambda: joined(whisper.tokens(recordings, int(beams)))
    yield "CTranslate2", translate
