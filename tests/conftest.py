"""Keeps the tests away from the user's folders and screen."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

# Set on import, so that it holds before Qt loads, and in every process that a test starts.
_HOME = tempfile.mkdtemp(prefix="unbraid-tests-")
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
for _variable in (
    *("UNBRAID_CACHE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"),
    *("XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
    "WIN_PD_OVERRIDE_LOCAL_APPDATA",
):
    _folder = Path(_HOME, _variable.lower())
    _folder.mkdir(mode=0o700)
    os.environ[_variable] = str(_folder)
os.environ["QT_QPA_PLATFORM"] = "offscreen"
