"""Runs the scenarios of endings.cpp. A job that hangs fails by its time limit."""

import subprocess
import sys
import unittest

MPIRUN, PROGRAM = sys.argv[1:3]


def run(name, ranks=2):
    command = [MPIRUN, "-n", str(ranks), PROGRAM, "--ending", name]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    return result.returncode, result.stdout.splitlines()


class Endings(unittest.TestCase):
    def test_an_exception_on_one_rank_ends_the_job(self):
        status, lines = run("exception", 3)
        self.assertNotEqual(status, 0)
        self.assertIn("out of disk", lines)

    def test_the_other_ranks_hear_of_an_exception(self):
        _, lines = run("finalize")
        self.assertCountEqual(lines, ["out of disk", "all_reduce: an exception has ended the World of rank 1"])

    def test_a_rank_that_ends_early_is_named(self):
        status, lines = run("return")
        self.assertNotEqual(status, 0)
        cause = "the ranks disagree on what comes next: rank 0 is at all_reduce, and rank 1 has ended its World"
        self.assertIn(f"all_reduce: {cause}", lines)

    def test_a_death_ends_the_job(self):
        self.assertNotEqual(run("death")[0], 0)

    def test_a_program_may_bring_its_own_communicator(self):
        status, lines = run("communicator", 4)
        self.assertEqual(status, 0)
        ended = "barrier: the World of this mesh has ended"
        late = "World: MPI has ended, and cannot be started again. Keep one World for the whole program"
        self.assertCountEqual(lines, ["sum 2", "sum 4"] * 2 + [ended, late] * 4)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
