"""The manual's pages, and the examples on them."""

import re
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    (page,) = (page for page in PAGES if page.name == name)
    return page.read_text("utf-8")


def fenced(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(name), re.S | re.M)


def indented(name):
    prose = re.sub(r"^```.*?^```", "", text_of(name), flags=re.S | re.M)
    return [dedent(block) for block in re.findall(r"\n\n((?: {4}.*\n)+)", prose)]
