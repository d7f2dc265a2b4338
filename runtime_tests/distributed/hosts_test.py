"""Runs jobs on two hosts, which are network namespaces that a pair of virtual Ethernet devices joins.

The arguments are rank_tests and the folder with the example programs. AXIAL_SMOLLM names the folder of SmolLM2.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RANK_TESTS, EXAMPLES = (Path(word).resolve() for word in sys.argv[1:3])
CMUDICT = "/usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict"
# Nothing but these two hosts is in their network.
FIRST, SECOND = "10.0.0.1", "10.0.0.2"
PREFIX = f"axial-{os.getpid()}-"
# It takes the place of ssh. A name of its own keeps Open MPI from sharing memory with the other host.
AGENT = f"""#!/bin/sh
host=$1 && shift
exec ip netns exec {PREFIX}$host unshare --uts sh -c "hostname host${{host##*.}} && $*"
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", check=False, **options)


def ip(*words):
    result = run("ip", *words)
    assert result.returncode == 0, result.stderr
    return result.stdout


def processes_on(host):
    return [int(pid) for pid in ip("netns", "pids", PREFIX + host).split()]


def remove(host):
    for pid in processes_on(host):
        run("kill", "-KILL", pid)
    ip("netns", "delete", PREFIX + host)


def bytes_sent_by(host):
    return json.loads(ip("-n", PREFIX + host, "-j", "-s", "link", "show", "wire"))[0]["stats64"]["tx"]["bytes"]


def losses_in(progress):
    return [float(loss) for loss in re.findall(r"loss ([\d.]+),", progress)]


class TwoHosts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        for host in FIRST, SECOND:
            made = run("sh", "-c", f"unshare --uts true && ip netns add {PREFIX}{host}")
            if made.returncode != 0:
                raise unittest.SkipTest(
                    f"network namespaces need iproute2 and root's privileges: {made.stderr.strip()}"
                )
            cls.addClassCleanup(remove, host)
        ip("link", "add", "wire", "netns", PREFIX + FIRST, "type", "veth", "peer", "wire", "netns", PREFIX + SECOND)
        for host in FIRST, SECOND:
            ip("-n", PREFIX + host, "address", "add", f"{host}/24", "dev", "wire")
            for device in "lo", "wire":
                ip("-n", PREFIX + host, "link", "set", device, "up")
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.agent = cls.folder / "agent"
        cls.agent.write_text(AGENT)
        cls.agent.chmod(0o755)

    def command(self, *program):
        """That of docs/hosts.md. These hosts share their cores, so each rank takes one thread, and yields."""
        options = f"--host {FIRST},{SECOND} --bind-to none --mca btl_tcp_if_include wire --mca oob_tcp_if_include wire"
        own = f"--allow-run-as-root --mca plm_rsh_agent {self.agent} --mca mpi_yield_when_idle 1 -x OMP_NUM_THREADS=1"
        return [self.agent, FIRST, "exec mpirun", options, own, *(f"'{word}'" for word in program)]

    def on_both(self, *program, least_bytes, **options):
        before = bytes_sent_by(SECOND)
        result = run(*self.command(*program), timeout=900, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertGreater(bytes_sent_by(SECOND) - before, least_bytes)
        return result

    def test_the_tests_of_shards_pass(self):
        result = self.on_both(RANK_TESTS, "--test-suite-exclude=large", least_bytes=1 << 24)
        self.assertIn("SUCCESS", result.stdout)

    def test_chat_holds_one_processs_conversation(self):
        words = ["--model", os.environ["AXIAL_SMOLLM"], "--temperature=0", "--max-tokens=20"]
        turns = "What is the capital of France?\nAnd that of Italy?\n"
        alone = run(EXAMPLES / "chat", *words, input=turns).stdout
        self.assertIn("Paris", alone)
        self.assertEqual(self.on_both(EXAMPLES / "chat_ranks", *words, input=turns, least_bytes=1 << 20).stdout, alone)

    def test_train_has_one_processs_losses_and_outlasts_the_death_of_a_host(self):
        words = ["--dictionary", CMUDICT, "--save-every=1", "--out"]
        training = [EXAMPLES / "train_ranks", *words, self.folder / "both"]
        with subprocess.Popen(self.command(*training), stderr=subprocess.PIPE, text=True) as job:
            progress = "".join(job.stderr.readline() for _ in range(4))
            for pid in processes_on(SECOND):
                run("kill", "-KILL", pid)
            try:
                job.communicate(timeout=120)
            finally:
                job.kill()
        self.assertNotEqual(job.returncode, 0)
        # Each step sends a gradient of over 4 MB.
        resumed = self.on_both(*training, "--resume", "--stop-after=20", least_bytes=40_000_000).stderr
        alone = losses_in(run(EXAMPLES / "train", *words, self.folder / "alone", "--stop-after=20").stderr)
        found = losses_in(progress) + losses_in(resumed)[-10:]
        for ours, theirs in zip(found, alone[:3] + alone[10:], strict=True):
            # They are printed with four decimals.
            self.assertAlmostEqual(ours, theirs, delta=1.01e-4)


if __name__ == "__main__":
    # unittest cleans up after neither Ctrl-C nor a kill.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        unittest.main(argv=sys.argv[:1], verbosity=2)
    finally:
        TwoHosts.doClassCleanups()
