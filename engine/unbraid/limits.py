"""The most that Unbraid takes on. Each limit is well above real use."""

from numbers import Integral, Real

from unbraid.errors import UnbraidError

MOST_HOURS = 24
MOST_CHANNELS = 32
LOWEST_RATE = 4_000
HIGHEST_RATE = 384_000
MOST_SPEAKERS = 16
MOST_FILES_IN_FOLDER = 100_000
MOST_LABEL_MEGABYTES = 50


def check_number(
    name: str, value: float, least: float, most: float, *, whole: bool = False
) -> None:
    """Refuse a setting that is out of its range, or is not that kind of number."""
    if not isinstance(value, Integral if whole else Real):
        raise UnbraidError(f"{name} must be a {'whole ' * whole}number, not {value!r}.")
    if not least <= value <= most:
        raise UnbraidError(f"{name} must be from {least:,} to {most:,}, not {value:,}.")


def check_audio(name: str, *, rate: int, channels: int, seconds: float) -> None:
    """Refuse the sound called `name` if it is past a limit."""
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise UnbraidError(
            f"{name} has a sample rate of {rate:,} Hz; "
            f"Unbraid takes {LOWEST_RATE:,} to {HIGHEST_RATE:,} Hz."
        )
    if channels > MOST_CHANNELS:
        raise UnbraidError(f"{name} has {channels} channels; Unbraid takes up to {MOST_CHANNELS}.")
    if seconds > MOST_HOURS * 3600:
        raise UnbraidError(f"{name} is longer than {MOST_HOURS} hours; cut it into parts.")


def check_speakers(count: int) -> None:
    """Refuse to separate more sources than the limit."""
    if count > MOST_SPEAKERS:
        raise UnbraidError(f"There are {count} speakers; Unbraid separates up to {MOST_SPEAKERS}.")
