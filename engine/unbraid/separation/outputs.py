"""A separation as files: what they are called, and writing tracks or a rebalanced mix."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from unbraid.arrays import Floats
from unbraid.audio.export import Exported, Format, write_tracks
from unbraid.audio.sound import Span
from unbraid.files import safe_names
from unbraid.progress import OnProgress, Progress, unwatched
from unbraid.separation.activity import ActivityMeter
from unbraid.separation.rendering import Separation

_MOST_PREFIX_BYTES = 120  # so that cutting a long name short leaves the speaker in it


def track_paths(
    folder: Path, names: Sequence[str], format: Format = Format.FLOAT_WAV, *, mixture: str = ""
) -> list[Path]:
    """Return `folder/<name>.wav` for each name or, given a mixture's stem, `<mixture>-<name>.wav`.

    Pass all of a model's names, so that a track is called the same whichever others are exported.
    """
    stem = mixture.encode(errors="replace")[:_MOST_PREFIX_BYTES].decode(errors="ignore")
    wanted = (f"{stem}-{name}" if stem else name for name in names)
    return [folder / f"{name}{format.suffix}" for name in safe_names(wanted)]


def export_tracks(
    separation: Separation,
    paths: Mapping[str, Path],
    *,
    span: Span | None = None,
    format: Format = Format.FLOAT_WAV,
    overwrite: bool = False,
    meter: ActivityMeter | None = None,
    on_progress: OnProgress = unwatched,
) -> Exported:
    """Write the track of each source id in `paths`, whole or over `span`: all of them or none.

    `meter` is shown every track as it is rendered, whether it is written or not.
    """
    chosen = [separation.model.ids.index(id_) for id_ in paths]

    def pick(tracks: Floats) -> Floats:
        return tracks[chosen]

    return _export(separation, pick, [*paths.values()], span, format, overwrite, meter, on_progress)


def export_mix(
    separation: Separation,
    path: Path,
    gains: Mapping[str, float],
    *,
    span: Span | None = None,
    format: Format = Format.FLOAT_WAV,
    overwrite: bool = False,
    on_progress: OnProgress = unwatched,
) -> Exported:
    """Write the sum of the tracks, each times the factor for its source id (by default 1)."""
    factors = np.array([[gains.get(id_, 1.0) for id_ in separation.model.ids]], np.float32)

    def mix(tracks: Floats) -> Floats:
        return np.tensordot(factors, tracks, 1)

    return _export(separation, mix, [path], span, format, overwrite, None, on_progress)


def _export(
    separation: Separation,
    arrange: Callable[[Floats], Floats],
    paths: Sequence[Path],
    span: Span | None,
    format: Format,
    overwrite: bool,
    meter: ActivityMeter | None,
    on_progress: OnProgress,
) -> Exported:
    mixture, done = separation.mixture, 0.0
    start, stop = mixture.bounds(span) if span else (0, mixture.length)

    # Rendering and writing take turns, and only the writer knows how much of the whole is done.
    def rendering(_: Progress) -> None:
        on_progress(Progress(f"Separating {mixture.name}", done))

    def writing(progress: Progress) -> None:
        nonlocal done
        done = progress.fraction
        rendering(progress)

    with closing(separation.stream(start, stop, rendering)) as stream:
        pieces: Iterable[Floats] = meter.watching(stream, start) if meter else stream
        return write_tracks(
            map(arrange, pieces),
            paths,
            rate=mixture.rate,
            channels=mixture.channels,
            length=stop - start,
            format=format,
            overwrite=overwrite,
            on_progress=writing,
        )
