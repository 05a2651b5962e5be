"""What training draws on. It takes minutes to make, so it is kept in the work folder."""

import pickle
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from refiner.cast import Actor, learn_background, make_actor
from refiner.corpus import Corpus, load_corpus
from refiner.examples import Stage
from unbraid.arrays import Floats
from unbraid.files import atomic_write
from unbraid.parallel import default_workers

Kept = TypeVar("Kept")

ACTORS, HELD_OUT_ACTORS = 2400, 80


def prepare(corpus_folder: Path, work: Path) -> tuple[Stage, Stage, Floats]:
    """Return the stage for training, the one for choosing checkpoints, and the background."""

    def kept(name: str, make: Callable[[], Kept]) -> Kept:
        path = work / f"{name}.pickle"
        if not path.exists():
            print(f"Preparing the {name}", flush=True)
            made = make()
            with atomic_write(path) as file:
                pickle.dump(made, file)
        with path.open("rb") as file:
            loaded: Kept = pickle.load(file)
        return loaded

    @cache
    def corpus() -> Corpus:
        return kept("corpus", partial(load_corpus, corpus_folder))

    def cast(speakers: dict[str, Floats], count: int) -> list[Actor]:
        make, share = partial(make_actor, speakers, corpus().rooms), count // default_workers()
        with ProcessPoolExecutor(default_workers()) as pool:
            return list(pool.map(make, range(count), chunksize=share))

    background = kept("background", lambda: learn_background(corpus())).astype(np.float32)
    sounds = kept("sounds", lambda: corpus().sounds)
    held_out = kept("held-out cast", lambda: cast(corpus().held_out, HELD_OUT_ACTORS))
    actors = kept("cast", lambda: cast(corpus().speakers, ACTORS))
    return Stage(actors, sounds, background), Stage(held_out, sounds, background), background
