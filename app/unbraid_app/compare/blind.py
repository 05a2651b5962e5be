"""Blind A/B: two methods at one loudness, named only after the listener has chosen."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QComboBox, QFrame, QPushButton

from unbraid.audio.sound import Sound
from unbraid.lab.comparison import Row
from unbraid.lab.loudness import matched_in_loudness
from unbraid_app.compare.audition import Audition
from unbraid_app.compare.outcome import Outcome
from unbraid_app.shell.services import Services
from unbraid_app.shell.widgets import STRETCH, column, label, row
from unbraid_app.shell.working import WorkingDialog
from unbraid_app.wording import short

SLOTS, REFERENCE = ("A", "B"), "T"


def draw_pair(rows: Sequence[Row], wanted: Sequence[Row | None]) -> list[Row]:
    """Return the wanted rows in a random order. None is any other, and a method if there is one."""
    pair = list(dict.fromkeys(filter(None, wanted)))
    spare = [each for each in random.sample(rows, len(rows)) if each not in pair]
    spare.sort(key=lambda each: each.model is None)
    return random.sample([*pair, *spare][:2], 2)


class BlindDialog(WorkingDialog):
    def __init__(
        self, services: Services, outcome: Outcome, names: Sequence[str], speaker: int
    ) -> None:
        super().__init__(services, "Blind A/B", width=640, leave="Close")
        self._outcome = outcome
        self._pair: list[Row] = []
        self._sounds: dict[str, Sound] = {}
        self._heard: set[str] = set()
        self._slot: str | None = None
        self._revealed = False
        self._wins: Counter[str] = Counter()
        self._trials: Counter[str] = Counter()
        self.audition = Audition(services.player, self, looping=True)

        self.speaker, self.methods = QComboBox(), (QComboBox(), QComboBox())
        self.speaker.addItems([short(name) for name in names])
        self.speaker.setCurrentIndex(speaker)
        self.speaker.setAccessibleName("Speaker")
        for number, box in enumerate(self.methods, 1):
            box.addItems(["Any method", *(each.method for each in outcome.rows)])
            box.setAccessibleName(f"Method {number}")
        self.hear = {slot: _button(f"Hear {slot}") for slot in SLOTS}
        self.hear[REFERENCE] = _button("Hear the true source")
        self.prefer = {slot: _button(f"{slot} is better") for slot in SLOTS}
        self.tie, self.again = _button("No difference"), self.add_button("Next trial", self._deal)
        self.captions = {slot: label(wrap=True) for slot in SLOTS}
        self.verdict, self.tally = label(wrap=True), label(role="muted", wrap=True)
        one, other = self.methods
        self.lay_out(
            row(label("Speaker"), self.speaker, STRETCH, one, label("against"), other),
            row(*map(self._card, SLOTS), spacing=12),
            row(self.hear[REFERENCE], STRETCH, self.tie),
            column(self.verdict, self.tally, STRETCH, spacing=12),
        )

        for slot, hear in self.hear.items():
            hear.setCheckable(True)
            hear.setShortcut(QKeySequence(slot))
            hear.clicked.connect(partial(self._hear, slot))
        for slot, prefer in self.prefer.items():
            prefer.clicked.connect(partial(self._reveal, slot))
        self.tie.clicked.connect(partial(self._reveal, None))
        for box in (self.speaker, *self.methods):
            box.currentIndexChanged.connect(self._deal)
        self.finished.connect(self.audition.stop)
        self.audition.changed.connect(self._follow)
        self._deal()

    def _card(self, slot: str) -> QFrame:
        card = QFrame()
        card.setProperty("role", "card")
        self.captions[slot].setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)
        buttons = row(self.hear[slot], self.prefer[slot])
        card.setLayout(column(label(slot, "title"), self.captions[slot], buttons, margin=14))
        card.setFixedWidth(290)  # whatever is revealed in it
        return card

    def _deal(self) -> None:
        self.audition.stop()
        self.jobs.cancel()
        rows, speaker = self._outcome.rows, self.speaker.currentIndex()
        self._pair = draw_pair(rows, [(None, *rows)[box.currentIndex()] for box in self.methods])
        self._sounds, self._heard, self._slot, self._revealed = {}, set(), None, False
        self.audition.sound = None
        sounds = [each.tracks[speaker] for each in self._pair]
        sounds.append(self._outcome.known.truths[speaker])
        self.jobs.run(
            "Matching loudness",
            lambda report: matched_in_loudness(sounds, on_progress=report),
            self._take,
        )
        self.verdict.setText(
            "Both are equally loud, and their order is random. Switch with the keys A, B and T, "
            "and press the same one again to pause."
        )
        self._follow()

    def _take(self, sounds: list[Sound]) -> None:
        self._sounds = dict(zip(self.hear, sounds, strict=True))
        self._follow()
        if self.focusWidget() is self.leave:  # where it fell when Next trial was disabled
            self.hear[SLOTS[0]].setFocus()

    def _hear(self, slot: str) -> None:
        self.audition.switch(self._sounds[slot])
        (self.audition.toggle if slot == self._slot else self.audition.play)()
        self._slot = slot
        self._heard.add(slot)
        self._follow()

    def _reveal(self, preferred: str | None) -> None:
        self._revealed = True
        self._trials.update(each.method for each in self._pair)
        if preferred:
            winner = self._pair[SLOTS.index(preferred)].method
            self._wins[winner] += 1
            self.verdict.setText(f"You preferred {preferred}, which is {winner}.")
        else:
            self.verdict.setText("You heard no difference.")
        counts = (f"{name} {self._wins[name]} of {n}" for name, n in self._trials.items())
        self.tally.setText(f"Preferred so far: {', '.join(counts)}.")
        self._follow()
        self.again.setFocus()

    def _follow(self) -> None:
        for slot, hear in self.hear.items():
            hear.setEnabled(bool(self._sounds))
            hear.setChecked(slot == self._slot and self.audition.playing)
        both = self._heard.issuperset(SLOTS)
        for answer in (*self.prefer.values(), self.tie):
            answer.setEnabled(both and not self._revealed)
            answer.setToolTip("" if both else "Hear both A and B first.")
        self.again.setEnabled(self._revealed)
        self.again.setToolTip("" if self._revealed else "Choose first.")
        for slot, each in zip(SLOTS, self._pair, strict=True):
            sdr = each.scores[self.speaker.currentIndex()].sdr
            named = f"{each.method}\nSDR {sdr:z.2f} dB"
            self.captions[slot].setText(named if self._revealed else "Named after you choose")


def _button(text: str) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setStyleSheet(":checked { background: palette(accent); color: white; }")
    return made
