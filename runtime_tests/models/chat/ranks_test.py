"""Runs the chat program on several ranks. The arguments are the program of one process, that of the ranks, and perhaps
the names of some tests. The environment is that of chat_test.py.
"""

import os
import pty
import re
import subprocess
import sys
import threading
import time
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
import chat_test  # noqa: E402
from chat_test import EXPECTED, PROMPTS, SMOLLM, one_line  # noqa: E402

LAUNCH = Path(__file__).parents[3] / "examples/common/ranks/launch"
PROGRAM = sys.argv[2]
# Other tests run beside these.
os.environ |= {"OMPI_MCA_mpi_yield_when_idle": "1", "OMP_NUM_THREADS": "1"}


class OnRanks(chat_test.Chat):
    ranks = 2

    def command(self, model, *arguments):
        return [LAUNCH, str(self.ranks), PROGRAM, "--model", str(model), *map(str, arguments)]

    def check_like_one_process(self, model, *arguments, text=""):
        alone = subprocess.run(
            chat_test.command(model, *arguments), input=text.encode(), capture_output=True, check=True
        )
        self.assertEqual(self.output(model, *arguments, text=text), alone.stdout.decode())

    def weights_of_ranks(self, errors):
        return [float(size) for size in re.findall(r"memory of rank \d+: ([\d.]+) MB of weights", errors)]


class Tiny(OnRanks):
    def test_the_answers_are_those_of_transformers(self):
        # They have 2, 4 and 1 heads of keys, so some ranks have none.
        for self.ranks, name in (2, "llama"), (3, "llama_with_biases"), (4, "mistral"), (3, "qwen2_upper_window"):
            with self.subTest(name):
                self.check_conversation(self.tiny(name), EXPECTED[name])

    def test_so_is_the_perplexity(self):
        self.ranks = 3
        self.assertAlmostEqual(self.perplexity(self.tiny()) / EXPECTED["llama"]["perplexity"], 1, delta=2e-5)

    def test_a_changing_batch_is_drawn_as_by_one_process(self):
        model = self.tiny(generation={"eos_token_id": list(range(300, 1000, 25)), "repetition_penalty": 1.2})
        options = ["--temperature", 0.9, "--seed", 7, "--max-tokens", 30, "--width", 2, "--batch", "-"]
        self.check_like_one_process(model, *options, text="Hi\n" + "x" * 245 + "\n\nПривет\nThe end")

    def test_draws_without_a_seed_differ(self):
        self.assertNotEqual(*(self.output(self.tiny(), "--temperature", 1, "--max-tokens", 16, "Hi") for _ in "ab"))

    def test_heads_that_end_within_a_block_stay_together(self):
        self.check_like_one_process(self.tiny(num_key_value_heads=4), "--quantize", "q4_0", "--max-tokens", 16, "Hi")
        self.ranks = 4
        self.check_like_one_process(self.tiny(num_key_value_heads=4), "--quantize", "q8_0", "--max-tokens", 16, "Hi")

    def test_a_gguf_file(self):
        self.check_answer(self.gguf(self.tiny()), EXPECTED["llama"], 0, "--cache", "f32")

    def test_an_error_is_printed_once(self):
        broken = self.edited("config.json", tie_word_embeddings=False)
        for model, arguments, cause, status in (
            (self.folder / "missing", ["Hi"], "missing", 1),
            (broken, ["Hi"], "lm_head", 1),
            (broken, ["--colour"], "--colour", 2),
        ):
            output, errors = self.run_chat(model, *arguments, status=status)
            self.assertEqual((output, errors.count("chat: "), errors.count(cause)), ("", 1, 1), errors)

    def test_so_is_a_file_that_only_the_second_rank_lacks(self):
        model = self.tiny().rename(self.folder / "0")
        own_copy = f'exec "$0" --model "{model.parent}/$OMPI_COMM_WORLD_RANK" Hi'
        done = subprocess.run([LAUNCH, "2", "sh", "-c", own_copy, PROGRAM], input=b"", capture_output=True, timeout=600)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertRegex(done.stderr.decode(), r"\Achat: rank 1: .*/1: .*No such file.*\n\Z")

    def test_ranks_sleep_at_a_terminal_and_end_at_ctrl_c(self):
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours), self.addCleanup(os.close, its)
        # mpirun reads only a terminal that it has in the foreground.
        command = ["setsid", "--ctty", *self.command(self.tiny(), "--max-tokens", 16)]
        with subprocess.Popen(command, stdin=its, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
            limit = threading.Timer(60, job.terminate)
            limit.start()
            self.addCleanup(limit.cancel)
            self.assertEqual(job.stderr.read(2), b"> ")
            (waiting,) = children_of(children_of(job.pid)[1])
            # It may have slept as it started. If it spins now, the limit ends it.
            before = sleeps_of(waiting)
            while sleeps_of(waiting) < before + 100:
                time.sleep(0.1)
            os.write(ours, PROMPTS[0].encode() + b"\n")
            answer = (EXPECTED["llama"]["answers"][0] + "\n").encode()
            self.assertEqual((job.stdout.read(len(answer)), job.stderr.read(2)), (answer, b"> "))
            os.write(ours, b"\x03")
            self.assertNotEqual(job.wait(30), 0)
            self.assertEqual((job.stdout.read() + job.stderr.read()).strip(), b"")


def children_of(process):
    return Path(f"/proc/{process}/task/{process}/children").read_text().split()


def sleeps_of(process):
    """A process that spins or yields makes no voluntary switch."""
    return int(re.search(r"\nvoluntary_ctxt_switches:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1])


@unittest.skipUnless(SMOLLM, "AXIAL_SMOLLM is not set")
class SmolLM2(OnRanks):
    def test_two_ranks_answer_as_transformers_does_with_half_of_the_weights_each(self):
        output, errors = self.run_chat(SMOLLM, "--stats", "--max-tokens", 40, PROMPTS[0])
        self.assertEqual(output, EXPECTED["SmolLM2"]["answers"][0] + "\n")
        whole, weights = (Path(SMOLLM) / "model.safetensors").stat().st_size / 1e6, self.weights_of_ranks(errors)
        self.assertEqual(len(weights), 2)
        self.assertAlmostEqual(sum(weights), whole, delta=0.3)
        self.assertLessEqual(max(weights), 0.6 * whole)


@unittest.skipUnless(SMOLLM, "AXIAL_SMOLLM is not set")
class Slow(OnRanks):
    def test_all_answers_are_those_of_transformers(self):
        numbers = [number for number, prompt in enumerate(PROMPTS) if "\n" not in prompt and "\r" not in prompt]
        for self.ranks in 2, 3, 4:
            found = self.output(SMOLLM, "--max-tokens", 40, "--batch", "-", text="\n".join(PROMPTS[i] for i in numbers))
            self.assertEqual(found, "".join(one_line(EXPECTED["SmolLM2"]["answers"][i]) for i in numbers))


class Emulated(OnRanks):
    """For a program whose GPUs are the emulator's."""

    def test_each_rank_takes_a_gpu(self):
        # The third rank has no head.
        self.ranks = 3
        options = ["--raw", "--max-tokens", 4, "--repetition-penalty", 1.5, "Hi"]
        alone = subprocess.run(chat_test.command(self.tiny(), *options), capture_output=True, check=True)
        self.assertEqual(self.output(self.tiny(), "--cuda", *options), alone.stdout.decode())


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *(sys.argv[3:] or ["Tiny", "SmolLM2"])])
