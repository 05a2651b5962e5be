"""Each feature through the real window, in a process of its own so that nothing is warm."""

import pickle
import subprocess
import sys
from pathlib import Path

GAP = "Longest stall"


def timings(load):
    exchange = load.folder / "window.pickle"
    exchange.write_bytes(pickle.dumps(vars(load)))
    subprocess.run([sys.executable, Path(__file__).with_name("visit.py"), exchange], check=True)
    return pickle.loads(exchange.read_bytes())
