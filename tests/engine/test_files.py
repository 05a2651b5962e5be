import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid.errors import UnbraidError
from unbraid.files import atomic_write, atomic_writes, check_destination, safe_names


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write_all(paths, then=lambda: None, **options):
    with atomic_writes(paths, **options) as files:
        for file in files:
            file.write(b"new")
        then()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["A/B", "A\\B", "<b>x", "a\nb"], ["A_B", "A_B-2", "_b_x", "a_b-3"]),
        (["..", "", ".hidden", "Jr.", "Dr. Host"], ["__", "_", "_hidden", "Jr_", "Dr. Host"]),
        (["CON", "nul.txt", "Com1", "Console"], ["CON_", "nul_.txt", "Com1_", "Console"]),
        (["Host", "host", "HOST", "Host-2"], ["Host", "host-3", "HOST-4", "Host-2"]),
        (["Invite\u0301", "Invit\u00e9"], ["Invit\u00e9", "Invit\u00e9-2"]),
        (["会" * 100, "会" * 101], ["会" * 66, "会" * 66 + "-2"]),
    ],
)
def test_safe_names(names, expected):
    assert safe_names(names) == expected


def test_safe_names_fit_the_encoding_of_an_old_locale(monkeypatch):
    monkeypatch.setattr(sys, "getfilesystemencoding", lambda: "latin-1")
    assert safe_names(["Invité", "会", "话"]) == ["Invité", "_", "_-2"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("aA.-2 /ß\ud800") | st.text(max_size=300), max_size=6))
def test_safe_names_are_distinct_visible_and_stay_in_their_folder(names):
    safe = safe_names(names)
    assert len({name.casefold() for name in safe}) == len(names)
    for name in safe:
        assert Path(name).name == name == name.lstrip(".").rstrip(". ")
        assert 0 < len(name.encode()) < 250


def test_a_full_disk_leaves_the_old_file(tmp_path):
    def fail():
        raise OSError(28, "No space left on device")

    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(UnbraidError, match=r"Cannot write .*a: No space left on device\."):
        write_all([tmp_path / "a"], fail)
    assert contents(tmp_path) == {"a": b"old"}


def test_a_file_that_cannot_be_replaced_puts_the_others_back(tmp_path, monkeypatch):
    def replace(source, target):
        if target.name == "c":
            raise PermissionError(13, "In use")
        os.replace(source, target)  # noqa: PTH105
        return target

    paths = [tmp_path / name for name in "abc"]
    paths[0].write_bytes(b"old")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        with pytest.raises(UnbraidError, match="In use"):
            write_all(paths)
    assert contents(tmp_path) == {"a": b"old"}
    write_all(paths)
    assert contents(tmp_path) == dict.fromkeys("abc", b"new")


def test_a_file_that_another_program_has_locked_is_refused_before_the_work(tmp_path, monkeypatch):
    def as_on_windows(*_):
        raise PermissionError(13, "Permission denied")

    (tmp_path / "a").write_bytes(b"old")
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", as_on_windows)
        with pytest.raises(UnbraidError, match="open in another program"):
            write_all([tmp_path / "a"], lambda: pytest.fail("the work began"))
    assert contents(tmp_path) == {"a": b"old"}


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path):
    with pytest.raises(UnbraidError, match="already exists"):
        write_all([tmp_path / "a"], lambda: (tmp_path / "a").write_bytes(b"its"), overwrite=False)
    assert contents(tmp_path) == {"a": b"its"}


def test_a_partial_file_is_swept_once_its_writer_is_dead_and_not_before(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    script = """if True:
        import pathlib, sys
        from unbraid.files import atomic_write
        with atomic_write(pathlib.Path(sys.argv[1])) as file:
            print(file.write(b"half"), flush=True)
            input()
    """
    command = [sys.executable, "-c", script, tmp_path / "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write_all([tmp_path / "b"])
        assert len(contents(tmp_path)) == 3
        writer.kill()
    write_all([tmp_path / "b"])
    assert contents(tmp_path) == {"a": b"old", "b": b"new"}


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_link_is_written_through_and_a_private_file_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    with atomic_write(tmp_path / "link") as file:
        file.write(b"new")
        assert os.fstat(file.fileno()).st_mode & 0o777 == 0o600
    assert (tmp_path / "a").read_bytes() == b"new"
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_checking_a_destination_creates_nothing(tmp_path):
    (tmp_path / "file").touch()
    check_destination(tmp_path / "new/folder", 1000)
    with pytest.raises(UnbraidError, match="Not enough space"):
        check_destination(tmp_path / "new", 10**18)
    with pytest.raises(UnbraidError, match="file is not a folder"):
        check_destination(tmp_path / "file/new")
    assert contents(tmp_path) == {"file": b""}
