"""Holds the docs to the truth. The arguments are first_program, draw, runtime_tests and the flags that find Boost."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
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
            command = ["g++", "-std=c++17", "-I.", *sys.argv[4:], "-fsyntax-only", "first.cpp"]
            environment = {**os.environ, "LC_ALL": "C"}
            message = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stderr
        shown = BLOCKS[BLOCKS.index(PROGRAM) + 2].splitlines()
        self.assertTrue(any("axial: " in line for line in shown))
        # From version 14 on, g++ names the axes.
        message = re.sub(r"neither \[.*?\] nor \[.*?\] has", "no operand has", message)
        for part in (part for line in shown for part in line.split("...")):
            self.assertIn(squeezed(part), squeezed(message))


def output_of(*command: str, given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=True).stdout


def texts_in(svg: str) -> list[str]:
    """Versions of Graphviz differ in where they put them."""
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return sorted(text.text or "" for text in texts)


class Pages(unittest.TestCase):
    pages = {page: page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}

    def blocks(self, languages: str) -> list[tuple[str, str]]:
        fence = re.compile(rf"^```(?:{languages})\n(.*?)^```", re.MULTILINE | re.DOTALL)
        return [(page.name, block) for page, text in self.pages.items() for block in fence.findall(text)]

    def test_all_code_is_from_a_file_that_the_tests_build(self) -> None:
        patterns = ["examples/**/*.*", "runtime_tests/docs/*.?pp", "runtime_tests/package/*.*"]
        patterns += ["runtime_tests/distributed/manual_test.cpp"]
        patterns += ["include/**/*.hpp", "static_tests/mirror.hpp", "static_tests/concepts/*.cpp"]
        patterns += ["runtime_tests/io/mdspan/*.cpp", "static_tests/unanswered/*.cpp", "tutorial/**/*.cpp"]
        sources = [path for pattern in patterns for path in ROOT.glob(pattern) if path.suffix != ".pyc"]
        built = "".join(squeezed(path.read_text()) for path in sources)
        # The guide is generated from the programs that must not compile.
        blocks = [block for block in self.blocks("cpp|python|cmake") if block[0] != "error_guide.md"]
        self.assertGreater(len(blocks), 20)
        for page, block in blocks:
            for paragraph in block.split("\n\n"):
                self.assertTrue(squeezed(paragraph) in built, f"{page}:\n{paragraph}")

    def test_each_shape_and_value_in_a_comment_is_checked(self) -> None:
        shown = [
            (source, *found)
            for source in ROOT.glob("runtime_tests/docs/*_test.cpp")
            if '"manual.hpp"' in source.read_text()
            for found in re.findall(r"(\w+) =[^;]*; +// (\[.*)", source.read_text())
        ]
        self.assertGreater(len(shown), 80)
        for source, name, comment in shown:
            for part in re.split(r"(?<=\]): ", comment):
                check = f'_text({name}) == "{part}"'
                self.assertTrue(squeezed(check) in squeezed(source.read_text()), f"{source.name}: {check}")

    def test_all_pages_are_in_the_navigation_of_the_site(self) -> None:
        listed = re.findall(r"^ +- .*: (\w+\.md)$", (ROOT / "mkdocs.yml").read_text(), re.MULTILINE)
        self.assertCountEqual(listed, [page.name.replace("README", "index") for page in self.pages])

    def test_the_operation_of_ones_own_needs_only_public_names(self) -> None:
        files = [*ROOT.glob("examples/own_operation/*"), ROOT / "runtime_tests/docs/signatures_test.cpp"]
        self.assertGreater(len(files), 4)
        for path in files:
            self.assertNotRegex(path.read_text(), r"\bdetail\b|<axial/\w+/", path.name)

    def test_all_commands_exist(self) -> None:
        usage = output_of(str(ROOT / "dev"), "help")
        for command in re.findall(r"\./dev (\w+)", "".join(self.pages.values())):
            self.assertRegex(usage, rf"\n  {command}\b")

    def test_all_links_lead_somewhere(self) -> None:
        for page, text in self.pages.items():
            prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles])


class Pictures(unittest.TestCase):
    def test_are_up_to_date_and_red_only_for_errors(self) -> None:
        lessons = [f"lesson{number}" for number in range(1, 10)]
        for name in ["attention", "minilm", "whisper", "bilstm", "broken", "gradient", "shards", *lessons]:
            svg = output_of("dot", "-Tsvg", given=output_of(sys.argv[2], name))
            self.assertEqual(
                texts_in(svg), texts_in((ROOT / f"docs/pictures/{name}.svg").read_text()), "run ./dev docs"
            )
            self.assertEqual('"red"' in svg, name == "broken")

    def test_in_the_readme_is_legible_at_900_pixels_and_fits_a_screen(self) -> None:
        (path,) = re.findall(r"!\[.*\]\((.*)\)", (ROOT / "README.md").read_text())
        svg = (ROOT / path).read_text()
        _, _, width, height = map(float, ElementTree.fromstring(svg).attrib["viewBox"].split())
        smallest = min(map(float, re.findall(r'font-size="([\d.]+)"', svg)))
        self.assertGreaterEqual(smallest * 900 / width, 11)
        self.assertLess(height * 900 / width, 700)

    def test_render_with_each_option(self) -> None:
        for name in ["whisper", "bilstm", "broken", "gradient", "shards"]:
            for options in ["--full", "--depth 0", "--depth 9 --unfold", "--collapse --no-parameters"]:
                self.assertTrue(
                    texts_in(output_of("dot", "-Tsvg", given=output_of(sys.argv[2], name, *options.split())))
                )

    def test_keep_any_name_as_text(self) -> None:
        printed = output_of(sys.argv[3], "--test-case=prints hostile names", "--no-skip", "--minimal")
        for dot in re.findall(r"^digraph.*?^\}\n(?=digraph|\Z)", printed, re.MULTILINE | re.DOTALL) or [""]:
            texts = texts_in(output_of("dot", "-Tsvg", given=dot))
            self.assertIn(r""""];x->y[color=red]</b>&amp;\N\l{|}größe??""", texts)
        self.assertEqual(printed.count("digraph"), 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
