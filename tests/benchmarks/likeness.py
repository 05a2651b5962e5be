"""How often two enrolments are reported to be one person, when they are and when they are not."""

import argparse
from pathlib import Path

import numpy as np
import scenes

from unbraid import Clip
from unbraid.lab.experiments import find_speakers
from unbraid.separation import likeness

LIMITS = likeness.SAME_PERSON, likeness.SAME_PERSON_IN_ONE_RECORDING

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with a subfolder for each speaker")
    speech = [
        np.concatenate([scenes.spoken(scenes.signal(path)) for path in speaker.files])
        for speaker in find_speakers(parser.parse_args().corpus)
    ]
    same = np.eye(len(speech), dtype=bool)
    scenes.print_heading(
        "Speech for each",
        f"One person, reported (of {same.sum()})",
        f"Two people, reported (of {(~same).sum()})",
        "The same at the stricter limit",
    )
    for seconds in (3, 5, 10, 20):
        starts, ends = (
            [likeness.voiceprint([Clip(own[part], scenes.RATE)]) for own in speech]
            for part in (slice(seconds * scenes.RATE), slice(-seconds * scenes.RATE, None))
        )
        apart = np.array([[likeness.distance(start, end) for end in ends] for start in starts])
        usual, strict = ([(apart[at] < limit).sum() for at in (same, ~same)] for limit in LIMITS)
        scenes.print_row(f"{seconds} s", *usual, f"{strict[0]} and {strict[1]}")
