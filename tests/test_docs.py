"""The manual's links lead somewhere, and its tables match the engine."""

import re
from dataclasses import fields

import pytest

from manual import PAGES, text_of
from unbraid import METHODS, Settings
from unbraid.files import safe_names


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


def test_names_become_the_file_names_in_the_table():
    table = text_of("audio-files.md").partition("| Name | File name |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| `(.*?)` \| `(.*?)` \|", table, re.M)
    assert rows
    for names, files in rows:
        assert safe_names(names.split("`, `")) == files.split("`, `")
