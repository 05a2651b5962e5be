import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from unbraid.errors import UnbraidError
from unbraid.scratch import DiskArray


def test_threads_write_anywhere_and_gaps_read_as_zeros():
    expected = np.random.default_rng(0).random((400, 2, 3), np.float32)
    expected[100:110] = expected[390:] = 0
    array = DiskArray(2, 3)

    def write_and_check(start):
        array.write(start, expected[start : start + 10])
        np.testing.assert_array_equal(array.read(start, start + 10), expected[start : start + 10])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_and_check, set(range(0, 390, 10)) - {100}))
    assert len(array) == 390
    np.testing.assert_array_equal(array.read(0, 400), expected)
    np.testing.assert_array_equal(array.freeze().read(5, 390), expected[5:390])


@pytest.mark.skipif(os.name == "nt", reason="there the file has a name until it is closed")
def test_the_file_has_no_name_and_is_closed_when_dropped(tmp_path, monkeypatch):
    monkeypatch.setenv("UNBRAID_CACHE", str(tmp_path / "cache"))
    array = DiskArray(1)
    array.write(0, np.ones((10, 1), np.float32))
    assert not list((tmp_path / "cache").iterdir())
    assert (tmp_path / "cache").stat().st_mode & 0o077 == 0
    file, owner = array._file._file, weakref.ref(array)
    del array
    assert owner() is None
    assert file.closed


def test_a_large_file_is_closed_too_though_not_by_whoever_drops_it(monkeypatch):
    begun = []
    monkeypatch.setattr(threading.Thread, "start", lambda thread: begun.append(thread))
    array = DiskArray(1)
    array.write(1 << 24, np.ones((1, 1), np.float32))
    file = array._file._file
    del array
    assert not file.closed
    begun.pop().run()
    assert file.closed


@pytest.mark.skipif(sys.platform == "win32", reason="reads share the file's position there")
def test_a_read_does_not_wait_for_a_write_that_the_disk_holds_up():
    array, rows = DiskArray(1), np.arange(10, dtype=np.float32)[:, None]
    array.write(0, rows)
    with ThreadPoolExecutor(1) as player, array._file._lock:
        np.testing.assert_array_equal(player.submit(array.read, 2, 7).result(10), rows[2:7])


def test_files_that_last_until_the_exit_are_closed_without_a_warning():
    script = (
        "import numpy; from unbraid.scratch import DiskArray;"
        "small, large = DiskArray(1), DiskArray(1); large.write(1 << 24, numpy.ones((1, 1)))"
    )
    ended = subprocess.run([sys.executable, "-Wd", "-c", script], capture_output=True, check=True)
    assert not ended.stderr


def test_a_disk_that_takes_no_more_is_a_plain_error():
    resource = pytest.importorskip("resource")
    array, before = DiskArray(1), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 30, before[1]))
    try:
        with pytest.raises(UnbraidError, match="Cannot keep temporary audio"):
            array.write((1 << 28) - 5, np.ones((10, 1), np.float32))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
