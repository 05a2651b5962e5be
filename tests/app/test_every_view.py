"""What must hold in every view and dialog: names, keys, plain text and room."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPushButton,
    QRadioButton,
    QSlider,
    QTabBar,
    QWidget,
    QWidgetItem,
)
from shiboken6 import getAllValidWrappers

import synthetic
from answering import awaited
from unbraid import Clip, Span
from unbraid_app.bases.tab import BasesTab
from unbraid_app.compare.tab import CompareTab
from unbraid_app.listen.tab import ListenTab
from unbraid_app.model import edits
from unbraid_app.shell.widgets import column, holding
from unbraid_app.wording import short

NAMES = "&File <b>x", "שלום =1+1 A/B " + "W" * 300
CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QSlider,
    QTabBar,
)
DIALOGS = (
    *("Settings…", "Export Tracks…", "Separate Many Files…", "Record…", "Keyboard Shortcuts"),
    *("Build Test Mixture…", "Attach True Sources…", "Blind A/B…", "Experiments…", "Manual"),
)


def faults_in(top):
    """Yield a line for each thing that a user of the keyboard, or of a small screen, would meet."""
    size = top.minimumSizeHint()
    if size.width() > 1280 or size.height() > 690:
        yield f"It needs {size.width()} by {size.height()} pixels"
    for widget in top.findChildren(QWidget):
        if not widget.isVisible() or widget.window() is not top:
            continue
        name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
        about = f"{type(widget).__name__} {name[:40]!r} in {type(widget.parent()).__name__}"
        inner = isinstance(widget, QHeaderView) or isinstance(widget.parent(), CONTROLS)
        if isinstance(widget, CONTROLS) and not inner:
            if isinstance(widget, QComboBox):  # on Linux, Qt gives its current text as its name
                name = widget.accessibleName() or any(
                    label.buddy() is widget for label in top.findChildren(QLabel)
                )
            if not name:
                yield f"{about} has no name"
            by_arrows = isinstance(widget, QRadioButton)
            if not by_arrows and not widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
                yield f"{about} is out of the keyboard's reach"
        if isinstance(widget, QAbstractButton) and "&File" in widget.text().replace("&&", ""):
            yield f"{about} takes a name for a shortcut"
        if isinstance(widget, QLabel):
            if "<b>" in widget.text() and widget.textFormat() != Qt.TextFormat.PlainText:
                yield f"{about} takes a name for markup"
            if widget.wordWrap() and widget.heightForWidth(widget.width()) > widget.height():
                yield f"{about} is clipped"
        if "<b>" in widget.toolTip():
            yield f"{about} has a name as markup in its tip"


def test_every_view_is_named_reachable_plain_and_fits(window, qtbot, monkeypatch):
    faults = []

    def look(view, top=window.frame):
        qtbot.wait(5)
        faults.extend(f"{view}: {fault}" for fault in faults_in(top))

    monkeypatch.setattr("unbraid_app.compare.bench.PRESETS", {"NMF": synthetic.QUICK})
    monkeypatch.setattr("unbraid_app.playback.device.rescan", lambda: None)
    monkeypatch.setattr(
        "unbraid_app.playback.device.device_names",
        lambda kind: {"Pretend": 0} if kind == "output" else {},
    )
    window.player.look_for_devices()
    bases, compare = window.part(BasesTab), window.part(CompareTab)
    for title, tab in (("Bases", bases), ("Compare", compare)):
        window.do(title)
        qtbot.waitUntil(lambda tab=tab: tab.page is not None, timeout=60_000)
        look(f"{title}, empty")
    window.do("Listen")
    look("Welcome")

    window.load()
    project, truths = window.document.project, {}
    for speaker, name, truth in zip(
        project.speakers, NAMES, synthetic.overlapped().values(), strict=True
    ):
        project = edits.with_speaker_changed(project, speaker.id, name=name)
        truths[speaker.id] = Clip(truth, synthetic.RATE, name)
    settings = replace(synthetic.QUICK, layers=(6, 3), adaptation=1.0)
    window.document.reset(replace(project, truths=truths, settings=settings))
    window.separate()
    window.timeline.select(Span(0.2, 0.6))
    window.notices.warn(f"There is already a speaker called {NAMES[1]}.")
    look("Marking")
    window.do("Brush")
    look("Painting")

    window.do("Bases")
    for index in range(bases.page.chooser.count()):
        bases.page.chooser.setCurrentIndex(index)
        qtbot.waitUntil(lambda: not bases.page.busy, timeout=60_000)
        look(bases.page.chooser.tabText(index))
    window.do("Compare Methods")
    window.settle()
    look("Scores")
    for text in DIALOGS:
        window.do(text)
        dialog = awaited(window, qtbot, QDialog)
        look(text, dialog)
        dialog.reject()
    assert not faults, "\n".join(faults)


def test_each_kind_of_fault_is_noticed(qtbot):
    slider, wide = QSlider(focusPolicy=Qt.FocusPolicy.NoFocus), QLabel("<b>x", toolTip="<b>x")
    wide.setMinimumWidth(1300)
    clipped = QLabel("many words " * 200, wordWrap=True, maximumHeight=10)
    qtbot.addWidget(top := holding(column(slider, wide, clipped, QPushButton("&File"))))
    top.show()
    found = "\n".join(faults_in(top))
    for fault in ("pixels", "no name", "reach", "shortcut", "for markup", "clipped", "its tip"):
        assert fault in found


def test_the_tab_key_goes_round_in_reading_order(window, hand, qtbot):
    window.load()
    window.separate()
    hand.type()
    hand.tab.headers[window.choice.result.model.ids[0]].solo.setFocus()
    names = []
    for _ in range(60):
        qtbot.keyClick(window.frame.focusWidget(), Qt.Key.Key_Tab)
        names.append(window.frame.focusWidget().accessibleName())
    landmarks = [
        *("Mute Low", "Solo High", "Save who spoke when", "Export Tracks…", "Open Mixture…"),
        *("Record…", "Method", "Speakers", "Results", "Brush", "Hear the Mixture", "Solo Low"),
    ]
    assert sorted(landmarks, key=names.index) == landmarks
    qtbot.keyClick(window.frame.focusWidget(), Qt.Key.Key_Backtab)
    assert window.frame.focusWidget().accessibleName() == names[-2]


def test_tab_keeps_no_layout_item_that_qt_may_delete(marked):
    assert marked.frame.focusNextPrevChild(True)
    assert not any(isinstance(each, QWidgetItem) for each in getAllValidWrappers())


def test_enter_presses_the_button_that_has_the_focus(window, qtbot):
    window.load()
    id_ = window.separate().model.ids[1]
    mute = window.part(ListenTab).headers[id_].mute
    mute.setFocus()
    qtbot.keyClick(mute, Qt.Key.Key_Return)
    assert window.mixer.mix.mutes == {id_}


@pytest.mark.parametrize(
    ("name", "shown"),
    [("<b>x", "<b>x"), ("x" * 99, "x" * 31 + "…"), ("שלום", "\u2068שלום\u2069")],
)
def test_a_name_neither_widens_nor_reorders_a_sentence(name, shown):
    assert short(name) == shown
