"""The manual's examples run, its links lead somewhere, and its tables match the engine."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from unbraid import METHODS, Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", text_of("python-api.md"), re.S)), {})
    assert sorted(path.name for path in tmp_path.glob("*.wav")) == ["female.wav", "male.wav"]
    assert capsys.readouterr().out == "stopped\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_methods_page_has_every_setting_and_each_method_as_it_is():
    page = text_of("methods.md")
    assert [field.name for field in fields(Settings) if f"| `{field.name}` |" not in page] == []
    for name, method in METHODS.items():
        (row,) = re.findall(rf"^\| `{name}` \|.*", page, re.M)
        sizes = method.transform
        cells = [
            ", then ".join(map(str, method.layers)),
            f"{sizes.window}, {sizes.hop}, {sizes.points}",
            f"{method.iterations}, {method.fit_iterations}",
        ]
        assert " | ".join(cells) in row
