"""Adapts the pages, which are written for a git host, to MkDocs.

The README becomes the home page. Each file or folder outside docs/ that a page links to becomes a page under source/.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[2]
OUTSIDE_LINK = re.compile(r"\]\(\.\./([^)#]+?)/?(#[^)]*)?\)")
LANGUAGES = {".cpp": "cpp", ".hpp": "cpp", ".cu": "cuda", ".cuh": "cuda", ".py": "python"}


def home_page() -> str:
    """The README, with its links as they would be in docs/."""
    text = re.sub(r"\]\((?!https?:|#)", "](../", (ROOT / "README.md").read_text(encoding="utf-8"))
    return text.replace("](../docs/", "](")


def page_for(path: str) -> str:
    return "index.md" if path == "README.md" else f"source/{path}.md"


def listing(file: Path) -> str:
    return f"````{LANGUAGES.get(file.suffix, 'text')}\n{file.read_text(encoding='utf-8')}````\n"


def source_page(path: str) -> str:
    """A file's text, or that of each file in a folder. The search leaves it out."""
    source = ROOT / path
    if source.is_dir():
        body = "\n".join(f"## {file.name}\n\n{listing(file)}" for file in sorted(source.iterdir()) if file.is_file())
    else:
        body = listing(source)
    return f"---\nsearch:\n  exclude: true\n---\n\n# {path}\n\n{body}"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    files.append(File.generated(config, "index.md", content=home_page()))
    texts = [page.content_string for page in files.documentation_pages()]
    linked = {link[1] for text in texts for link in OUTSIDE_LINK.finditer(text)} - {"README.md"}
    # A link to what does not exist gets no page, and so fails the strict build.
    for path in sorted(path for path in linked if (ROOT / path).exists()):
        files.append(File.generated(config, page_for(path), content=source_page(path)))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    markdown = OUTSIDE_LINK.sub(lambda link: f"]({page_for(link[1])}{link[2] or ''})", markdown)
    # In a table, a git host needs a backslash before a bar in code. MkDocs would show it.
    return re.sub(r"(?m)^\|.*", lambda row: row[0].replace("\\|", "|"), markdown)
