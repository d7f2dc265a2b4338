"""llama.cpp for chat.cpp, through its C interface. It answers the same lines as serve.py.

A job is `FILE REQUESTS STEPS TOKEN...`. Each request has the tokens as its prompt. With steps, only those are timed.
Only llama_decode is: llama.cpp pays nothing for Python, nor for choosing tokens.
"""

import ctypes
import sys
import time
from functools import cache

import llama_cpp as llama
import numpy as np


@llama.llama_log_callback  # type: ignore[untyped-decorator]
def ignore_log(level: int, text: bytes, data: ctypes.c_void_p) -> None:
    pass


@cache
def model_in(path: str) -> llama.llama_model_p:
    return llama.llama_model_load_from_file(path.encode(), llama.llama_model_default_params())


class Side:
    def __init__(self, flash: int, threads: int, path: str, requests: int, steps: int, *prompt: int) -> None:
        settings = llama.llama_context_default_params()
        settings.n_ctx, settings.n_seq_max = 256 * requests, requests
        settings.n_threads = settings.n_threads_batch = threads
        settings.flash_attn_type = flash
        self.context = llama.llama_init_from_model(model_in(path), settings)
        self.memory = llama.llama_get_memory(self.context)
        self.words = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model_in(path)))
        self.batch = llama.llama_batch_init(max(len(prompt), requests), 0, 1)
        self.requests, self.steps, self.prompt = requests, steps, prompt
        self.seconds = 0.0
        self.first = self.read() * requests
        for row in range(1, requests):
            llama.llama_memory_seq_cp(self.memory, 0, row, -1, -1)

    def close(self) -> None:
        llama.llama_batch_free(self.batch)
        llama.llama_free(self.context)

    def decode(self, entries: list[tuple[int, int, int]], outputs: int) -> list[int]:
        """Each entry is a token, its position and its request. Gives what follows each of the last `outputs`."""
        first = len(entries) - outputs
        self.batch.n_tokens = len(entries)
        for i, (token, position, request) in enumerate(entries):
            self.batch.token[i], self.batch.pos[i], self.batch.logits[i] = token, position, i >= first
            self.batch.n_seq_id[i], self.batch.seq_id[i][0] = 1, request
        start = time.perf_counter()
        status = llama.llama_decode(self.context, self.batch)
        llama.llama_synchronize(self.context)
        self.seconds += time.perf_counter() - start
        assert status == 0
        rows = (llama.llama_get_logits_ith(self.context, i) for i in range(first, len(entries)))
        return [int(np.ctypeslib.as_array(row, (self.words,)).argmax()) for row in rows]

    def read(self) -> list[int]:
        llama.llama_memory_clear(self.memory, False)
        return self.decode([(token, position, 0) for position, token in enumerate(self.prompt)], 1)

    def run(self) -> list[int]:
        if self.steps == 0:
            return self.read()
        tokens = self.first
        for position in range(len(self.prompt), len(self.prompt) + self.steps):
            tokens = self.decode([(token, position, row) for row, token in enumerate(tokens)], self.requests)
        for row in range(self.requests):
            llama.llama_memory_seq_rm(self.memory, row, len(self.prompt), -1)
        return tokens


def main() -> None:
    llama.llama_log_set(ignore_log, None)
    llama.llama_backend_init()
    sides: list[Side] = []
    for request in sys.stdin:
        command, number, *words = request.rstrip("\n").split("\t")
        if command == "prepare":
            for side in sides:
                side.close()
            ways = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED, llama.LLAMA_FLASH_ATTN_TYPE_ENABLED
            sides = [Side(flash, int(number), words[0], *map(int, words[1:])) for flash in ways]
            print(*("llama.cpp" for _ in sides), sep="\t", flush=True)
        elif command == "result":
            print(*sides[int(number)].run(), flush=True)
        else:
            side = sides[int(number)]
            side.seconds = 0
            for _ in range(int(words[0])):
                side.run()
            print(side.seconds, flush=True)


if __name__ == "__main__":
    main()
