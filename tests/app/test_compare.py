"""The Compare tab, clicked through and checked against the engine."""

import csv
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

import synthetic
from unbraid import Clip
from unbraid.lab.comparison import compare
from unbraid.lab.mixtures import KnownMixture
from unbraid_app.compare import bench
from unbraid_app.compare.blind import BlindDialog, draw_pair
from unbraid_app.compare.tab import CompareTab
from unbraid_app.compare.truths import AttachDialog, BuildDialog
from unbraid_app.model import edits
from unbraid_app.shell.pickers import Pickers

ROUGH = replace(synthetic.QUICK, layers=(2,), iterations=2)


@pytest.fixture
def tab(window, qtbot, monkeypatch):
    """The tab over two speakers, with one quick preset and a device that reads nothing itself."""

    def hold(feed, _):
        while not feed.stopped:
            time.sleep(0.005)

    monkeypatch.setattr(bench, "PRESETS", {"NMF": ROUGH})
    monkeypatch.setattr("unbraid_app.playback.device.play", hold)
    window.load()
    window.do("Compare")
    tab = window.part(CompareTab)
    qtbot.waitUntil(
        lambda: bool(tab.page and (window.player.devices or window.player.why_silent)),
        timeout=60_000,
    )
    window.player.why_silent = None
    return tab


@pytest.fixture
def compared(window, tab):
    truths = (Clip(each, synthetic.RATE) for each in synthetic.overlapped().values())
    ids = (speaker.id for speaker in window.document.project.speakers)
    window.change(truths=dict(zip(ids, truths, strict=True)))
    window.do("Compare Methods")
    window.settle()
    return tab.page.results


@pytest.fixture
def answer(window, qtbot, tmp_path, monkeypatch):
    """Give a dialog a recording for each of its first rows, and press its main button."""

    def fill(kind, recordings):
        dialog = window.frame.findChildren(kind)[-1]
        for number, (chooser, samples) in enumerate(
            zip(dialog.choosers.values(), recordings, strict=False)
        ):
            path = synthetic.saved(tmp_path / f"take {number}.wav", samples)
            monkeypatch.setattr(Pickers, "file", lambda *_, path=path: path)
            chooser.click()
            qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=60_000)
        jobs = dialog.jobs
        dialog.ok.click()
        qtbot.waitUntil(lambda: not jobs.busy, timeout=60_000)
        return dialog

    return fill


def click_row(qtbot, table, row):
    place = table.visualItemRect(table.topLevelItem(row)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)


def cells(table):
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[i.text(c).replace("−", "-") for c in range(table.columnCount())] for i in items]


def test_the_table_and_its_csv_hold_the_engines_scores(window, compared, tmp_path, monkeypatch):
    truths = synthetic.overlapped()
    known = KnownMixture(
        synthetic.mixed(truths), tuple(Clip(t, synthetic.RATE) for t in truths.values())
    )
    rows = compare(known, synthetic.sources(), {"NMF": ROUGH, "Custom settings": synthetic.QUICK})
    wanted = [(row, row.scores[place], name) for place, name in enumerate(truths) for row in rows]
    for shown, (row, s, name) in zip(cells(compared.table), wanted, strict=True):
        assert shown[:2] == [name, row.method]
        scores = s.sdr, s.sir, s.sar, s.si_sdr_improvement, s.si, s.sr
        assert list(map(float, shown[2:8])) == pytest.approx(scores, abs=0.011)
        assert all(shown[8:]) == bool(row.model)

    project = window.document.project
    window.document.edit(
        "Rename", edits.with_speaker_changed(project, project.speakers[0].id, name="=Host")
    )
    monkeypatch.setattr(Pickers, "new_file", lambda *_: tmp_path / "scores")
    window.do("Export Scores…")
    window.settle()
    records = list(csv.DictReader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()))
    assert [record["speaker"] for record in records[:2]] == ["'=Host", "High"]
    sdrs = [scores.sdr for row in rows for scores in row.scores]
    assert [float(record["sdr"]) for record in records] == pytest.approx(sdrs, abs=0.01)
    assert cells(compared.table)[0][0] == "=Host"


def test_scores_are_stale_just_while_their_inputs_differ(window, tab, compared):
    project = window.document.project
    first, second = project.truths
    for change, stale in (
        ({"strength": 0.9}, False),
        ({"settings": replace(synthetic.QUICK, seed=1)}, True),
        ({"other": True}, True),
        ({"truths": {first: project.truths[second], second: project.truths[first]}}, True),
        ({"speakers": project.speakers[:1]}, True),
    ):
        window.change(**change)
        assert ("Out of date" in tab.page.warning.text()) == stale
        window.document.history.undo()
        assert not tab.page.warning.isVisible()


def test_another_row_goes_on_at_the_same_sample(window, tab, compared, qtbot):
    outcome = tab.bench.outcome
    click_row(qtbot, compared.table, 1)
    feed = window.player.feed
    for switch, sound in (
        (lambda: None, outcome.rows[1].tracks[0]),
        (lambda: click_row(qtbot, compared.table, 6), outcome.rows[2].tracks[1]),
        (compared.hear[compared.true].click, outcome.known.truths[1]),
    ):
        switch()
        assert window.player.feed is feed
        start, block = feed.position, feed.next_block()
        np.testing.assert_array_equal(block[160:], sound.read(start + 160, feed.position))
    assert compared.recovered.title.text() == "High: Custom settings"
    qtbot.keyClick(compared.table, Qt.Key.Key_Space)
    assert window.player.feed is None
    qtbot.keyClick(compared.table, Qt.Key.Key_Space)
    assert window.player.feed.position == feed.position > 0


def test_the_scores_are_heard_by_keys_alone(window, tab, compared, hand, qtbot):
    def press(*keys):
        for key in keys:
            qtbot.keyClick(window.frame.focusWidget(), key)

    key, outcome, audition = Qt.Key, tab.bench.outcome, compared.audition
    hand.type()
    press(key.Key_Up, key.Key_Return)
    assert audition.playing
    assert audition.sound is outcome.rows[1].tracks[0]
    press(key.Key_Space, key.Key_Tab, key.Key_Right, key.Key_PageDown)
    assert compared.true.hasFocus()
    assert compared.recovered.playhead.value() == pytest.approx(11 / 20)
    press(key.Key_Space)
    assert audition.playing
    press(key.Key_Plus, key.Key_Tab, key.Key_Return)
    assert audition.sound is outcome.known.truths[0]
    assert compared.recovered.box.viewRange()[0] == pytest.approx([0.25, 0.75])


def test_the_tab_says_that_it_is_comparing_until_that_ends(window, tab):
    ids = (speaker.id for speaker in window.document.project.speakers)
    window.change(truths=dict.fromkeys(ids, window.document.project.mixture))
    window.do("Compare Methods")
    assert tab.page.running.isVisible()
    window.jobs.cancel()
    window.settle()
    assert not tab.page.running.isVisible()


def test_a_test_mixture_has_its_ratio_warns_of_reuse_and_is_undone(window, tab, answer, qtbot):
    before = window.document.project
    assert tab.page.empty.isVisible()
    assert not window.commands["Compare Methods"].isEnabled()
    window.do("Build Test Mixture…")
    window.frame.findChild(BuildDialog).ratio.setValue(6)
    answer(BuildDialog, [synthetic.speech("Low", seed=7), synthetic.speech("High") / 3])
    project = window.document.project
    low, high = (project.truths[speaker.id].read() for speaker in project.speakers)
    assert 10 * np.log10(np.sum(low**2) / np.sum(high**2)) == pytest.approx(6, abs=0.01)
    np.testing.assert_allclose(project.mixture.read(), low + high, atol=1e-6)
    qtbot.waitUntil(lambda: not tab.bench.checks.busy, timeout=60_000)
    assert "High is learned from" in tab.page.warning.text()
    assert "Low" not in tab.page.warning.text()
    window.document.history.undo()
    assert window.document.project is before
    assert tab.page.empty.isVisible()


def test_one_speaker_is_scored_against_the_noise(window, tab, answer):
    window.change(speakers=window.document.project.speakers[:1])
    window.do("Build Test Mixture…")
    noise = np.random.default_rng(0).normal(0, 0.1, synthetic.RATE)
    answer(BuildDialog, [synthetic.speech("Low", seed=7), noise])
    window.do("Compare Methods")
    window.settle()
    untouched = [row for row in cells(tab.page.results.table) if row[1] == "Untouched mixture"]
    assert [row[0] for row in untouched] == ["Low", "other"]
    assert [float(row[3]) for row in untouched] == pytest.approx([0, 0], abs=0.5)


def test_attached_sources_are_found_and_a_foreign_one_is_refused(window, tab, answer):
    low, high = synthetic.overlapped().values()
    window.do("Attach True Sources…")
    dialog = answer(AttachDialog, [low, np.random.default_rng(0).normal(0, 0.1, len(low))])
    assert "take 1.wav is not found" in dialog.problem.text()
    assert dialog.isVisible()
    assert dialog.height() >= dialog.heightForWidth(dialog.width())
    assert not window.document.project.truths
    answer(AttachDialog, [np.r_[np.zeros(300), low / 4], high])
    project = window.document.project
    np.testing.assert_allclose(project.truths[project.speakers[0].id].read()[:, 0], low, atol=1e-3)
    assert window.commands["Compare Methods"].isEnabled()


def test_blind_listening_looks_the_same_either_way_until_the_choice(
    window, tab, compared, qtbot, monkeypatch
):
    def on_screen():
        shown = [w for w in window.frame.findChildren(QWidget) if w.isVisible()]
        texts = [w.text() for w in shown if isinstance(w, QLabel | QAbstractButton)]
        return texts, [w.toolTip() for w in shown], dialog.grab().toImage()

    window.do("Blind A/B…")
    dialog, screens = window.frame.findChild(BlindDialog), []
    assert not compared.isVisible()
    speaker, loud = 1, tab.bench.outcome.rows[1]
    quiet = tuple(Clip(track.read() / -10, track.rate) for track in loud.tracks)
    faint = replace(loud, method="Faint", tracks=quiet)
    for pair in ((faint, loud), (loud, faint)):
        monkeypatch.setattr("unbraid_app.compare.blind.draw_pair", lambda *_, pair=pair: pair)
        dialog.speaker.setCurrentIndex(0)
        dialog.speaker.setCurrentIndex(speaker)
        qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=60_000)
        levels = []
        for slot, row in zip("AB", pair, strict=True):
            assert not dialog.prefer["A"].isEnabled()
            dialog.hear[slot].click()
            heard, track = dialog.audition.sound.read(), row.tracks[speaker].read()
            np.testing.assert_allclose(heard / heard.std(), track / track.std(), atol=1e-4)
            levels.append(20 * np.log10(heard.std()))
        assert levels[0] == pytest.approx(levels[1], abs=0.01)
        qtbot.wait(20)
        screens.append(on_screen())
    assert screens[0] == screens[1]
    assert not any("NMF" in caption.text() for caption in dialog.captions.values())
    dialog.prefer["A"].click()
    assert dialog.verdict.text() == "You preferred A, which is NMF."
    assert dialog.captions["B"].text().startswith("Faint")
    assert dialog.tally.text() == "Preferred so far: NMF 1 of 1, Faint 0 of 1."
    dialog.reject()
    assert compared.isVisible()
    assert window.player.feed is None


def test_blind_trials_are_done_by_keys_alone(window, compared, qtbot):
    def press(*keys):
        qtbot.waitUntil(lambda: not dialog.jobs.busy, timeout=60_000)
        for key in keys:
            qtbot.keyClick(dialog.focusWidget(), key)

    window.do("Blind A/B…")
    dialog, key = window.frame.findChild(BlindDialog), Qt.Key
    dialog.activateWindow()
    qtbot.waitUntil(dialog.isActiveWindow)
    press(key.Key_Tab, key.Key_Tab, key.Key_Tab)
    for trial in (1, 2):
        press(key.Key_Space, key.Key_Tab, key.Key_Space, key.Key_Tab, key.Key_Space)
        assert dialog.verdict.text().startswith("You preferred B")
        assert f"of {trial}" in dialog.tally.text()
        press(key.Key_Space)


def test_a_blind_pair_is_two_different_methods_in_either_order(tab, compared):
    rows = tab.bench.outcome.rows
    for wanted in ((None, None), (rows[1], None), (rows[1], rows[1]), (rows[1], rows[2])):
        drawn = {tuple(draw_pair(rows, wanted)) for _ in range(100)}
        assert drawn == {(rows[1], rows[2]), (rows[2], rows[1])}


def test_the_parts_import_nothing_slow():
    code = (
        "import sys, unbraid_app.compare.tab, unbraid_app.experiments.part;"
        "print(*{'scipy.signal', 'scipy.fft', 'matplotlib', 'pyqtgraph'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code], text=True).strip()
