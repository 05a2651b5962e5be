"""Importing and exporting label files in the window."""

import pytest

import synthetic
from answering import press, showing, will_save_as
from unbraid_app.speakers.panel import SpeakersPanel


def test_labels_dropped_with_their_recording_become_marks(window, tmp_path, monkeypatch):
    (labels := tmp_path / "Talk.TXT").write_bytes(b"0,1\t0,5\tThe Host\r\n0.4\t7\tGuest\r\n")
    assert "Open the recording" in window.drop(labels)
    told = window.drop(labels, synthetic.saved(tmp_path / "talk.wav", synthetic.speech("Low")))
    assert "2 marks of 2 speakers" in told
    assert "past its end" in told
    expected = {"The Host": [(0.1, 0.5)], "Guest": [(0.4, 1.5)]}
    assert window.marks() == expected

    will_save_as(monkeypatch, tmp_path / "marks")
    window.do("Marks as RTTM…")
    window.settle()
    assert (tmp_path / "marks.rttm").read_text().startswith("SPEAKER talk 1 0.100 0.400 <NA>")
    window.part(SpeakersPanel).tree.dropped.emit("", [tmp_path / "marks.rttm"])
    window.settle()
    assert window.marks() == expected
    window.do("Undo")
    assert window.marks() == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0\t1\tLow\nsoon\t2\tLow", "line 2"),
        ("8\t9\tLow", "lies past"),
        ("".join(f"0\t1\tVoice {n}\n" for n in range(30)), "There are 32 speakers"),
    ],
)
def test_a_bad_label_file_changes_nothing(marked, tmp_path, text, cause):
    before = marked.document.project
    (labels := tmp_path / "bad.txt").write_text(text)
    assert cause in marked.drop(labels)
    assert marked.document.project is before


@pytest.mark.parametrize("answer", ["Cancel", "Replace"])
def test_an_added_suffix_replaces_no_file_unasked(marked, tmp_path, monkeypatch, answer):
    (mine := tmp_path / "notes.txt").write_text("mine")
    will_save_as(monkeypatch, tmp_path / "notes")
    marked.do("Marks as Audacity Labels…")
    press(showing(marked), answer)
    marked.settle()
    assert mine.read_text().split()[-1] == ("mine" if answer == "Cancel" else "High")
