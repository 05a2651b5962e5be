"""From an experiment, a folder and options to the cells that must be run."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, product
from pathlib import Path

from unbraid.audio.recording import open_recording
from unbraid.audio.sound import Span
from unbraid.errors import UnbraidError
from unbraid.lab.experiments.cells import Cell, Piece, Run, Split
from unbraid.lab.experiments.corpus import Pair, Speaker, choose_pairs, find_speakers
from unbraid.lab.experiments.designs import EXPERIMENTS, SENTENCES, Experiment, Options, Point
from unbraid.progress import OnProgress, portion, unwatched
from unbraid.separation.settings import Settings

MOST_CELLS = 100_000
PAPERS_PAIRS = {
    "layered": (("mcpm0", "fcjf0"), ("mdac0", "fdaw0")),
    "transductive": (("mdab0", "faks0"),),
}

Division = tuple[tuple[Piece, ...], tuple[Piece, ...]]
"""One speaker's enrolment, and the pieces that are held out from it."""


@dataclass(frozen=True)
class Job:
    """A cell, and its place in the experiment."""

    cell: Cell
    pair: Pair
    fold: int
    seed: int
    runs: tuple[Run, ...]
    """The cell's runs as the points name them, which is with the first seed."""


@dataclass(frozen=True)
class Plan:
    name: str
    options: Options
    """With the experiment's own numbers filled in."""
    pairs: tuple[Pair, ...]
    points: tuple[Point, ...]
    jobs: tuple[Job, ...]

    @property
    def experiment(self) -> Experiment:
        return EXPERIMENTS[self.name]


def plan_experiment(
    name: str,
    folder: str | Path,
    options: Options | None = None,
    *,
    on_progress: OnProgress = unwatched,
) -> Plan:
    """Choose the speech and lay out the cells. Bad options and too little speech fail here."""
    if name not in EXPERIMENTS:
        raise UnbraidError(f"The experiment must be one of {', '.join(EXPERIMENTS)}, not {name}.")
    experiment, given = EXPERIMENTS[name], options or Options()
    mixtures, starts = given.mixtures or experiment.mixtures, given.starts or experiment.starts
    sizes = experiment.sizes if given.sizes is None else given.sizes
    options = replace(given, mixtures=mixtures, starts=starts, sizes=sizes)
    points = tuple(dict.fromkeys(experiment.points(options)))
    if not points:
        raise UnbraidError("These options leave nothing to run.")

    sharing: defaultdict[Settings, dict[Run, None]] = defaultdict(dict)
    for point in points:
        for run in (point.run, *(run for _, run in point.baselines)):
            sharing[replace(run.settings, adaptation=0.0)][run] = None

    speakers = find_speakers(folder, options.sexes, on_progress)
    papers = _papers_pairs(name, speakers)
    names = options.pairs or (papers if options.pair_count == Options.pair_count else ())
    pairs = choose_pairs(speakers, names, options.pair_count)

    @cache
    def whole(path: Path) -> Piece:
        recording = open_recording(path, portion(on_progress, 0, 0))
        return Piece(path, recording.fingerprint, Span(0.0, recording.seconds))

    divide = _by_sentence if experiment.paper == "layered" else _by_duration
    jobs = []
    for pair in pairs:
        divided = (
            divide(speaker, _distinct(speaker, whole), place, mixtures, options)
            for place, speaker in enumerate(pair)
        )
        folds = [
            Split((a[0], b[0]), tuple(zip(a[1], b[1], strict=True)))
            for a, b in zip(*divided, strict=True)
        ]
        if len(pairs) * len(folds) * starts * len(sharing) > MOST_CELLS:
            raise UnbraidError(f"These options make more than {MOST_CELLS:,} cells.")
        seeds = range(options.seed, options.seed + starts)
        for seed, (fold, split), runs in product(seeds, enumerate(folds), sharing.values()):
            seeded = tuple(replace(r, settings=replace(r.settings, seed=seed)) for r in runs)
            jobs.append(Job(Cell(split, seeded), pair, fold, seed, tuple(runs)))
    return Plan(name, options, tuple(pairs), points, tuple(jobs))


def usual_pairs(name: str, speakers: Sequence[Speaker]) -> list[tuple[str, str]]:
    """Return the names that an experiment pairs if none is given. Without sexes there are none."""
    try:
        pairs = choose_pairs(speakers, _papers_pairs(name, speakers), Options.pair_count)
    except UnbraidError:
        return []
    return [(one.name, other.name) for one, other in pairs]


def _papers_pairs(name: str, speakers: Sequence[Speaker]) -> list[tuple[str, str]]:
    present = {speaker.name.lower() for speaker in speakers}
    return [pair for pair in PAPERS_PAIRS[EXPERIMENTS[name].paper] if present.issuperset(pair)]


def _distinct(speaker: Speaker, whole: Callable[[Path], Piece]) -> Iterator[Piece]:
    """Open a speaker's files only as they are needed, and skip exact copies."""
    seen = set()
    for piece in map(whole, speaker.files):
        if piece.fingerprint not in seen:
            seen.add(piece.fingerprint)
            yield piece


def _by_sentence(
    speaker: Speaker, files: Iterator[Piece], place: int, mixtures: int, options: Options
) -> list[Division]:
    """Hold out each of ten sentences in turn, and learn from the rest."""
    sentences = [_middle(piece, options.sentence_seconds) for piece in islice(files, SENTENCES)]
    if len(sentences) < max(mixtures, options.held_out + 1):
        raise UnbraidError(
            f"{mixtures} mixtures take {max(mixtures, options.held_out + 1)} sentences, one a "
            f"file, and there are {len(sentences)} to use for {speaker.name}: ask for fewer."
        )
    # Speakers often read the same texts, and a mixture should hold two different ones.
    turns = (sentences[place:] + sentences[:place])[:mixtures]
    folds = [turns[at : at + options.held_out] for at in range(0, mixtures, options.held_out)]
    return [(tuple(s for s in sentences if s not in held), tuple(held)) for held in folds]


def _by_duration(
    speaker: Speaker, files: Iterator[Piece], place: int, mixtures: int, options: Options
) -> list[Division]:
    """Learn from the first 25 s, and cut the test pieces from the files that follow."""
    enrolment, wanted, length = [], options.enrolment_seconds, options.mixture_seconds
    for piece in files:
        enrolment.append(replace(piece, span=Span(0.0, min(piece.span.stop, float(wanted)))))
        wanted -= piece.span.stop
        if wanted <= 0:
            break
    tests = list(islice((part for piece in files for part in _cut(piece, length)), mixtures))
    if len(tests) < mixtures:
        raise UnbraidError(
            f"After {options.enrolment_seconds:g} s to learn from, {speaker.name} has speech for "
            f"{len(tests)} mixtures of {length:g} s, not {mixtures}: ask for less of either."
        )
    return [(tuple(enrolment), tuple(tests[place:] + tests[:place]))]


def _middle(piece: Piece, seconds: float) -> Piece:
    spare = max(piece.span.stop - seconds, 0) / 2
    return replace(piece, span=Span(spare, piece.span.stop - spare))


def _cut(piece: Piece, seconds: float) -> Iterator[Piece]:
    """Cut a file's middle into pieces. A file of two thirds of their length serves whole."""
    count = max(int(piece.span.stop / seconds), piece.span.stop >= seconds * 2 / 3)
    middle = _middle(piece, count * seconds).span
    for index in range(count):
        start = middle.start + index * seconds
        yield replace(piece, span=Span(start, min(start + seconds, middle.stop)))
