"""The mean SI-SDR improvement of every method, and what each stage of `best` adds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import scenes

from unbraid import METHODS, Clip
from unbraid.lab.comparison import ideal_tracks
from unbraid.lab.mixtures import KnownMixture

BEST = METHODS["best"]
ROWS = {
    "`nmf`": METHODS["nmf"],
    "`lnmf`": METHODS["lnmf"],
    "`tnmf`": METHODS["tnmf"],
    "`best`, bases alone": replace(BEST, refine=False),
    "`best`, bases and a transductive fit (λ = 0.1)": replace(BEST, refine=False, adaptation=0.1),
    "`best`, bases, a transductive fit and the refiner": replace(BEST, adaptation=0.1),
    "**`best`**: bases and the refiner": BEST,
    "Ideal mask": None,
}


def mean_gain(some, settings):
    gains = []
    for scene in some:
        if settings:
            tracks = scene.separation(settings).render()
        else:
            truths = tuple(Clip(truth, scenes.RATE) for truth in scene.truths)
            tracks = ideal_tracks(KnownMixture(scene.mixture, truths))
        gains.append(scene.gain(tracks))
    return np.mean(gains)


def two_speakers(pairs):
    same = np.array([scenes.is_same_sex(pair) for pair in pairs])
    scenes.print_heading("Method", "All pairs", "Female and male", "Same sex", "Worst pair")
    for title, settings in ROWS.items():
        gains = np.array([mean_gain(scenes.overlapped(pair), settings) for pair in pairs])
        groups = (gains[chosen].mean() if chosen.any() else "-" for chosen in (~same, same))
        scenes.print_row(title, gains.mean(), *groups, gains.min())


def other_scenes(pairs, sounds):
    halves = list(zip(pairs[::2], pairs[1::2], strict=False))
    trios = [(*pair, min(set(more) - set(pair), key=str)) for pair, more in halves]
    rows = {
        "Three speakers": [s for trio in trios for s in scenes.overlapped(trio)],
        "One speaker and a stranger": [
            s for a, b in halves for pair in (a, b[::-1]) for s in scenes.overlapped(pair, 1)
        ],
        "One speaker and noise or music": [
            s
            for turn, (pair, _) in enumerate(halves if sounds else [])
            for s in scenes.overlapped([pair[turn // 2 % 2]], sound=sounds[turn % len(sounds)])
        ],
    }
    scenes.print_heading("Scene", "`nmf`", "`best`", "Ideal mask")
    for title, some in rows.items():
        if some:
            scenes.print_row(title, *(mean_gain(some, s) for s in (METHODS["nmf"], BEST, None)))


def conversations(pairs):
    scenes.print_heading("Marked for each speaker", "`best` without relearning", "`best`")
    for seconds in (3, 10):
        some = [scenes.conversation(pair, seconds) for pair in pairs[::2]]
        gains = (mean_gain(some, replace(BEST, relearn=again)) for again in (False, True))
        scenes.print_row(f"{seconds} s", *gains)


if __name__ == "__main__":
    parser = scenes.corpus_parser(__doc__)
    parser.add_argument("--sounds", type=Path, nargs="*", default=[], help="noise and music files")
    arguments = parser.parse_args()
    chosen = scenes.pairs_from(arguments)
    two_speakers(chosen)
    other_scenes(chosen, [scenes.signal(path) for path in arguments.sounds])
    conversations(chosen)
