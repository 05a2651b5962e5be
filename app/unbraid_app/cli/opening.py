"""Opening the audio that the command is given."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from unbraid_app.cli.terminal import warn

if TYPE_CHECKING:
    from unbraid import Sound
    from unbraid.progress import OnProgress


def open_all(paths: Iterable[Path], on_progress: "OnProgress") -> tuple["Sound", ...]:
    """Open files, folders and saved voices, and warn of any that cannot be read to its end."""
    from unbraid.storage.voice_file import open_speech

    return tuple(_warned_of(sound) for path in paths for sound in open_speech(path, on_progress))


def open_one(path: Path, on_progress: "OnProgress") -> "Sound":
    """Open an audio file, with the same warning."""
    from unbraid import open_recording

    return _warned_of(open_recording(path, on_progress))


def _warned_of(sound: "Sound") -> "Sound":
    from unbraid import Recording

    if isinstance(sound, Recording) and sound.warning:
        warn(sound.warning)
    return sound
