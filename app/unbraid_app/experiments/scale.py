"""The options that say how much of an experiment to run."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from unbraid.errors import UnbraidError
from unbraid.lab.experiments import EXPERIMENTS, Options
from unbraid.lab.experiments.designs import MOST_REPEATS
from unbraid.separation.settings import RANGES

_COUNTS = {
    "mixtures": ("Mixtures per pair", (1, MOST_REPEATS)),
    "starts": ("Random starts", (1, MOST_REPEATS)),
    "iterations": ("Learning iterations", RANGES["iterations"]),
    "fit_iterations": ("Fitting iterations", RANGES["fit_iterations"]),
    "seed": ("First seed", RANGES["seed"]),
    "enrolment_seconds": ("Enrolment (s)", (1, 90)),
}
_LISTS: dict[str, tuple[str, Callable[[str], float]]] = {
    "sizes": ("Bases per speaker", int),
    "depths": ("Layers", int),
    "exponents": ("Exponents", float),
    "ratios": ("Level ratios (dB)", float),
    "points": ("FFT sizes", int),
    "weights": ("λ", float),
}


class ScaleForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts = {name: QSpinBox() for name in _COUNTS}
        self.lists = {name: QLineEdit() for name in _LISTS}
        self._used: tuple[str, ...] = ()
        self._form = QFormLayout(self, verticalSpacing=4)
        self._form.setContentsMargins(0, 0, 0, 0)
        for name, (title, _) in _LISTS.items():
            self._form.addRow(title, self.lists[name])
        for name, (title, (least, most)) in _COUNTS.items():
            self.counts[name].setRange(int(least), int(most))
            self._form.addRow(title, self.counts[name])

    def reset(self, name: str) -> None:
        """Show the options that an experiment uses, at the paper's values."""
        experiment, usual = EXPERIMENTS[name], Options()
        unused = {"enrolment_seconds"} if experiment.paper == "layered" else set()
        self._used = (*(each for each in _COUNTS if each not in unused), *experiment.varies)
        for option, field in (self.counts | self.lists).items():
            own = option in ("mixtures", "starts", "sizes")
            value = getattr(experiment if own else usual, option)
            if isinstance(field, QLineEdit):
                field.setText(", ".join(f"{number:g}" for number in value))
                field.setCursorPosition(0)
            else:
                field.setValue(int(value))
            self._form.setRowVisible(field, option in self._used)

    def values(self) -> dict[str, Any]:
        """Return arguments for `Options`."""
        return {
            name: self._numbers(name) if name in _LISTS else self.counts[name].value()
            for name in self._used
        }

    def _numbers(self, name: str) -> tuple[float, ...]:
        (title, kind), text = _LISTS[name], self.lists[name].text()
        try:
            return tuple(map(kind, text.replace("\N{MINUS SIGN}", "-").replace(",", " ").split()))
        except ValueError:
            numbers = "whole numbers" if kind is int else "numbers"
            raise UnbraidError(f"{title}: give {numbers} between commas, not {text}.") from None
