"""What one press of Compare makes from a project. These calls belong on a worker.

Scoring needs SciPy, which is slow to import, so each call imports it and the window does not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from unbraid.audio.sound import Sound
from unbraid.errors import UnbraidError
from unbraid.lab.mixtures import KnownMixture, align, with_remainder
from unbraid.lab.sheets import write_csv
from unbraid.lab.signals import check_fits
from unbraid.progress import OnProgress, Progress, portion
from unbraid.separation.fitting import has_other
from unbraid.separation.settings import Settings
from unbraid.storage.project import Project
from unbraid_app.cache.picture import Picture

if TYPE_CHECKING:
    from unbraid.lab.comparison import Row

CUSTOM = "Custom settings"


@dataclass(frozen=True, eq=False)
class Outcome:
    project: Project
    """As it was when the comparison began."""
    known: KnownMixture
    rows: tuple["Row", ...]
    sounds: tuple[Sound, ...]
    """The mixture, the true sources and every track, in the order of the picture's tracks."""
    picture: Picture

    def is_stale(self, now: Project) -> bool:
        custom = any(row.method == CUSTOM for row in self.rows)
        resettled = custom and now.settings != self.project.settings
        return resettled or scored_inputs(now) != scored_inputs(self.project)


def scored_inputs(project: Project) -> object:
    """Return what every score depends on, in a form that can be compared."""
    return project.inputs, {id_: truth.fingerprint for id_, truth in project.truths.items()}


def known_mixture(project: Project, on_progress: OnProgress) -> KnownMixture:
    """Return the project's mixture with each speaker's true source."""
    if (mixture := project.mixture) is None:
        raise UnbraidError("Open a mixture first.")
    truths = tuple(project.truths[speaker.id] for speaker in project.speakers)
    if len({(sound.rate, sound.channels, sound.length) for sound in (mixture, *truths)}) > 1:
        return align(mixture, truths, on_progress=on_progress)
    check_fits(
        mixture.name, mixture.seconds, rate=mixture.rate, channels=mixture.channels, tracks=4
    )
    return KnownMixture(mixture, truths)


def run_comparison(
    project: Project, methods: Mapping[str, Settings], on_progress: OnProgress
) -> Outcome:
    from unbraid.lab.comparison import compare

    known = known_mixture(project, portion(on_progress, 0, 0))
    if has_other(project.speakers, project.other):
        known = with_remainder(known, portion(on_progress, 0, 0))
    report = portion(on_progress, 0, 0.95)
    rows = compare(known, project.speakers, methods, other=project.other, on_progress=report)
    tracks = (track for row in rows for track in row.tracks)
    sounds = tuple(dict.fromkeys((known.mixture, *known.truths, *tracks)))
    picture = _picture(sounds, portion(on_progress, 0.95, 1))
    return Outcome(project, known, tuple(rows), sounds, picture)


def reuse_in(project: Project, on_progress: OnProgress) -> list[str]:
    """Return a line for each way in which the test audio is also enrolment audio."""
    from unbraid.lab.reuse import find_reuse

    known = known_mixture(project, on_progress)
    return [each.message for each in find_reuse(known, project.speakers, on_progress=on_progress)]


def write_scores(path: Path, outcome: Outcome, names: tuple[str, ...]) -> None:
    from unbraid.lab.comparison import as_records

    write_csv(path, as_records([replace(row, speakers=names) for row in outcome.rows]))


def _picture(sounds: Sequence[Sound], on_progress: OnProgress) -> Picture:
    rate, length = sounds[0].rate, sounds[0].length
    picture = Picture(rate, len(sounds))
    for start in range(0, length, rate):
        on_progress(Progress("Drawing the tracks", start / length))
        first, last = start - picture.margin, start + rate + picture.margin
        picture.draw(first, np.stack([sound.read(first, last) for sound in sounds]))
    return picture
