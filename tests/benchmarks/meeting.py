"""Learn voices from one labelled recording, and tell who is talking in another."""

import argparse
from pathlib import Path

import numpy as np
import scenes

from unbraid import METHODS, Separation, Source, fit_model, open_recording
from unbraid.audio.labels import read_labels
from unbraid.audio.spans import alone, subtract
from unbraid.separation.activity import ActivityMeter
from unbraid.separation.batch import without_marks
from unbraid.separation.marking import marks_by_name


def labelled(path):
    return open_recording(path), marks_by_name(read_labels(path.with_suffix(".rttm")))


def shared_seconds(spans, others):
    return sum(s.seconds for s in spans) - sum(s.seconds for s in subtract(spans, others))


def shares(sources, mixture, solos, settings):
    """Of the time when one person talks: given to them alone, to them and another, to another
    alone, and to nobody, in percent."""
    model, meter = fit_model(mixture, sources, settings), ActivityMeter(mixture, len(sources))
    meter.add(0, Separation(mixture, model).render())
    turns = dict(zip(model.ids, meter.activity().turns, strict=True))
    only, anyone = alone(turns), [span for own in turns.values() for span in own]
    seconds = np.zeros(4)
    for name, spans in solos.items():
        seconds += [
            shared_seconds(spans, found) for found in (only[name], turns[name], anyone, spans)
        ]
    return 100 * np.diff(seconds, prepend=0) / seconds[-1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learn", type=Path, help="a recording with its .rttm beside it")
    parser.add_argument("test", type=Path, help="another, of the same people")
    arguments = parser.parse_args()
    (first, marks), (second, truth) = labelled(arguments.learn), labelled(arguments.test)
    voices = without_marks([Source(name, marks=spans) for name, spans in marks.items()], first)
    scenes.print_heading(
        "Method", "Right person", "Right person and another", "Wrong person", "Nobody"
    )
    for method in ("nmf", "best"):
        scenes.print_row(f"`{method}`", *shares(voices, second, alone(truth), METHODS[method]))
