"""Opening the speech that the command is given to learn from."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from unbraid_app.cli.terminal import warn

if TYPE_CHECKING:
    from unbraid import Sound
    from unbraid.progress import OnProgress


def open_all(paths: Iterable[Path], on_progress: "OnProgress") -> tuple["Sound", ...]:
    """Open files, folders and saved voices, and warn of any that cannot be read to its end."""
    from unbraid import Recording
    from unbraid.storage.voice_file import open_speech

    sounds = tuple(sound for path in paths for sound in open_speech(path, on_progress))
    for sound in sounds:
        if isinstance(sound, Recording) and sound.warning:
            warn(sound.warning)
    return sounds
