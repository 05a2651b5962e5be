"""The Bases tab, clicked through, with its pictures and sounds held against the engine."""

import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QMenu
from scipy.signal import welch

import synthetic
from unbraid import METHODS, Span, factorize
from unbraid.separation.rendering import Separation
from unbraid_app.bases.costs import MOST_POINTS, costs_so_far, end_to_end
from unbraid_app.bases.tab import BasesTab
from unbraid_app.model import edits
from unbraid_app.plots import raster
from unbraid_app.plots.relay import Relay

LAYERED = replace(synthetic.QUICK, layers=(10, 4))


class Lab:
    def __init__(self, window, qtbot):
        self.window, self.qtbot, self.tab = window, qtbot, window.part(BasesTab)
        self.played = []
        window.player.play_sound = self.played.append
        qtbot.waitUntil(
            lambda: bool(window.player.devices or window.player.why_silent), timeout=60_000
        )
        window.player.why_silent = None
        window.load()
        window.change(settings=LAYERED)
        window.do("Bases")
        qtbot.waitUntil(lambda: self.tab.page is not None, timeout=60_000)
        self.page, self.study = self.tab.page, self.tab.study

    def settle(self):
        def busy():
            plain = getattr(self.page.view, "plain_bases", None)
            workers = self.window.jobs, self.page, self.tab.hearing.worker, plain and plain.worker
            return any(worker and worker.busy for worker in workers)

        self.qtbot.waitUntil(lambda: not busy(), timeout=60_000)
        return self.page.view

    def do(self, text):
        self.window.do(text)
        return self.settle()

    def open(self, title):
        chooser = self.page.chooser
        chooser.setCurrentIndex([chooser.tabText(i) for i in range(chooser.count())].index(title))
        return self.settle()

    def choose(self, box, index):
        box.setCurrentIndex(index)
        box.activated.emit(index)
        return self.settle()

    def click(self, panel, place):
        at = panel.box.mapViewToScene(QPointF(place + 1, np.mean(panel.raster.y)))
        viewport = panel.view.viewport()
        self.qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=panel.view.mapFromScene(at))
        self.settle()
        return self.study.picked

    def hear(self, text):
        self.do(text)
        return self.played.pop().read()[:, 0]


@pytest.fixture
def lab(window, qtbot):
    return Lab(window, qtbot)


def assert_shows(panel, matrix, span, peak=None):
    """By default each column is relative to its own peak."""
    levels = 20 * np.log10(matrix / (matrix.max(axis=0) if peak is None else peak))
    np.testing.assert_allclose(panel.raster.shades, (1 + levels / span).clip(0, 1) * 255, atol=1)


def test_assembling_the_window_does_not_import_pyqtgraph():
    code = "import sys, unbraid_app.window.parts; sys.exit('pyqtgraph' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_one_speaker_with_no_mixture_gives_the_papers_figure(lab):
    assert lab.settle() is None
    lab.window.change(mixture=None, speakers=lab.window.document.project.speakers[:1])
    view = lab.do("Learn")
    (voice,) = lab.window.separator.voices.values()
    first, second = voice.fit.layers
    parts, deep = view.first.sheet.order, view.deep.sheet.order
    assert_shows(view.first, first[:, parts], 60)
    assert_shows(view.deep, (first @ second)[:, deep], 60)
    assert_shows(view.weights, second[parts][:, deep], 40)
    plain = factorize(voice.spectrogram, 4, iterations=10, tolerance=LAYERED.tolerance)
    assert_shows(view.plain, plain.bases[:, view.plain.sheet.order], 60)

    lab.page.order.setCurrentText("By brightness")
    lab.settle()
    centroids = LAYERED.transform.frequencies @ first / first.sum(axis=0)
    assert view.first.sheet.order.tolist() == np.argsort(centroids).tolist()
    lab.page.log.setChecked(True)
    lab.settle()
    for panel in (view.plain, view.first, view.deep):
        assert panel.box.viewRange()[1] == pytest.approx(np.log10([50, 8000]))
    lab.qtbot.keyClick(view.plain, Qt.Key.Key_Plus)
    assert view.deep.box.viewRange()[1] == pytest.approx(view.plain.box.viewRange()[1])
    assert np.ptp(view.deep.box.viewRange()[1]) == pytest.approx(np.log10(160) / 2)
    assert lab.open("In common") is None


def test_a_deep_basis_lights_its_parts_and_can_be_heard(lab):
    view = lab.do("Learn")
    first, second = lab.study.dictionary.layers
    assert lab.click(view.deep, 1).index == view.deep.sheet.order[1]
    lab.qtbot.keyClick(view.deep, Qt.Key.Key_Right)
    lab.settle()
    index = view.deep.sheet.order[2]
    assert lab.study.picked.index == index
    shares = (first.sum(axis=0) * second[:, index])[view.first.sheet.order]
    bars = view.first.weights.opts
    np.testing.assert_allclose(
        bars["height"] / bars["height"].max(), shares[bars["x"] - 1] / shares.max(), rtol=1e-3
    )
    spectrum, drawn = first @ second[:, index], view.spectrum.box.addedItems[-1].yData
    np.testing.assert_allclose(
        drawn, (20 * np.log10(spectrum / spectrum.max())).clip(-60), atol=0.01
    )

    heard = np.sqrt(welch(lab.hear("Hear the Basis"), nperseg=640, nfft=1024)[1])
    assert np.corrcoef(heard, spectrum)[0, 1] > 0.95
    whole = 0
    for place in range(4):
        lab.click(view.deep, place)
        whole += lab.hear("Hear What It Explains")
    assert synthetic.snr(whole, synthetic.speech("Low")) > 40
    assert not lab.window.commands["Switch the Basis Off"].isEnabled()


def test_a_basis_is_picked_heard_and_saved_by_keys_alone(lab, hand, qtbot, tmp_path, monkeypatch):
    def press(*keys, held=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            qtbot.keyClick(frame.focusWidget(), key, held)
            lab.settle()

    view, frame, key = lab.do("Learn"), lab.window.frame, Qt.Key
    hand.type()
    lab.page.speaker.setFocus()
    press(key.Key_Tab, key.Key_Tab)
    assert view.first.hasFocus()
    press(key.Key_Right, key.Key_PageDown, key.Key_Left)
    assert lab.study.picked.index == view.first.sheet.order[8]
    press(key.Key_H)
    assert len(lab.played) == 1

    press(key.Key_Plus)
    assert view.first.box.viewRange()[0] == pytest.approx([3, 8])
    press(key.Key_Right, held=Qt.KeyboardModifier.ShiftModifier)
    assert view.first.box.viewRange()[0] == pytest.approx([4.25, 9.25])

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "W1"), ""))
    press(key.Key_Return)
    menu, size = view.first.findChild(QMenu), view.first.size()
    for each in (key.Key_Down, key.Key_Down, key.Key_Return):
        qtbot.keyClick(menu, each)
    lab.settle()
    assert QImage(str(tmp_path / "W1.png")).size() == size * 2


def test_long_costs_are_thinned_and_a_voice_learned_twice_shows_its_latest():
    def learning(name, costs):
        return [(f"Learning {name}, layer 1 of 2", cost) for cost in costs]

    reports = learning("A, B", [9]) + learning("C", [8]) + learning("A, B", range(5000, 0, -1))
    reports.append(("Learning A, B, layer 2 of 2", 7))
    first, second = end_to_end(costs_so_far(reports, reports[-1][0]))
    assert len(first.costs) == MOST_POINTS
    assert first.iterations[[0, -1]].tolist() == [1, 5000]
    np.testing.assert_array_equal(first.costs, 5001 - first.iterations)
    assert (second.stage, *second.iterations, *second.costs) == ("layer 2 of 2", 5001, 7)


def test_stepping_through_the_stages_of_three_layers(lab):
    lab.window.change(settings=replace(LAYERED, layers=(8, 6, 3), vary_pitch=True))
    view = lab.do("Learn")
    voice = lab.study.voices[lab.study.dictionary.id]
    assert_shows(view.deep, voice.fit.bases[:, view.deep.sheet.order], 60)
    lab.choose(view.depth_box, 0)
    assert view.weights.raster.shades.shape == (8, 6)

    view = lab.open("Learning")
    assert "95%, 105% pitch" in view.data.axes["bottom"].labelText
    unit = int(view.cost.axes["left"].labelText.removeprefix("Cost / ").replace(",", ""))
    for curve, stage in zip(view.cost.box.addedItems, voice.fit.stages, strict=True):
        np.testing.assert_allclose(curve.yData * unit, stage.costs, rtol=1e-6)
    peak = voice.spectrogram.max()
    for stage in voice.fit.stages[::-1]:
        assert stage.name in view.cost.key.text()
        assert_shows(view.data, voice.spectrogram, 80, peak)
        assert_shows(
            view.rebuilt, np.linalg.multi_dot([*stage.layers, stage.activations]), 80, peak
        )
        assert_shows(view.gains, stage.activations, 40, stage.activations.max())
        lab.qtbot.keyClick(view.data, Qt.Key.Key_Left)
        lab.settle()
    for key, stage in ((Qt.Key.Key_PageDown, 3), (Qt.Key.Key_PageUp, 0)):
        lab.qtbot.keyClick(view.data, key)
        assert lab.settle().stage.currentIndex() == stage


def test_a_picture_is_whole_while_its_panel_waits_to_be_repainted(lab):
    panel = lab.do("Learn").deep
    whole = panel.picture()
    Relay(lab.page).redraw([panel], lambda: None)
    assert panel.picture() == whole


def test_bases_show_while_they_are_learned_and_go_on_cancel(lab, monkeypatch):
    learner, go_on = lab.window.separator.learner, threading.Event()
    learn, reports = learner.voices, []

    def held(sources, settings, mixture, on_progress):
        def report(progress):
            on_progress(progress)
            if len(progress.layers) == 2:
                reports.append(progress)
                go_on.wait(30)

        return learn(sources, settings, mixture, report)

    monkeypatch.setattr(learner, "voices", held)
    lab.window.do("Learn")
    lab.qtbot.waitUntil(lambda: bool(lab.page.view and lab.page.view.deep.sheet), timeout=30_000)
    assert_shows(lab.page.view.deep, np.matmul(*reports[0].layers), 60)
    lab.page.chooser.setCurrentIndex(1)
    lab.qtbot.waitUntil(lambda: not lab.page.busy, timeout=30_000)
    assert [len(curve.yData) for curve in lab.page.view.cost.box.addedItems] == [10, 1]
    lab.window.jobs.cancel()
    go_on.set()
    assert lab.settle() is None


def test_a_basis_that_is_switched_off_leaves_the_track(lab):
    view, window = lab.do("Separate"), lab.window
    model, mixture = window.choice.result.model, window.document.project.mixture
    window.timeline.select(Span(0.25, 0.75))
    lab.choose(lab.page.speaker, 1)
    index = lab.click(view.deep, 0).index
    first, second = model.strands[1].layers
    pruned = replace(model.strands[1], layers=(first, np.delete(second, index, axis=1)))
    without, whole = (
        Separation(mixture, each).render(4000, 12000)[1, :, 0]
        for each in (replace(model, strands=(model.strands[0], pruned)), model)
    )
    assert not np.allclose(without, whole, atol=1e-4)
    np.testing.assert_allclose(lab.hear("Switch the Basis Off"), without, atol=1e-6)
    np.testing.assert_allclose(lab.hear("Hear the Track with All Bases"), whole, atol=1e-6)
    assert "bypasses the refiner" in lab.page.status.text()
    for place in (1, 2):
        lab.click(view.deep, place)
        lab.do("Switch the Basis Off")
    lab.click(view.deep, 3)
    assert "at least one" in window.commands["Switch the Basis Off"].toolTip()
    lab.do("Separate")
    assert not lab.study.off


def test_adaptation_and_common_bases_with_other(lab):
    lab.do("Separate")
    assert lab.open("Adaptation") is None
    assert "held the bases still" in lab.page.message.text()
    lab.window.change(settings=replace(synthetic.QUICK, adaptation=1.0), other=True)
    view = lab.do("Separate")
    low, _, other = lab.window.choice.result.model.strands
    order = view.after.sheet.order
    assert_shows(view.before, low.learned[0][:, order], 60)
    assert_shows(view.after, low.layers[0][:, order], 60)

    view = lab.open("In common")
    lab.choose(view.rival, 1)
    own, theirs = (
        low.layers[0][:, view.own.sheet.order],
        other.layers[0][:, view.theirs.sheet.order],
    )
    assert_shows(view.theirs, theirs, 60)
    cosines = (
        (own * theirs).sum(axis=0) / np.linalg.norm(own, axis=0) / np.linalg.norm(theirs, axis=0)
    )
    np.testing.assert_allclose(view.likeness.box.addedItems[0].opts["height"], cosines, rtol=1e-4)
    assert lab.click(view.theirs, 0).dictionary.id == other.id

    lab.choose(lab.page.speaker, 2)
    assert lab.open("Learning") is None
    assert lab.open("Layers").first.sheet.dictionary.id == other.id


def test_a_result_with_no_history_offers_learn_and_exports(lab, tmp_path, monkeypatch):
    lab.do("Separate")
    window, project = lab.window, lab.window.document.project
    window.separator.voices = {}
    window.document.reset(edits.without_speaker(project, project.speakers[1].id))
    view = lab.settle()
    assert_shows(
        view.first, project.results[0].model.strands[0].layers[0][:, view.first.sheet.order], 60
    )

    for name, action in (("a.png", "Save a Picture of the Bases…"), ("a", "Export Matrices…")):
        monkeypatch.setattr(
            QFileDialog, "getSaveFileName", lambda *_, n=name: (str(tmp_path / n), "")
        )
        lab.do(action)
    assert QImage(str(tmp_path / "a.png")).width() == view.plain.width() * 2
    with np.load(tmp_path / "a.npz") as saved:
        np.testing.assert_array_equal(
            saved["High/W2"], project.results[0].model.strands[1].layers[1]
        )
        assert len(saved["Low/H"]) == 4

    assert lab.open("Learning") is None
    assert "not how they were learned" in lab.page.message.text()
    assert lab.do("Learn").stage.count() == 3


def test_the_stock_bases_of_other_have_one_layer_among_deep_speakers(lab):
    quick = replace(METHODS["best"], layers=(8, 4), iterations=2, fit_iterations=2)
    lab.window.change(settings=quick, other=True)
    lab.do("Separate")
    view = lab.choose(lab.page.speaker, 2)
    (stock,) = lab.window.choice.result.model.strands[2].layers
    assert view.deep.isHidden()
    assert view.first.title.text() == f"W: {stock.shape[1]} bases"
    lab.click(view.first, 5)
    for action in ("Hear What It Explains", "Switch the Basis Off"):
        assert lab.hear(action).any()


def test_a_non_linear_model_is_shown_as_it_sounds(lab):
    lab.window.change(settings=replace(LAYERED, exponent=2.0))
    view = lab.do("Learn")
    fit = lab.study.voices[lab.study.dictionary.id].fit
    first, second = fit.layers
    assert_shows(view.deep, ((first @ second**2) ** 2)[:, view.deep.sheet.order], 60)
    whole = 0
    for place in range(4):
        lab.click(view.deep, place)
        whole += lab.hear("Hear What It Explains")
    assert synthetic.snr(whole, synthetic.speech("Low")) > 40
    view = lab.open("Learning")
    peak = lab.study.voices[lab.study.dictionary.id].spectrogram.max()
    assert_shows(view.rebuilt, (first @ (second @ fit.activations) ** 2) ** 2, 80, peak)


def test_a_voice_that_was_learned_again_from_the_mixture_is_the_one_shown(lab, monkeypatch):
    def found(sources, *_):
        return [replace(sources[0], marks=(Span(0, 1),)), sources[1]]

    monkeypatch.setattr("unbraid.separation.fitting.needs_more_speech", lambda *_: True)
    monkeypatch.setattr("unbraid.separation.fitting.with_found_speech", found)
    lab.window.change(settings=replace(LAYERED, relearn=True))
    view = lab.do("Separate")
    strand = lab.window.choice.result.model.strands[0]
    voice = lab.study.voices[strand.id]
    plain = factorize(voice.spectrogram, 4, iterations=10, tolerance=LAYERED.tolerance)
    assert_shows(view.plain, plain.bases[:, view.plain.sheet.order], 60)
    view = lab.open("Learning")
    rebuilt = np.linalg.multi_dot([*strand.learned, voice.fit.activations])
    assert_shows(view.rebuilt, rebuilt, 80, voice.spectrogram.max())


def test_nothing_is_done_while_the_tab_is_hidden(lab):
    lab.settle()
    lab.window.frame.tabs.setCurrentIndex(0)
    started = []
    lab.page.worker.changed.connect(lambda: started.append(True))
    lab.do("Learn")
    assert not started
    assert lab.do("Bases").deep.sheet


def test_a_logarithmic_axis_keeps_every_frequency_in_its_place():
    hertz = LAYERED.transform.frequencies
    shown = raster.by_frequency(raster.levels(np.eye(len(hertz), dtype="f")), hertz, log=True)
    rows = np.logspace(*shown.y, len(shown.shades), endpoint=False)
    for bin_ in range(4, len(hertz) - 1):
        lit = rows[shown.shades[:, bin_] == 255]
        assert lit.mean() == pytest.approx(hertz[bin_], rel=0.01, abs=4)
