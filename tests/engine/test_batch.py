import gc
import shutil
import threading
import weakref
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import synthetic
from synthetic import QUICK, saved
from unbraid import Cancelled, Separation, Source, Span, UnbraidError, fit_model
from unbraid.audio.export import Format
from unbraid.audio.labels import Label
from unbraid.separation import batch as batch_module
from unbraid.separation import learning
from unbraid.separation.batch import Batch, without_marks
from unbraid.separation.marking import marks_by_name
from unbraid.separation.outputs import export_mix, export_tracks, track_paths


def read(path):
    return soundfile.read(path, dtype="float32", always_2d=True)[0]


def spy(monkeypatch, module, name):
    """Return a list that grows by a weak reference to each thing that a function returns."""
    real, returned = getattr(module, name), []

    def watched(*arguments):
        value = real(*arguments)
        returned.append(weakref.ref(value))
        return value

    monkeypatch.setattr(module, name, watched)
    return returned


@pytest.fixture(scope="module")
def separation():
    mixture = synthetic.mixed(synthetic.overlapped())
    return Separation(mixture, fit_model(mixture, synthetic.sources(), QUICK))


@pytest.fixture
def batch(tmp_path):
    paths = [tmp_path / "in" / "a" / "take.wav", tmp_path / "in" / "b" / "Take.wav"]
    for seed, path in enumerate(paths):
        saved(path, sum(synthetic.overlapped(0.5, seed=seed + 1).values()))
    chosen = replace(QUICK, adaptation=0.1)
    return Batch(
        mixtures=paths, sources=synthetic.sources(), folder=tmp_path / "out", settings=chosen
    )


def test_some_tracks_over_a_stretch_are_that_slice_of_the_whole(tmp_path, separation):
    export_tracks(separation, {"High": tmp_path / "high.wav"}, span=Span(0.25, 0.5))
    np.testing.assert_array_equal(read(tmp_path / "high.wav"), separation.render()[1, 4000:8000])
    assert len(list(tmp_path.iterdir())) == 1


def test_a_mix_has_each_track_at_its_gain(tmp_path, separation):
    export_mix(separation, tmp_path / "mix.wav", {"Low": 0.25})
    low, high = separation.render()
    np.testing.assert_allclose(read(tmp_path / "mix.wav"), low / 4 + high, atol=1e-6)


def test_the_window_s_names_keep_the_speaker(tmp_path):
    paths = track_paths(tmp_path, ["A/B", "a_b"], Format.FLAC, mixture="talk")
    assert [path.name for path in paths] == ["talk-A_B.flac", "talk-a_b-2.flac"]
    assert track_paths(tmp_path, ["Host"], mixture="会" * 80)[0].name.endswith("会-Host.wav")


def test_a_batch_learns_once_and_holds_one_mixture_at_a_time(batch, monkeypatch):
    learned = spy(monkeypatch, learning, "learn_voice")
    opened = spy(monkeypatch, batch_module, "open_recording")
    gc.disable()
    try:
        alive = [sum(ref() is not None for ref in opened) for _ in batch.run()]
    finally:
        gc.enable()
    assert (len(learned), len(opened), alive) == (2, 2, [0, 0])


def test_tracks_do_not_depend_on_the_rest_of_the_batch(tmp_path, batch):
    _, together = batch.run()
    (alone,) = replace(batch, mixtures=batch.mixtures[1:], folder=tmp_path / "alone").run()
    assert together.written[0] == batch.folder / "Take-2" / "Low.wav"
    np.testing.assert_array_equal(read(together.written[0]), read(alone.written[0]))


def test_a_folder_s_own_tracks_are_not_separated_again(tmp_path, batch):
    folder = tmp_path / "in"
    for out in (folder, folder / "tracks"):
        inside = replace(batch, mixtures=[folder], folder=out, overwrite=True)
        written = [outcome.written[0].parent for outcome in inside.run()]
        assert [job.mixture for job in inside.jobs()] == batch.mixtures
        for made in written:
            shutil.rmtree(made)


def test_a_track_never_replaces_a_mixture(batch):
    track = next(batch.run()).written[0]
    with pytest.raises(UnbraidError, match="one of the inputs"):
        replace(batch, mixtures=[*batch.mixtures, track], overwrite=True).jobs()


def test_an_input_is_known_under_another_name_as_where_case_is_ignored(batch, tmp_path):
    (alias := tmp_path / "alias.wav").hardlink_to(next(batch.run()).written[0])
    with pytest.raises(UnbraidError, match="one of the inputs"):
        replace(batch, mixtures=[*batch.mixtures, alias], overwrite=True).jobs()


def test_the_space_for_the_whole_batch_is_checked_first(batch, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=150_000)  # room for three tracks of four
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(UnbraidError, match="Not enough space"):
        next(batch.run())
    assert len(replace(batch, mixtures=batch.mixtures[:1]).jobs()) == 1


def test_marks_in_one_mixture_serve_for_others(batch):
    marked = [Source("Low", marks=(Span(0, 1),)), Source("High", marks=(Span(1, 2),))]
    with pytest.raises(UnbraidError, match="one mixture"):
        replace(batch, sources=marked).jobs()
    sources = without_marks(marked, synthetic.mixed(synthetic.taking_turns()))
    first, _ = replace(batch, sources=sources, prefixed=True).run()
    assert first.written[0].name == "take-Low.wav"
    assert synthetic.snr(read(first.written[0]), synthetic.overlapped(0.5)["Low"]) > 6


@pytest.mark.parametrize("format", [Format.FLOAT_WAV, Format.FLAC])
def test_cancelling_at_any_stage_leaves_nothing(batch, format):
    def fresh():
        return replace(batch, mixtures=batch.mixtures[:1], format=format, label_suffixes=[".txt"])

    stages = []
    list(replace(fresh(), folder=batch.folder.with_name("whole")).run(None, stages.append))
    names = [progress.stage for progress in stages]
    fractions = [progress.fraction for progress in stages]
    assert fractions == sorted(fractions)
    assert {"Checking", "Reading", "Learning", "Listening", "Separating"} < {
        name.split()[0] for name in names
    }
    threads = threading.active_count()
    for point in {*((name, 0) for name in names), (names[-1], 0.7), (names[-1], 1)}:

        def cancel(progress, point=point):
            if progress.stage == point[0] and progress.fraction >= point[1]:
                raise Cancelled

        with pytest.raises(Cancelled):
            list(fresh().run(None, cancel))
        assert (batch.folder.exists(), threading.active_count()) == (False, threads)


def test_labels_go_to_the_source_that_they_mean():
    names = ["Speaker_1", "speaker 1", "Zoe\u0308", "New_one", "new one"]
    labels = [Label(Span(2 * at, 2 * at + 1), name) for at, name in enumerate(names)]
    assert marks_by_name(labels, ["Speaker 1", "Zoë", "Absent"]) == {
        "Speaker 1": (Span(0, 1), Span(2, 3)),
        "Zoë": (Span(4, 5),),
        "New_one": (Span(6, 7), Span(8, 9)),
    }
    assert list(marks_by_name(labels[:1], ["Speaker 1", "Speaker_1"])) == ["Speaker_1"]
    with pytest.raises(UnbraidError, match="could mean"):
        marks_by_name(labels[1:2], ["Speaker 1", "Speaker_1"])
