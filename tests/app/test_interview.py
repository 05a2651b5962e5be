"""Untangling one recording, from the file to its tracks and labels."""

import numpy as np
import soundfile

import synthetic
from answering import showing, will_save_as
from synthetic import RATE
from unbraid_app.export.dialog import ExportDialog
from unbraid_app.marking.part import Marking


def test_from_one_recording_to_tracks_and_labels(window, hand, tmp_path, monkeypatch):
    truths = synthetic.taking_turns(2.0)
    whole, guide = sum(truths.values()), window.part(Marking).guide
    window.change(method="nmf", settings=synthetic.QUICK)
    window.drop(synthetic.saved(tmp_path / "talk.wav", whole))
    for step, start in (("Step 1", 0.2), ("Step 2", 2.2)):
        assert step in guide.text.text()
        hand.drag((start, 3000), (start + 1, 3000))
        hand.click("Mark as a New Speaker")
    hand.drag((1, 3000), (1.5, 3000))
    hand.click("Mark as Speaker 1")
    assert window.marks() == {"Speaker 1": [(0.2, 1.5)], "Speaker 2": [(2.2, 3.2)]}
    assert "Step 3" in guide.text.text()
    hand.click("Separate")
    window.settle()

    hand.click("Whole Stretch")
    hand.drag((5.2, 3000), (5.95, 3000))
    hand.drag((3.3, 3000), (3.9, 3000))
    window.settle()
    window.do("Undo")
    hand.click("Export Tracks…")
    dialog = showing(window, ExportDialog)
    dialog.destination.typed.setText(str(tmp_path))
    dialog.ok.click()
    window.settle()
    will_save_as(monkeypatch, tmp_path / "turns.txt")
    window.do("Who Spoke When as Audacity Labels…")
    window.settle()

    low, high = (soundfile.read(tmp_path / f"talk-Speaker {n}.wav")[0] for n in (1, 2))
    unpainted, painted = slice(0, 5 * RATE), slice(round(5.3 * RATE), round(5.85 * RATE))
    assert synthetic.snr(low[unpainted], truths["Low"][unpainted]) > 10
    assert synthetic.snr(high[unpainted], truths["High"][unpainted]) > 10
    np.testing.assert_allclose(low[painted], whole[painted], atol=1e-5)
    np.testing.assert_allclose(low + high, whole, atol=1e-5)
    rows = [line.split("\t") for line in (tmp_path / "turns.txt").read_text().splitlines()]
    assert [name for *_, name in rows] == ["Speaker 1", "Speaker 2", "Speaker 1"]
    times = [[float(start), float(stop)] for start, stop, _ in rows]
    np.testing.assert_allclose(times, [[0, 2], [2, 5.2], [4, 6]], atol=0.3)
    assert len(window.document.project.results) == 1
