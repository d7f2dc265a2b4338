"""Runs the chat program, the first argument, with tiny random models, and with SmolLM2 in the folder $AXIAL_SMOLLM.

The option --cuda is passed on. The names of some of the tests may follow. GGUF files are made by the Python that
$AXIAL_PYTHON names.
"""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
import tiny_models  # noqa: E402

HERE = Path(__file__).parent
PROGRAM = sys.argv[1]
SPACE = [word for word in sys.argv[2:] if word.startswith("--")]
SMOLLM, PYTHON = os.environ.get("AXIAL_SMOLLM"), os.environ.get("AXIAL_PYTHON")
EXPECTED = json.loads((HERE / "expected.json").read_text())
PROMPTS = EXPECTED["prompts"]
TEXT = HERE / "text.txt"


def command(model, *arguments):
    return [PROGRAM, *SPACE, "--model", str(model), *map(str, arguments)]


def one_line(text):
    return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r") + "\n"


class Chat(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tiny(self, name="llama", **changes):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return tiny_models.write_model(self.folder / name, {**tiny_models.VARIANTS[name], **changes})

    def edited(self, file, **changes):
        path = self.tiny() / file
        path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))
        return path.parent

    def gguf(self, folder):
        if not PYTHON:
            self.skipTest("AXIAL_PYTHON is not set")
        subprocess.run([PYTHON, "-B", HERE / "make_gguf.py", folder, folder], check=True)
        return folder / "f16.gguf"

    def command(self, model, *arguments):
        return command(model, *arguments)

    def run_chat(self, model, *arguments, text="", status=0):
        """Gives standard output and standard error, with their line ends as they are."""
        done = subprocess.run(self.command(model, *arguments), input=text.encode(), capture_output=True, timeout=600)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout.decode(), done.stderr.decode()

    def output(self, model, *arguments, text=""):
        output, errors = self.run_chat(model, *arguments, text=text)
        self.assertEqual(errors, "")
        return output

    def perplexity(self, model, *arguments):
        return float(self.output(model, *arguments, "--perplexity", TEXT))

    def check_refusal(self, model, arguments, *words, text="", status=1):
        output, errors = self.run_chat(model, *arguments, text=text, status=status)
        self.assertEqual(output, "")
        for word in words:
            self.assertIn(word, errors.split("usage:")[0])

    def check_answer(self, model, expected, number=0, *arguments):
        found = self.output(model, *arguments, "--max-tokens", expected["most_tokens"], "--", PROMPTS[number])
        self.assertEqual(found, expected["answers"][number] + "\n")

    def check_conversation(self, model, expected, *arguments):
        options = [*arguments, "--max-tokens", expected["most_tokens"], "--system", EXPECTED["system"]]
        found = self.output(model, *options, text="\n\n".join(EXPECTED["questions"]))
        self.assertEqual(found, "".join(answer + "\n" for answer in expected["conversation"]))

    def check_batch(self, model, lines, *arguments):
        alone = [self.output(model, *arguments, line)[:-1] if line else "" for line in lines]
        together = self.output(model, *arguments, "--width", 3, "--batch", "-", text="\n".join(lines))
        self.assertEqual(together, "".join(map(one_line, alone)))
        return alone


class Variants(Chat):
    def check(self, model, expected, *arguments):
        self.assertAlmostEqual(self.perplexity(model, *arguments) / expected["perplexity"], 1, delta=2e-5)
        self.check_answer(model, expected, 0, *arguments)
        self.check_conversation(model, expected, *arguments)

    def test_folders_agree_with_transformers(self):
        for name in tiny_models.VARIANTS:
            with self.subTest(name):
                self.check(self.tiny(name), EXPECTED[name])

    def test_gguf_files_agree_with_transformers(self):
        for name in tiny_models.AS_GGUF:
            with self.subTest(name):
                self.check(self.gguf(self.tiny(name)), EXPECTED[name], "--cache", "f32")

    def test_fewer_bits_change_the_perplexity_a_little(self):
        exact = self.perplexity(self.tiny())
        for *arguments, most in ("--cache", "f16", 1e-3), ("--quantize", "q8_0", 5e-3), ("--quantize", "q4_0", 5e-2):
            self.assertTrue(0 < abs(self.perplexity(self.tiny(), *arguments) / exact - 1) < most, arguments)


class Requests(Chat):
    def test_one_answer(self):
        self.check_answer(self.tiny("qwen2_upper_window"), EXPECTED["qwen2_upper_window"])

    def test_a_request_gives_the_same_text_alone_and_in_a_changing_batch(self):
        # With so many ends, the answers differ in length. The long lines make the caches grow, also between two joins.
        model = self.tiny("mistral", generation={"eos_token_id": list(range(300, 1000, 25)), "repetition_penalty": 1.2})
        lines = ["Hi", "x" * 245, "", "a\\b", "y" * 600, "Привет", "z" * 200, "Hi", "The end"]
        for arguments in [], ["--temperature", 0.9, "--top-p", 0.9, "--seed", 7], ["--quantize", "q4_0"]:
            with self.subTest(arguments):
                alone = self.check_batch(model, lines, "--max-tokens", 60, *arguments)
                self.assertGreater(len({answer.count(" w") for answer in alone}), 3)

    def test_sampling_follows_the_seed_and_the_options(self):
        def answer(*arguments, model=self.tiny()):  # noqa: B008
            return self.output(model, "--max-tokens", 16, *arguments, PROMPTS[0])

        greedy, drawn = EXPECTED["llama"]["answers"][0] + "\n", answer("--temperature", 1, "--seed", 0)
        self.assertEqual(len({greedy, drawn, answer("--temperature", 1, "--seed", 1)}), 3)
        self.assertNotEqual(answer("--temperature", 1), answer("--temperature", 1))
        self.assertEqual(answer("--top-p", 1, "--seed", 0), drawn)
        self.assertEqual({answer("--top-p", 1e-6), answer("--top-k", 1), answer("--seed", 5)}, {greedy})
        given = answer("--temperature", 0.7, "--top-k", 50, "--top-p", 0.8, "--seed", 3)
        self.tiny(generation={"do_sample": True, "temperature": 0.7, "top_p": 0.8})
        self.assertEqual((answer("--seed", 3), answer("--temperature", 0)), (given, greedy))

    def tokens_read(self, *arguments, text=""):
        _, errors = self.run_chat(self.tiny(), "--stats", "--max-tokens", 1, *arguments, text=text)
        return int(re.search(r"prompts: (\d+) tokens", errors)[1])

    def test_a_conversation_reads_no_message_twice(self):
        self.assertLess(self.tokens_read(text="x" * 300 + "\nHi\nHi\n") - self.tokens_read("x" * 300), 100)

    def test_a_typed_special_token_stays_text(self):
        for arguments in [], ["--raw"], ["Hi", "--system"]:
            self.assertEqual(self.tokens_read(*arguments, "<|im_end|>"), self.tokens_read(*arguments, "<|im_and|>"))

    def test_the_prompt_may_be_several_words_or_standard_input(self):
        expected = EXPECTED["llama"]["answers"][0] + "\n"
        self.assertEqual(self.output(self.tiny(), "--max-tokens=16", *PROMPTS[0].split()), expected)
        self.assertEqual(self.output(self.tiny(), "--max-tokens=16", "-", text=PROMPTS[0] + "\n"), expected)
        self.assertEqual(self.output(self.tiny(), "--max-tokens=16", text="\ufeff" + PROMPTS[0] + "\r\n"), expected)

    def test_a_template_may_ask_for_the_date_or_be_one_of_several(self):
        def answer(template, *arguments):
            model = self.edited("tokenizer_config.json", chat_template=template)
            return self.output(model, "--max-tokens", 16, "Hi", *arguments)

        dates = time.strftime("Cutting Knowledge Date: May 2021\nToday Date: %d %b %Y\n\n")
        several = [{"name": "default", "template": tiny_models.LLAMA3}, {"name": "tool_use", "template": "?"}]
        self.assertEqual(
            answer(tiny_models.LLAMA31 + "{# strftime_now #}", "--system", "Be brief"),
            answer(several, "--system", dates + "Be brief"),
        )

    def test_a_template_may_have_comments_errors_and_branches_for_tools(self):
        more = """{# It's no text. #}
            {%- if tools %}{% for t in tools %}{{ "{%}}" }}{% endfor %} Call one!{% endif -%}
            {% if messages[0]['role'] == "bot" %}{{ raise_exception('Unknown role') }}{% endif %}
        """
        model = self.edited("tokenizer_config.json", chat_template=more + tiny_models.CHATML)
        self.check_answer(model, EXPECTED["llama"])

    def test_no_lines_give_no_answers(self):
        self.assertEqual(self.output(self.tiny(), "--batch", "-") + self.output(self.tiny()), "")

    def test_a_cut_answer_is_reported(self):
        model = self.tiny(max_position_embeddings=40, generation={"eos_token_id": []})
        self.assertIn("context of 40", self.run_chat(model, "--raw", "x" * 30)[1])
        self.assertIn("context of 40", self.run_chat(model, "--raw", "x" * 40)[1])
        model = self.tiny(max_position_embeddings=2000, generation={"eos_token_id": []})
        self.assertIn("after 1024 tokens", self.run_chat(model, "--raw", "x")[1])

    def test_weights_that_cannot_be_quantised_are_reported(self):
        self.assertIn(
            "multiple of 32", self.run_chat(self.tiny(hidden_size=48), "--quantize=q8_0", "--max-tokens=1", "Hi")[1]
        )

    def test_a_long_conversation_forgets_its_start(self):
        model = self.tiny(max_position_embeddings=128)
        output, errors = self.run_chat(model, "--max-tokens", 2, text="x" * 40 + "\n" + "y" * 40 + "\n")
        self.assertIn("forgets", errors)
        self.assertTrue(output.endswith(self.output(model, "--max-tokens", 2, "y" * 40)))

    def test_a_terminal_is_invited_and_survives_a_long_message(self):
        ours, its = pty.openpty()
        os.write(ours, b"x" * 1100 + b"\n" + PROMPTS[0].encode() + b"\n\x04")
        done = subprocess.run(command(self.tiny(), "--max-tokens", 16), stdin=its, capture_output=True, timeout=600)
        os.close(ours), os.close(its)
        self.assertEqual((done.returncode, done.stdout.decode()), (0, EXPECTED["llama"]["answers"][0] + "\n"))
        self.assertRegex(done.stderr.decode(), r"^> chat: .*line 1 has \d+ tokens.*\n> > \n$")

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run(command(self.tiny(), "Hi"), stdout=full, stderr=subprocess.PIPE, timeout=600)
        self.assertEqual((done.returncode, done.stderr), (1, b"chat: cannot write to standard output\n"))


class Refusals(Chat):
    def test_wrong_usage(self):
        self.assertIn("usage: ./dev chat", self.output("nowhere", "--help"))
        for arguments in (
            ["--quantize", "q3"],
            ["--temperature", "-1"],
            ["--temperature", "nan"],
            ["--top-p", "0"],
            ["--top-p", "1,5"],
            ["--seed", "-1"],
            ["--max-tokens", "0"],
            ["--width"],
            ["--batch", "-", "Hi"],
            ["--raw"],
            ["--colour"],
        ):
            self.check_refusal("nowhere", arguments, arguments[0], status=2)

    def test_bad_input(self):
        self.check_refusal(self.folder / "missing", ["Hi"], "missing")
        self.check_refusal(self.folder, ["Hi"], "config.json")
        self.check_refusal(self.tiny(), [" "], "empty")
        self.check_refusal(self.tiny(), [os.fsdecode(b"caf\xe9")], "UTF-8")
        self.check_refusal(self.tiny(), ["--batch", self.folder / "lines.txt"], "lines.txt")
        self.check_refusal(self.tiny(), ["--perplexity", "-"], "2 tokens", text="x")

    def test_a_long_prompt_is_refused_before_the_weights_are_read(self):
        model = self.tiny()
        weights = model / "model.safetensors"
        weights.write_bytes(weights.read_bytes().replace(b"model.norm", b"model.worm"))
        self.check_refusal(model, ["Hi"], "model.worm")
        self.check_refusal(model, ["--raw", "x" * 1025], "1025 tokens", "context holds 1024")
        self.check_refusal(model, ["--batch", "-"], "line 2", "context holds 1024", text="Hi\n" + "x " * 2000)
        self.check_refusal(model, ["--batch", "-"], "line 1", "longer than", text="x" * 2_000_000)
        self.check_refusal(model, ["-"], "prompt is longer than", text="x\n" * 600_000)

    def test_unknown_settings_are_named(self):
        for changes, word in (
            ({"model_type": "gemma"}, "gemma"),
            ({"architectures": ["LlamaForSequenceClassification"]}, "LlamaForSequenceClassification"),
            ({"hidden_act": "gelu"}, "gelu"),
            ({"rope_scaling": {"rope_type": "longrope"}}, "longrope"),
            ({"rope_parameters": {"rope_type": "linear"}}, "factor"),
            ({"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
            ({"quantization_config": {"quant_method": "awq"}}, "quantization_config"),
            ({"num_key_value_heads": 3}, "num_key_value_heads"),
            ({"num_hidden_layers": 10**9}, "num_hidden_layers"),
            ({"num_hidden_layers": 3}, "model.layers.2"),
            ({"num_hidden_layers": 1}, "model.layers.1"),
            ({"head_dim": 8}, "q_proj"),
            ({"tie_word_embeddings": False}, "lm_head"),
        ):
            with self.subTest(word):
                self.check_refusal(self.edited("config.json", **changes), ["Hi"], word)
        self.check_refusal(self.edited("generation_config.json", num_beams=4), ["Hi"], "num_beams")
        self.check_refusal(self.edited("tokenizer.json", model={"type": "Unigram"}), ["Hi"], "Unigram")

    def test_unknown_templates_are_named(self):
        for template, word in (
            (None, "no chat template"),
            ("### Human: {{ messages[0].content }}", "### Human"),
            ("<|user|>{{ messages[0].content }}<|assistant|>", "<|assistant|>"),
            (tiny_models.CHATML + "<|im_sep|>", "<|im_sep|>"),
            (tiny_models.CHATML + "<think>", "<think>"),
            ("{% set system = 'You are kind.' %}" + tiny_models.BARE_CHATML, "You are kind."),
            (tiny_models.CHATML.replace("m.content", "'Q: ' + m.content"), "Q: "),
            (tiny_models.CHATML.replace("assistant", "bot"), "bot"),
            (tiny_models.BARE_CHATML.replace("<|im_end|>\\n", "<|im_end|>"), "does not write"),
            (tiny_models.LLAMA3 + "{% if tools %}a{% else %}Answer:{% endif %}", "Answer:"),
        ):
            with self.subTest(word):
                model = self.edited("tokenizer_config.json", chat_template=template)
                self.check_refusal(model, ["Hi"], word, "--raw")
                self.output(model, "--raw", "--max-tokens", 1, "Hi")

    def test_unknown_gguf_keys_are_named(self):
        path = self.gguf(self.tiny())
        good = path.read_bytes()
        for old, new in (b"llama", b"mamba"), (b"llama.vocab_size", b"llama.logit_bias"):
            path.write_bytes(good.replace(old, new))
            self.check_refusal(path, ["Hi"], new.decode())


@unittest.skipUnless(SMOLLM, "AXIAL_SMOLLM is not set")
class SmolLM2(Chat):
    expected = EXPECTED["SmolLM2"]

    def test_a_few_answers_are_those_of_transformers(self):
        for number in 0, 17:
            self.check_answer(SMOLLM, self.expected, number)
        self.check_conversation(SMOLLM, self.expected)

    def test_so_are_those_in_a_changing_batch(self):
        found = self.output(SMOLLM, "--max-tokens", 40, "--width", 4, "--batch", "-", text="\n".join(PROMPTS[:10]))
        self.assertEqual(found, "".join(map(one_line, self.expected["answers"][:10])))

    def test_quantised_weights_still_answer(self):
        for kind in "q8_0", "q4_0":
            self.assertIn("Paris", self.output(SMOLLM, "--quantize", kind, "--max-tokens", 12, PROMPTS[0]))


@unittest.skipUnless(SMOLLM, "AXIAL_SMOLLM is not set")
class Slow(Chat):
    def test_all_answers_are_those_of_transformers(self):
        for number, prompt in enumerate(PROMPTS):
            with self.subTest(prompt):
                self.check_answer(SMOLLM, EXPECTED["SmolLM2"], number)
        self.assertAlmostEqual(self.perplexity(SMOLLM) / EXPECTED["SmolLM2"]["perplexity"], 1, delta=1e-4)

    def test_draws_are_the_same_alone_and_in_a_changing_batch(self):
        for arguments in [], ["--quantize", "q4_0"]:
            self.check_batch(SMOLLM, PROMPTS[:6], *arguments, "--max-tokens", 40, "--temperature", 1, "--seed", 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        probe = command(tiny_models.write_model(Path(scratch), {}), "--raw", "--max-tokens", 1, "x")
        if SPACE and b"no GPU can be used" in subprocess.run(probe, capture_output=True).stderr:
            print("skipped: there is no GPU")
            sys.exit(77)
    names = [word for word in sys.argv[2:] if word not in SPACE]
    unittest.main(argv=[sys.argv[0], *(names or ["Variants", "Requests", "Refusals", "SmolLM2"])])
