"""An editor for each of the settings, with its name in the papers and what it does."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from unbraid.errors import UnbraidError
from unbraid.separation.settings import RANGES

COSTS = {"kl": "Kullback-Leibler", "euclidean": "Euclidean", "is": "Itakura-Saito"}


@dataclass(frozen=True)
class Editor:
    widget: QWidget
    get: Callable[[], Any]
    set: Callable[[Any], object]
    edited: SignalInstance


@dataclass(frozen=True)
class Field:
    name: str
    """In `Settings`, or in its transform."""
    title: str
    make: Callable[["Field"], Editor]
    tip: str


def _cost(field: Field) -> Editor:
    box = QComboBox()
    for name, title in COSTS.items():
        box.addItem(title, name)
    return Editor(
        box, box.currentData, lambda name: box.setCurrentIndex(box.findData(name)), box.activated
    )


def _switch(field: Field) -> Editor:
    box = QCheckBox(field.title)
    return Editor(box, box.isChecked, box.setChecked, box.toggled)


def _whole(field: Field) -> Editor:
    box = QSpinBox(maximum=int(RANGES.get(field.name, RANGES["points"])[1]))
    return Editor(box, box.value, box.setValue, box.valueChanged)


def _typed(parse: Callable[[str], Any], show: Callable[[Any], str], problem: str) -> Editor:
    line = QLineEdit()

    def get() -> Any:
        try:
            return parse(line.text())
        except ValueError:
            raise UnbraidError(problem) from None

    return Editor(line, get, lambda value: line.setText(show(value)), line.textChanged)


def _real(field: Field) -> Editor:
    problem = f"{field.title} must be a number, such as 0.5 or 1e-4."
    return _typed(lambda text: float(text.replace(",", ".")), "{:.12g}".format, problem)


def _sizes(field: Field) -> Editor:
    return _typed(
        lambda text: tuple(int(size) for size in re.split(r"[,;\s]+", text) if size),
        lambda sizes: ", ".join(map(str, sizes)),
        "The layers' sizes must be whole numbers, such as 180, 30.",
    )


# fmt: off
GROUPS = {
    "Model": [
        Field("divergence", "Cost D", _cost, "How the gap between X and WH is measured."),
        Field("layers", "Layers K₁, K₂, …", _sizes,
              "Bases in each layer, for each speaker. One number is plain NMF."),
        Field("sparsity", "Sparsity μ", _real, "The weight of the L1 penalty on H."),
        Field("exponent", "Exponent p", _real, "g(x) = xᵖ between the layers. 1 is linear."),
        Field("adaptation", "Mixture's weight λ", _real,
              "How far the bases adapt to the mixture. 0 holds them still."),
    ],
    "Solver": [
        Field("iterations", "Iterations to learn", _whole, "The most for each stage of learning."),
        Field("fit_iterations", "Iterations to fit H", _whole, "Steps for each mixture frame."),
        Field("tolerance", "Tolerance", _real,
              "A stage ends once ten iterations lower its cost by less than this share."),
        Field("seed", "Seed", _whole, "The same inputs and seed give the same result."),
        Field("accelerated", "Use momentum", _switch, "Off gives the papers' plain update rules."),
    ],
    "Transform, in samples at 16 kHz": [
        Field("window", "Window", _whole, "The Hann window's length. 1024 samples are 64 ms."),
        Field("hop", "Hop", _whole, "The step from one frame to the next."),
        Field("points", "FFT size", _whole, "At least as long as the window."),
    ],
    "Beyond the papers": [
        Field("refine", "Refine the masks", _switch,
              "A small network, which knows no speaker, cleans the masks that the bases give."),
        Field("vary_pitch", "Learn at several pitches", _switch,
              "Learn each voice a little higher and lower than it was recorded, too."),
        Field("relearn", "Learn more from the mixture", _switch,
              "A voice with little speech also learns from where it is alone in the mixture."),
    ],
}
# fmt: on
