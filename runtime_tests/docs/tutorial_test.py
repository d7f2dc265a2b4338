"""Works through a copy of the tutorial as a learner would. The argument is the built library."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ERRORS = {
    "1_axes": "DuplicateAxis",
    "2_moving": "axial: the types differ",
    "3_broadcasting": "CannotBroadcast",
    "4_contracting": "AxisNotFound",
    "5_splitting": "StaticSizesDiffer",
    "6_ragged": "RaggedPartNotFirst",
    "7_attention": "KeyAxisInQueries",
    "8_beams": "IdsDiffer",
    "9_adjoints": "axial: the types differ",
}


class Tutorial(unittest.TestCase):
    def test_each_exercise_fails_as_intended_until_it_is_solved(self):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(shutil.copytree(ROOT / "tutorial", f"{folder}/tutorial"))
            Path(folder, "include").symlink_to(ROOT / "include")
            environment = {**os.environ, "AXIAL_FLAGS": f"'{sys.argv[1]}' -lhwy -lzip -fopenmp"}

            dev = shutil.copy(ROOT / "dev", folder)

            def learn(*words):
                return subprocess.check_output([dev, "learn", *words], env=environment, text=True)

            self.assertEqual(sorted(path.stem for path in copy.glob("exercises/*")), list(ERRORS))
            for name, error in ERRORS.items():
                said = learn()
                self.assertIn(f"{name}.cpp does not compile", said)
                self.assertEqual(said.count("error:"), 1, said)
                self.assertIn(error, said)
                self.assertNotIn("Hint", said)
                self.assertRegex(learn(name[0], "--hint"), rf"^Hint 1 of \d for lesson {name[0]}: .+\n$")
                exercise = copy / f"exercises/{name}.cpp"
                if name == "5_splitting":
                    exercise.write_text(exercise.read_text().replace("Depth : Static<6>", "Depth : Static<3>"))
                    self.assertIn("compiles, but its result is wrong", learn())
                if name == "9_adjoints":
                    exercise.write_text(exercise.read_text().replace("sum<Batch>", "sum<Batch, Time>"))
                    self.assertRegex(learn(), r"(?s)result is wrong.*d_w is .*but it should be\n.*\[\[8, 16\],")
                shutil.copy(copy / f"solutions/{name}.cpp", exercise)
            self.assertEqual(learn().count("is solved"), len(ERRORS))
            self.assertEqual(learn("5"), "Lesson 5 is solved.\n")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
