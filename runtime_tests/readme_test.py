"""Holds the README to the truth. The arguments are the built first program and the flags that find Boost."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCKS = re.findall(r"^```\w*\n(.*?)^```", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)
PROGRAM = (ROOT / "examples/first_program.cpp").read_text()


def squeezed(text: str) -> str:
    """Versions of g++ differ in their spaces."""
    return re.sub(r"\s", "", text)


class Readme(unittest.TestCase):
    def test_shows_the_first_program_and_its_output(self) -> None:
        output = subprocess.run([sys.argv[1]], capture_output=True, text=True, check=True).stdout
        self.assertEqual(BLOCKS[BLOCKS.index(PROGRAM) + 1], output)

    def test_shows_the_real_error(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "first.cpp").write_text(PROGRAM.replace("// x + bias;", "x + bias;"))
            (Path(folder) / "axial").symlink_to(ROOT / "include/axial")
            command = ["g++", "-std=c++17", "-I.", *sys.argv[2:], "-fsyntax-only", "first.cpp"]
            environment = {**os.environ, "LC_ALL": "C"}
            message = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stderr
        shown = BLOCKS[BLOCKS.index(PROGRAM) + 2].splitlines()
        self.assertTrue(any("axial: " in line for line in shown))
        for part in (part for line in shown for part in line.split("...")):
            self.assertIn(squeezed(part), squeezed(message))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
