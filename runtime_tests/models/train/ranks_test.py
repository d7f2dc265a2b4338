"""Runs the train program on several ranks. The arguments are the program of one process, that of the ranks, and perhaps
the names of some tests.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
import train_test  # noqa: E402
from train_test import CMUDICT, TEXT, file_with, finished, losses_in, new_path, output_of  # noqa: E402

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = Path(sys.argv[2]).resolve()
# Other tests run beside these. So waiting ranks yield, and mpirun gives them more than its one second to stop.
os.environ |= {"OMPI_MCA_mpi_yield_when_idle": "1", "OMP_NUM_THREADS": "1"}
PATIENT = os.environ | {"OMPI_MCA_odls_base_sigkill_timeout": "3"}


def command(ranks, out, *arguments, others=":"):
    """All ranks but the first run the shell command `others` before the program."""
    before = ["sh", "-c", f'[ "$OMPI_COMM_WORLD_RANK" = 0 ] || {{ {others}; }}; exec "$@"', "sh"]
    return [
        ROOT / "examples/common/ranks/launch",
        str(ranks),
        *before,
        PROGRAM,
        *train_test.command(out, *arguments)[1:],
    ]


def train(*arguments, others=":", cwd=None):
    words = command(*arguments, others=others)
    return subprocess.run(words, cwd=cwd, capture_output=True, encoding="utf-8", timeout=900, check=False)


def ranks_below(pid):
    """The process of each rank."""
    found = {}
    for child in " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split():
        found |= ranks_below(child)
        if Path(f"/proc/{child}/exe").resolve() == PROGRAM:
            variables = Path(f"/proc/{child}/environ").read_text(errors="replace").split("\0")
            found |= {
                int(word.split("=")[1]): int(child) for word in variables if word.startswith("OMPI_COMM_WORLD_RANK=")
            }
    return found


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "gone"


def is_writing_into(folder, pid):
    """Whether it has a file there open, and has written a part of it."""
    with contextlib.suppress(OSError):
        files = [link for link in Path(f"/proc/{pid}/fd").iterdir() if link.readlink().parent == folder.resolve()]
        return any(0 < file.stat().st_size < (folder / "checkpoint.safetensors").stat().st_size for file in files)
    return False


class OnRanks(train_test.Case):
    def output_of(self, *arguments, **options):
        result = train(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_same_losses(self, out, alone):
        for step, (ours, theirs) in enumerate(zip(losses_in(out), losses_in(alone), strict=True)):
            self.assertAlmostEqual(ours, theirs, delta=1e-4, msg=f"step {step + 1}")


class Results(OnRanks):
    RUN = ("--steps=8", "--seed=3")

    @classmethod
    def setUpClass(cls):
        cls.alone, cls.report = finished(*cls.RUN)

    def test_the_losses_and_the_report_are_one_processs(self):
        for ranks in 2, 3, 4:
            with self.subTest(ranks):
                out = new_path()
                self.assertEqual(self.output_of(ranks, out, *self.RUN), self.report)
                self.assert_same_losses(out, self.alone)

    def test_a_run_resumes_on_other_ranks_of_which_only_the_first_has_the_folder(self):
        here, elsewhere = new_path(), new_path()
        elsewhere.mkdir()
        output_of(here / "run", *self.RUN, "--stop-after=3")
        apart = {"cwd": here, "others": f"cd {elsewhere}"}
        self.assertEqual(self.output_of(3, "run", "--resume", **apart), self.report)
        self.assert_same_losses(here / "run", self.alone)
        self.assertEqual(self.output_of(2, "run", "--evaluate", **apart), output_of(here / "run", "--evaluate"))
        self.assertEqual(self.output_of(2, "run", "--say", "ab", **apart), output_of(here / "run", "--say", "ab"))
        self.assertEqual(list(elsewhere.iterdir()), [])

    def test_ranks_may_outnumber_the_words_to_test(self):
        few = ("--steps=1", "--dictionary", file_with("".join(TEXT.splitlines(keepends=True)[:20])))
        alone, report = finished(*few)
        self.assertRegex(report, r"word error rate: .* of 3\)")
        out = new_path()
        self.assertEqual(self.output_of(4, out, *few), report)
        self.assert_same_losses(out, alone)


class Errors(OnRanks):
    def assert_says_only(self, result, cause):
        self.assert_refused(result, cause)
        self.assertRegex(result.stderr, r"\A(learning .*\n)?train: .*\n\Z")

    def test_an_error_of_all_ranks_is_shown_once(self):
        result = train(2, new_path(), "--fast")
        self.assert_refused(result, "train: unknown option --fast", "--ranks N", status=2)
        self.assertEqual(result.stderr.count("usage:"), 1)

    def test_so_is_one_of_the_first_rank(self):
        self.assert_says_only(train(2, new_path(), "--resume"), "train: there is no checkpoint")

    def test_another_rank_with_another_dictionary_is_named(self):
        other = file_with(TEXT + "baba(2) B\n")
        result = train(2, new_path(), others=f'set -- "$@" --dictionary {other}')
        self.assert_says_only(result, f"train: rank 1: {other} has 780 words with the hash")

    @unittest.skipUnless(" avx2 " in Path("/proc/cpuinfo").read_text(), "this needs two instruction sets")
    def test_ranks_that_pack_weights_differently_are_refused(self):
        result = train(2, new_path(), "--steps=1", others="export AXIAL_CPU_TARGET=SSE4")
        self.assert_says_only(result, "packed as for AXIAL_CPU_TARGET=SSE4")

    def test_dev_refuses_a_bad_number_of_ranks(self):
        for words in ["--ranks", "0"], ["--ranks=two"], ["--ranks", "-1"], ["--ranks="], ["--ranks"]:
            result = subprocess.run([ROOT / "dev", "train", *words], capture_output=True, text=True, check=False)
            self.assert_refused(result, "dev: --ranks needs a")


class Endings(OnRanks):
    RUN = "--steps=5000"

    def ended_by(self, act, *arguments, environment=None):
        """Calls `act` with a running job, the processes of its two ranks and its folder. No rank must outlast it."""
        out = new_path()
        words = command(2, out, self.RUN, *arguments)
        with subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) as job:
            try:
                while not (line := job.stderr.readline()).startswith("step"):
                    self.assertTrue(line)
                ranks = ranks_below(job.pid)
                act(job, ranks, out)
                said = job.communicate(timeout=120)[1]
            finally:
                job.terminate()
        deadline = time.monotonic() + 30
        while (states := {state_of(pid) for pid in ranks.values()} - {"gone", "Z"}) and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual(states, set())
        self.assertNotEqual(job.returncode, 0)
        return out, said

    def assert_survives_the_death_of(self, rank, act):
        out, said = self.ended_by(act, "--save-every=1")
        self.assertIn(f"rank {rank} was ended by SIGKILL", said)
        stop = f"--stop-after={len(losses_in(out)) + 1}"
        self.output_of(2, out, "--resume", stop)
        self.assert_same_losses(out, finished(self.RUN, stop)[0])

    def test_a_death_ends_the_job_and_the_checkpoint_resumes(self):
        self.assert_survives_the_death_of(1, lambda _job, ranks, _out: os.kill(ranks[1], signal.SIGKILL))

    def test_so_does_that_of_the_first_rank_in_the_middle_of_a_save(self):
        def kill_while_saving(job, ranks, out):
            while job.poll() is None:
                os.kill(ranks[0], signal.SIGSTOP)
                while state_of(ranks[0]) not in ("T", "gone"):
                    time.sleep(0.001)
                if is_writing_into(out, ranks[0]):
                    return os.kill(ranks[0], signal.SIGKILL)
                os.kill(ranks[0], signal.SIGCONT)
                time.sleep(0.002)
            return self.fail("the job has ended by itself")

        self.assert_survives_the_death_of(0, kill_while_saving)

    def test_a_signal_to_one_rank_or_to_mpirun_saves_the_run(self):
        for act in (
            lambda _job, ranks, _out: os.kill(ranks[1], signal.SIGTERM),
            lambda job, _ranks, _out: job.send_signal(signal.SIGINT),
        ):
            out, said = self.ended_by(act, "--save-every=4", environment=PATIENT)
            self.assertEqual(said.count(f"saved step {len(losses_in(out))}; continue with --resume"), 1, said)


@train_test.needs_cmudict
class Slow(OnRanks):
    def test_the_first_100_losses_are_one_processs(self):
        run = ("--dictionary", CMUDICT, "--stop-after=100")
        for ranks in 2, 3, 4:
            with self.subTest(ranks):
                out = new_path()
                self.output_of(ranks, out, *run)
                self.assert_same_losses(out, finished(*run)[0])


if __name__ == "__main__":
    with train_test.SCRATCH:
        unittest.main(argv=[sys.argv[0], *(sys.argv[3:] or ["Results", "Errors", "Endings"])])
