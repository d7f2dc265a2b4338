"""Uses a fresh copy of the course as a student would.

The arguments are a class of tests, the built library, and the flags that find Boost.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
BOOST = sys.argv[3:]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wno-sign-conversion", "-Wshadow"]
HEADER = (ROOT / "tutorial/axial_shape.hpp").read_text()
QUESTIONS = (ROOT / "tutorial/questions.cpp").read_text()
FOLDERS = {"lesson": "exercises", "puzzle": "puzzles"}
COMPILERS = [name for name in ["g++", "clang++"] if shutil.which(name)]


def run(*command, given="", **options):
    return subprocess.run(command, input=given, capture_output=True, text=True, timeout=600, **options)


def answers_in(folder):
    lines = (ROOT / "tutorial" / folder / "questions.txt").read_text().splitlines()
    return [line.split(": ")[1] for line in lines]


def answered(answers):
    text = QUESTIONS
    for answer in answers:
        text = text.replace("Answer = Unanswered;", f"Answer = {answer};", 1)
    return text


class InACopy(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="a course ")
        self.addCleanup(folder.cleanup)
        self.copy = Path(folder.name)
        for name in ["tutorial", "examples/draw", "examples/common"]:
            shutil.copytree(ROOT / name, self.copy / name)
        for name in ["dev", ".clang-tidy"]:
            shutil.copy(ROOT / name, self.copy)
        (self.copy / "include").symlink_to(ROOT / "include")
        flags = f"{shlex.quote(sys.argv[2])} -lhwy -lzip -fopenmp"
        self.environment = {**os.environ, "AXIAL_FLAGS": flags, "CXX": " ".join(["g++", *BOOST]), "LC_ALL": "C"}

    def dev(self, *words, status=0, cwd=None):
        """What it prints; after a failure, on standard error."""
        result = run(self.copy / "dev", *words, env=self.environment, cwd=cwd)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr if status else result.stdout


class Header(InACopy):
    def pasted(self, compiler, program, *flags):
        """The compiler can find no file of Axial."""
        source = self.copy / "example.cpp"
        source.write_text(HEADER + program)
        return run(compiler, "-std=c++17", *WARNINGS, *BOOST, *flags, source).stderr

    def test_is_current(self):
        self.assertTrue(run(sys.executable, ROOT / "tutorial/single_header.py").stdout == HEADER, "run ./dev header")

    def test_is_small_and_needs_only_mp11(self):
        self.assertLess(len(HEADER.encode()), 500_000)
        for name in re.findall(r"^ *# *include (.*)", HEADER, re.MULTILINE):
            self.assertRegex(name, r"^<(\w+|boost/mp11/\w+\.hpp)>")

    def test_runs_the_first_lessons_when_pasted(self):
        for compiler, lesson in zip(COMPILERS, ["1_axes", "2_moving"], strict=False):
            solution = (ROOT / f"tutorial/solutions/{lesson}.cpp").read_text()
            self.assertEqual(self.pasted(compiler, solution, "-o", self.copy / "lesson"), "")
            self.assertEqual(run(self.copy / "lesson").returncode, 0)
            said = self.pasted(compiler, (ROOT / f"tutorial/exercises/{lesson}.cpp").read_text(), "-fsyntax-only")
            self.assertEqual(said.count("error:"), 1, said)
            self.assertIn("axial: ", said)

    def test_takes_each_answer_to_a_question(self):
        self.assertEqual(len(answers_in("solutions")), QUESTIONS.count("Answer = Unanswered;"))
        self.assertIn(f"question_count = {len(answers_in('solutions'))};", QUESTIONS)
        self.assertEqual(self.pasted("g++", answered(answers_in("solutions")), "-fsyntax-only"), "")

    def test_refuses_each_wrong_or_missing_answer_without_giving_a_shape_away(self):
        count = len(answers_in("solutions"))
        mark_all = "".join(f"template struct MarkQuestion<{number}>;\n" for number in range(2, count + 1))
        cases = [(compiler, answers_in("mistakes"), "is not the answer") for compiler in COMPILERS]
        for compiler, answers, sentence in [*cases, ("g++", [], "has no answer yet")]:
            said = self.pasted(compiler, answered(answers) + mark_all, "-fsyntax-only")
            self.assertEqual(len(re.findall(f"error: .*{sentence}", said)), count, said)
            self.assertNotRegex(said, "Shape|Batch|Time|Refused|axial")


class Learn(InACopy):
    def tools(self, *names):
        """Leaves only those programs on the path, and the shell's everyday ones."""
        folder = self.copy / "bin"
        folder.mkdir()
        for name in [*names, "bash", "cat", "cp", "dirname", "grep", "mkdir", "mktemp", "mv", "readlink", "rm", "sed"]:
            (folder / name).symlink_to(shutil.which(name))
        self.environment["PATH"] = str(folder)
        del self.environment["AXIAL_FLAGS"]
        return folder

    def hide_boost(self):
        """Gives the compiler the system's headers without Boost. The result is Boost's folder."""
        listing = run("g++", *BOOST, "-E", "-v", "-xc++", "-", env=self.environment).stderr
        folders = [Path(line) for line in listing.split("<...> search starts here:")[1].split("End of")[0].split()]
        (self.copy / "system").mkdir()
        flags = ["-nostdinc"]
        for number, folder in enumerate(folders):
            (self.copy / f"system/{number}").mkdir()
            for entry in folder.iterdir():
                if entry.name != "boost":
                    (self.copy / f"system/{number}" / entry.name).symlink_to(entry)
            flags.append(f"-isystemsystem/{number}")
        self.environment["CXX"] = " ".join(["g++", *flags])
        return next(folder / "boost" for folder in folders if (folder / "boost/mp11").is_dir())

    def test_starts_with_only_a_compiler_and_says_how_to_get_mp11(self):
        boost = self.hide_boost()
        self.tools("g++", "as", "ld")
        self.assertRegex(self.dev("learn", status=1), r"without root:\n  git clone .*/build/mp11'\n$")
        (self.copy / "build/mp11/include").mkdir(parents=True)
        (self.copy / "build/mp11/include/boost").symlink_to(boost)
        shutil.copy(self.copy / "tutorial/solutions/1_axes.cpp", self.copy / "tutorial/exercises")
        self.assertRegex(self.dev("learn"), r"(?s)^Lesson 1 is solved.*Lesson 2 of 9.*axial: the types differ")

    @unittest.skipUnless(shutil.which("dpkg-deb"), "this is for Debian and Ubuntu")
    def test_unpacks_mp11_from_its_package(self):
        package = self.copy / "package"
        shutil.copytree(self.hide_boost() / "mp11", package / "usr/include/boost/mp11")
        (package / "DEBIAN").mkdir(mode=0o755)
        (package / "DEBIAN/control").write_text("Package: boost\nVersion: 1\nArchitecture: all\n")
        self.assertEqual(run("dpkg-deb", "-Znone", "--build", package, self.copy / "boost.deb").returncode, 0)
        folder = self.tools("g++", "dpkg-deb", "tar")
        mocks = {
            "apt-cache": "echo '  Depends: libboost1.99-dev'",
            "apt-get": f"[[ $* == '-qq download libboost1.99-dev' ]] && cp '{self.copy}/boost.deb' .",
        }
        for name, line in mocks.items():
            (folder / name).write_text(f"#!/usr/bin/env bash\n{line}\n")
            (folder / name).chmod(0o755)
        self.assertIn("Question 1 of 19", self.dev("learn", "question"))

    def test_marks_the_questions_in_order(self):
        file = self.copy / "tutorial/questions.cpp"
        right, wrong = answers_in("solutions"), answers_in("mistakes")
        file.write_text(answered([*right[:5], wrong[5], right[6]]))
        said = self.dev("learn", "question")
        self.assertRegex(said, "Question 6 of 19.* has a wrong answer")
        self.assertNotIn(right[5], said)
        self.assertEqual(self.dev("learn", "question", "7"), "Question 7 is solved.\n")
        self.assertIn("Hint 1 of 2 for question 6", self.dev("learn", "question", "--hint"))
        file.write_text(answered(["Shape<Bach>"]))
        self.assertRegex(self.dev("learn", "question"), "(?s)does not compile.*Bach")
        file.write_text(answered(right))
        self.assertIn("All 19 questions are solved", self.dev("learn", "question"))

    def test_marks_the_puzzles_in_order(self):
        def write(name, body):
            file = self.copy / f"tutorial/puzzles/{name}.cpp"
            # As an editor on Windows saves it.
            file.write_text(re.sub(r"not_written.*", body, file.read_text()), encoding="utf-8-sig", newline="\r\n")

        write("01_outer", "return a * copy_compatible_to(b, get_common_data(a, b), unbroadcast);")
        self.assertRegex(self.dev("learn", "puzzle"), "^Puzzle 1 is solved.\n.*\n\nPuzzle 2 of 20.* is not written yet")
        write("02_centre", "return x;")
        self.assertRegex(self.dev("learn", "puzzle"), r"(?s)Puzzle 2 of .*is wrong.*\n  x \[.*expected \[.*but got \[")
        write("04_loudness", "return mean<Row>(x);")
        said = self.dev("learn", "puzzle", "4")
        self.assertRegex(said, r"(?s)does not compile.*tutorial/puzzles/04_loudness.cpp:7:.*axial: ")
        self.assertEqual(said.count("error:"), 1, said)

    def test_gives_hints_one_at_a_time(self):
        for shown in [1, 2, 3, 3]:
            said = self.dev("learn", "puzzle", "1", "--hint")
            self.assertEqual(said.count("Hint "), shown)
            self.assertEqual("The solution is in" in said, shown == 3)

    def test_has_several_hints_for_each_task(self):
        hinted = re.findall(r"^(\w+ \d+): ", (ROOT / "tutorial/hints.txt").read_text(), re.MULTILINE)
        counts = {"question": len(answers_in("solutions"))}
        counts |= {kind: len(list(ROOT.glob(f"tutorial/{folder}/*.cpp"))) for kind, folder in FOLDERS.items()}
        tasks = {f"{kind} {number}" for kind, count in counts.items() for number in range(1, count + 1)}
        self.assertEqual({task for task in hinted if hinted.count(task) > 1}, tasks)

    def test_refuses_bad_input(self):
        for words in ["0", "10", "puzzle 21", "1 2", "riddle", "--hints", "99999999999999999999"]:
            self.assertIn("usage:", self.dev("learn", *words.split(), status=2))
        (self.copy / "tutorial/exercises/1_axes.cpp").unlink()
        self.assertIn("git restore tutorial/exercises/1_axes.cpp", self.dev("learn", status=1))
        self.environment["CXX"] = "no-such-compiler"
        self.assertIn("there is no no-such-compiler", self.dev("learn", status=1))


OWN_FILE = """\
#include <axial/nn.hpp>
// void commented(int x) {
namespace mine {
using namespace axial;
struct Hidden : Static<2> {};
struct Helper { void member() {} };
template <class Space>
auto layer(const View<const float, Space, Batch, Time, Hidden>& frames, Labels<Time, Batch> ends,
           Shape<Beam> beams = Shape<Beam>{Size<Beam>{1}}, float gain = 1) {
  const auto s = frames.shape();
  const nn::Linear<Hidden, Hidden> linear(ones(Shape<Hidden, Prime<Hidden>>{}));
  Data<Batch, Time, Hidden> y = linear(frames) + zeros(s) + full(s, gain) + random_normal(s, 1) + random_uniform(s, 1);
  y += from_values(Shape<Hidden>{}, {1, 2}) + placeholder("extra", Shape<Hidden>{}) + parameter("w", Shape<Hidden>{});
  y = where(iota<Time>(s) == ends, y, zeros_like(s));
  return rename<Beam, Batch>(zeros(beams)) + y;
}
template <class X>
auto generic(const X& x) { return x; }
}  // namespace mine
"""


def texts_in(svg):
    return sorted(text.text or "" for text in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text"))


class Draw(InACopy):
    def test_shows_the_bug_of_a_function_as_the_docs_do(self):
        (self.copy / "mine").mkdir()
        shutil.copy(ROOT / "examples/draw/pool.cpp", self.copy / "mine")
        self.assertEqual(self.dev("draw", "pool.cpp", "-o", "pool.svg", cwd=self.copy / "mine"), "")
        picture = self.copy / "mine/pool.svg"
        self.assertEqual(picture.read_text().count('stroke="red"'), 1)
        self.assertEqual(texts_in(picture), texts_in(ROOT / "docs/pictures/pool.svg"), "run ./dev docs")

    def test_runs_the_main_of_an_exercise(self):
        dot = self.dev("draw", str(self.copy / "tutorial/exercises/7_attention.cpp"))
        self.assertRegex(dot, r"(?s)^digraph.*the queries have the key axis.*color=red.*\}\n$")

    def test_makes_up_inputs_and_shows_an_exception_in_red(self):
        (self.copy / "my.cpp").write_text(OWN_FILE)
        dot = self.dev("draw", "--size", "Batch=3", "my.cpp", "--function", "layer", "--size=Time=7", cwd=self.copy)
        for text in ["mine::layer, in my.cpp", ">frames<", ">ends<", "Time=7{7,6,5}"]:
            self.assertIn(text, dot)
        self.assertRegex(dot, r"\nfailure .*the sizes of Batch differ.*color=red")
        self.assertEqual(dot.count("penwidth=2.5"), 1, "nothing else is red")

    def test_refuses_bad_input(self):
        (self.copy / "my.cpp").write_text(OWN_FILE)
        (self.copy / "empty.cpp").write_text("")
        (self.copy / "broken.cpp").write_text("#include <missing>\nvoid f() {}")
        for words, message in {
            "none.cpp": "cannot read none.cpp",
            "empty.cpp": "defines no function",
            "my.cpp": "mine::generic is generic",
            "my.cpp --function member": "no function member. It has mine::layer, mine::generic",
            "my.cpp empty.cpp": "only one file",
            "my.cpp -o my.txt": "-o needs a file that ends in",
            "my.cpp -o none/my.svg": "no folder",
            "broken.cpp -o broken.svg": "broken.cpp does not compile",
        }.items():
            self.assertIn(message, self.dev("draw", *words.split(), status=1, cwd=self.copy))
        self.assertFalse((self.copy / "broken.svg").exists())


class Editor(InACopy):
    def errors_in(self, file):
        with open(self.copy / "tutorial/compile_flags.txt", "a") as flags:
            flags.write("".join(f"{flag}\n" for flag in BOOST))
        said = run("clangd", f"--check={self.copy}/tutorial/{file}", "--check-lines=1").stderr
        self.assertIn("All checks completed", said)
        return re.findall(r"^E\[.*? (\[.*)", said, re.MULTILINE)

    def joined(self, folder, pattern):
        """One file, in their own folder, saves reading the library for each."""
        texts = [file.read_text() for file in sorted(self.copy.glob(f"tutorial/{folder}/{pattern}"))]
        includes = {line for text in texts for line in re.findall(r"^#include.*\n", text, re.MULTILINE)}
        bodies = [re.sub(r"(?m)^#include.*\n", "", text) for text in texts]
        parts = [f"namespace task_{number} {{\n{body}}}\n" for number, body in enumerate(bodies)]
        (self.copy / f"tutorial/{folder}/all.cpp").write_text("".join([*sorted(includes), *parts]))
        return f"{folder}/all.cpp"

    def test_shows_one_sentence_for_each_exercise(self):
        files = {"exercises/1_axes.cpp": 1, "exercises/2_moving.cpp": 1, self.joined("exercises", "[3-9]_*"): 7}
        for file, count in files.items():
            errors = self.errors_in(file)
            self.assertEqual(["axial: " in error for error in errors], [True] * count, errors)

    def test_shows_only_the_first_open_question(self):
        (error,) = self.errors_in("questions.cpp")
        self.assertIn("has no answer yet", error)

    def test_shows_no_error_in_the_puzzles(self):
        self.assertEqual(self.errors_in(self.joined("puzzles", "*.cpp")), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:2])
