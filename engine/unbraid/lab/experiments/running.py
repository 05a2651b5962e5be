"""Running a plan's cells on any executor, and keeping each outcome as it comes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from unbraid.errors import UnbraidError
from unbraid.files import atomic_write, check_destination, explained
from unbraid.lab.experiments.cells import Cell, Outcome, run_cell
from unbraid.lab.experiments.designs import AXES
from unbraid.lab.experiments.planning import Plan
from unbraid.lab.experiments.pool import local_pool
from unbraid.lab.experiments.summary import Estimate, records, summarise
from unbraid.lab.sheets import write_csv
from unbraid.parallel import PATIENCE_SECONDS, default_workers
from unbraid.progress import OnProgress, Progress, unwatched

MOST_SUBMITTED = 1024


@dataclass(frozen=True)
class Report:
    folder: Path
    estimates: tuple[Estimate, ...]
    figures: tuple[Path, ...]


class Journal:
    """Finished cells, a file each, named by all that decides the outcome."""

    def __init__(self, out: Path) -> None:
        self._folder = out / "cells"

    def read(self, key: str) -> Outcome | None:
        try:
            outcome: Outcome = json.loads((self._folder / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None
        return outcome

    def write(self, key: str, outcome: Outcome) -> None:
        with atomic_write(self._folder / f"{key}.json") as file:
            file.write(json.dumps(outcome).encode())


def run_experiment(
    plan: Plan,
    out: str | Path,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = unwatched,
) -> Report:
    """Run the cells that `out` does not hold yet, and write tables and figures to `out/NAME`.

    Without an executor, `workers` processes run, by default one a core. `overwrite` lets the
    tables and figures replace those of a run under other options.
    """
    if workers is not None and workers < 1:
        raise UnbraidError(f"There must be at least 1 worker, not {workers}.")
    folder, journal = Path(out) / plan.name, Journal(Path(out))
    check_destination(folder)
    keys, outcomes = [], {}
    for job in plan.jobs:
        on_progress(Progress("Looking for finished cells", 0))
        keys.append(job.cell.key)
        if outcome := journal.read(keys[-1]):
            outcomes[keys[-1]] = outcome
    recipe, record = _recipe(plan, keys), folder / "run.json"
    with explained(f"Cannot read {folder}"):
        resumed = record.is_file() and record.read_bytes() == recipe
        if not (resumed or overwrite) and any(folder.glob("[!.]*")):
            raise UnbraidError(f"{folder} holds another run: choose another folder, or overwrite.")

    left = {key: job.cell for key, job in zip(keys, plan.jobs, strict=True) if key not in outcomes}
    size = max(min(workers or default_workers(), len(left)), 1)
    with nullcontext(executor) if executor else local_pool(size) as pool, _explaining_deaths():
        outcomes |= _run_cells(
            left, len(outcomes), pool, journal, on_progress, shared=bool(executor)
        )
        ordered = [outcomes[key] for key in keys]
        estimates = summarise(plan, ordered)
        # Drawing cannot be cancelled, but nobody need wait for a worker.
        drawing = pool.submit(_figures, replace(plan, jobs=()), estimates)
        while not wait([drawing], PATIENCE_SECONDS).done:
            on_progress(Progress("Drawing the figures", 1))
        figures = drawing.result()

    with atomic_write(record) as file:
        file.write(recipe)
    write_csv(folder / "results.csv", records(plan, ordered))
    write_csv(folder / "summary.csv", [asdict(estimate) for estimate in estimates])
    paths = {axis: folder / f"{stem}.png" for axis, stem in AXES.items()}
    for axis, path in paths.items():
        if axis in figures:
            with atomic_write(path) as file:
                file.write(figures[axis])
        else:
            path.unlink(missing_ok=True)  # an earlier run's
    return Report(folder, tuple(estimates), tuple(paths[axis] for axis in AXES if axis in figures))


@contextmanager
def _explaining_deaths() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise UnbraidError(
            "A worker stopped, perhaps for lack of memory. Run again to go on from here."
        ) from error


def _figures(plan: Plan, estimates: Sequence[Estimate]) -> dict[str, bytes]:
    from unbraid.lab.experiments.plots import draw  # matplotlib is slow to import

    return draw(plan, estimates)


def _run_cells(
    cells: Mapping[str, Cell],
    done_before: int,
    executor: Executor,
    journal: Journal,
    on_progress: OnProgress,
    *,
    shared: bool,
) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    running: dict[Future[Outcome], str] = {}
    waiting, total = iter(cells), done_before + len(cells)
    try:
        while len(outcomes) < len(cells):
            done = done_before + len(outcomes)
            on_progress(Progress(f"{done} of {total} cells done", done / total))
            for key in islice(waiting, min(MOST_SUBMITTED - len(running), 64)):
                running[executor.submit(run_cell, cells[key])] = key
            finished = wait(running, PATIENCE_SECONDS, FIRST_COMPLETED).done
            for future in sorted(finished, key=lambda each: each.exception() is not None):
                key = running.pop(future)
                outcomes[key] = future.result()
                journal.write(key, outcomes[key])
    finally:
        # Our own pool is ended whole, and in Python 3.11 it then trips over cancelled futures.
        for future in running if shared else ():
            future.cancel()
    return outcomes


def _recipe(plan: Plan, keys: list[str]) -> bytes:
    """Everything needed to repeat the run, as JSON."""
    splits = {(job.pair, job.fold): job.cell.split for job in plan.jobs}
    recipe = {
        "experiment": plan.name,
        "version": version("unbraid"),
        "options": asdict(plan.options),
        "seeds": sorted({job.seed for job in plan.jobs}),
        "points": [
            {"axis": p.axis, "x": p.x, "method": p.method, **asdict(p.run)} for p in plan.points
        ],
        "speech": [
            {"pair": [speaker.name for speaker in pair], "fold": fold, **asdict(split)}
            for (pair, fold), split in splits.items()
        ],
        "cells": keys,
    }
    return json.dumps(recipe, indent=1, default=lambda path: path.name).encode()
