"""Run every benchmark, each in a process of its own, and print their tables as Markdown."""

import subprocess
import sys
from pathlib import Path

import scenes

if __name__ == "__main__":
    parser = scenes.corpus_parser(__doc__)
    parser.add_argument("--sounds", nargs="*", default=[], help="noise and music files")
    parser.add_argument("--meeting", nargs=2, help="two recordings, each with its .rttm beside it")
    arguments = parser.parse_args()
    speech = [arguments.corpus, *(["--pairs", arguments.pairs] if arguments.pairs else [])]
    benchmarks = {
        "quality": [*speech, "--sounds", *arguments.sounds],
        "hints": speech,
        **({"meeting": arguments.meeting} if arguments.meeting else {}),
        "likeness": [arguments.corpus],
        "waiting": speech,
        "solver": [arguments.corpus],
    }
    for name, words in benchmarks.items():
        print(f"\n## {name}.py", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *words], check=True)
