"""Train the refiner on a corpus folder, and write it and the background voice to the package."""

import argparse
from pathlib import Path

import numpy as np
import torch

from refiner.export import export
from refiner.network import Refiner
from refiner.preparation import prepare
from refiner.training import Run
from unbraid_resources import BACKGROUND, REFINER

STEPS = 13_000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m refiner", description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds speech/, noise/, music/ and rooms/")
    parser.add_argument("work", type=Path, help="for 3 GB of working files; a run resumes")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()

    stage, held_out, background = prepare(arguments.corpus, arguments.work)
    torch.manual_seed(0)
    run = Run(Refiner(), stage, held_out, arguments.work / "checkpoint.pt")
    run.train(arguments.steps)
    export(run.best, REFINER)
    np.save(BACKGROUND, background)


if __name__ == "__main__":
    main()
