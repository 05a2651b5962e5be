"""The files that ship with Unbraid. The scripts that make them are in `resources/recipes`."""

from pathlib import Path

_FOLDER = Path(__file__).parent
_EXAMPLE = _FOLDER / "example"

EXAMPLE_MIXTURE: Path = _EXAMPLE / "mixture.flac"
"""Two synthetic voices that speak at once, at equal power."""

EXAMPLE_VOICES: dict[str, Path] = {
    "Female": _EXAMPLE / "female.flac",
    "Male": _EXAMPLE / "male.flac",
}
"""Other sentences in each voice, to learn from."""

EXAMPLE_SOURCES: dict[str, Path] = {
    "Female": _EXAMPLE / "female-in-mixture.flac",
    "Male": _EXAMPLE / "male-in-mixture.flac",
}
"""The true sources, whose exact sum is the mixture."""

ICON: Path = _FOLDER / "icon.svg"
REFINER: Path = _FOLDER / "refiner.onnx"
BACKGROUND: Path = _FOLDER / "background.npy"
