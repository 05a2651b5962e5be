from dataclasses import replace

import numpy as np
import pytest

from synthetic import QUICK, mixed, overlapped, snr, sources
from unbraid import Separation, Transform, UnbraidError, fit_model, spectrogram
from unbraid.lab import bases as lab
from unbraid.lab.listening import basis_sound, explain
from unbraid.nmf.layered import reconstruct

HERTZ = Transform().frequencies


def peaks(*centres):
    return sum(np.exp(-(((HERTZ - centre) / 20) ** 2)) for centre in centres).astype(np.float32)


def harmonics(pitch):
    return peaks(*np.arange(pitch, 1900, pitch))


@pytest.fixture(scope="module")
def mixture():
    return mixed(overlapped())


@pytest.fixture(scope="module")
def model(mixture):
    return fit_model(mixture, sources(), replace(QUICK, layers=(8, 4), adaptation=1))


def test_bases_are_ordered_by_pitch_brightness_and_use():
    hiss = (HERTZ > 5000).astype(np.float32)
    bases = np.stack([hiss, harmonics(220), harmonics(110) + 9 * peaks(2500), harmonics(165)], 1)
    activations = np.float32([[1], [4], [2], [3]]) / bases.sum(axis=0)[:, None]
    np.testing.assert_allclose(lab.pitch(bases, HERTZ), [np.nan, 220, 110, 165], rtol=0.02)
    assert lab.ordered(bases, activations, HERTZ, "pitch").tolist() == [2, 3, 1, 0]
    assert lab.ordered(bases, activations, HERTZ, "brightness").tolist()[2:] == [2, 0]
    assert lab.ordered(bases, activations, HERTZ, "use").tolist() == [1, 3, 2, 0]
    assert lab.consonant_bases(bases, HERTZ).tolist() == [0]


@pytest.mark.parametrize("depth", [1, 2, None])
def test_every_depth_explains_the_same_spectrogram(depth):
    random = np.random.default_rng(0)
    *layers, deepest = (random.random(s, np.float32) for s in [(9, 6), (6, 4), (4, 3), (3, 5)])
    seen = lab.bases_at(layers, depth) @ lab.activations_at(layers, deepest, depth)
    np.testing.assert_allclose(seen, layers[0] @ layers[1] @ layers[2] @ deepest, rtol=1e-5)


def test_a_lone_basis_of_the_general_model_is_its_spectrum_times_its_gain():
    random = np.random.default_rng(0)
    layers = random.random((9, 6), np.float32), random.random((6, 3), np.float32)
    alone = np.float32([[0, 0], [2, 3], [0, 0]])
    seen = lab.bases_at(layers, None, 1.3) @ lab.activations_at(layers, alone, None, 1.3)
    np.testing.assert_allclose(seen, reconstruct(layers, alone, 1.3), rtol=1e-4)


def test_a_deep_basis_is_traced_to_its_first_layer_parts():
    layers = np.diag([1, 1, 2]), np.array([[1, 0], [0, 1], [0, 1]]), np.array([[3, 0], [1, 1]])
    layers = tuple(layer.astype(np.float32) for layer in layers)
    np.testing.assert_allclose(lab.first_layer_weights(layers, 0), [3 / 6, 1 / 6, 2 / 6])
    np.testing.assert_allclose(lab.first_layer_weights(layers, 0, depth=2), [1, 0, 0])


def test_common_bases_are_found_at_any_scale():
    first = np.stack([peaks(300), peaks(900, 1000)], 1)
    second = np.stack([7 * peaks(900, 1000), peaks(2000)], 1)
    assert lab.in_common(first, second) == [lab.Twins(1, 0, pytest.approx(1))]


def test_only_the_transductive_fit_changes_bases(mixture, model):
    assert lab.change(model.strands[0]).amounts.max() > 1e-3
    assert not lab.change(fit_model(mixture, sources(), QUICK).strands[0]).amounts.any()


def test_bases_can_be_switched_off(mixture, model):
    refined = replace(model, settings=replace(model.settings, transform=Transform(), refine=True))
    pruned = lab.without(refined, {"Low": {0, 2}})
    assert not pruned.settings.refine
    before, after = (lab.bases_at(each.strands[0].layers) for each in (model, pruned))
    np.testing.assert_allclose(after, before[:, [1, 3]], rtol=1e-5)
    shallow = lab.without(model, {"Low": range(7)}, depth=1)
    assert [layer.shape[1] for layer in shallow.strands[0].layers] == [1, 4]
    whole, less = (Separation(mixture, each).render()[0] for each in (model, shallow))
    assert snr(less, whole) < 20
    with pytest.raises(UnbraidError, match="at least one of Low's"):
        lab.without(model, {"Low": range(4)})


@pytest.mark.parametrize("depth", [1, 2])
def test_the_parts_of_a_speakers_bases_add_up_to_their_track(mixture, model, depth):
    explained = explain(mixture, model.dictionaries, model.settings, model.band)
    count, frames = explained.activations(1, depth).shape
    assert (count, frames) == (model.settings.layers[depth - 1], len(explained.times))
    total = sum(explained.part([basis], 1, depth).read() for basis in range(count))
    assert snr(total, Separation(mixture, model).render()[1]) > 40


def test_a_basis_sounds_like_its_spectrum():
    spectrum = harmonics(200)
    heard = spectrogram(basis_sound(spectrum, Transform(), 0.5)).mean(axis=1)
    assert np.corrcoef(heard, spectrum)[0, 1] > 0.95


def test_matrices_are_exported_under_distinct_names(model, tmp_path):
    first, second = (strand.layers for strand in model.strands)
    named = [("a/b", first, np.ones((4, 2))), ("a/b", second, None)]
    lab.write_matrices(tmp_path / "bases.npz", named, model.settings)
    with np.load(tmp_path / "bases.npz") as read:
        np.testing.assert_allclose(read["a_b-2/bases"], second[0] @ second[1], rtol=1e-5)
        np.testing.assert_array_equal(read["a_b/W2"], first[1])
        assert read["a_b/H"].shape == (4, 2)
