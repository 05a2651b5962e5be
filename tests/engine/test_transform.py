import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import stft

from unbraid import Clip, Transform, spectrogram

RATES = [4000, 8000, 11025, 16000, 22050, 44100, 48000, 47999, 96000]
TRANSFORMS = [
    Transform(),
    Transform(640, 160, 1024),
    Transform(128, 64, 128),
    Transform(999, 333, 1001),
]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    rate=st.sampled_from(RATES),
    transform=st.sampled_from(TRANSFORMS),
    length=st.integers(1, 9000),
    channels=st.integers(1, 3),
)
def test_the_transform_inverts_exactly(rate, transform, length, channels):
    samples = np.random.default_rng(length).uniform(-1, 1, (length, channels)).astype(np.float32)
    grid = transform.at(rate)
    frames = grid.frames_over(0, length)
    restored = grid.inverse(grid.forward(Clip(samples, rate), frames), frames)
    np.testing.assert_allclose(restored[-grid.starts(frames)[0] :][:length], samples, atol=5e-6)


def test_the_spectrogram_agrees_with_scipy():
    samples = np.random.default_rng(0).normal(size=4000)
    *_, theirs = stft(samples, nperseg=640, noverlap=480, nfft=1024, boundary=None, padded=False)
    ours = spectrogram(Clip(samples, 16000), Transform(640, 160, 1024))
    np.testing.assert_allclose(ours[:, 3 : 3 + theirs.shape[1]], np.abs(theirs), atol=1e-6)


@pytest.mark.parametrize("rate", RATES)
def test_a_tone_lands_in_the_same_cells_at_every_rate_even_in_opposite_phase(rate):
    tone = np.sin(2 * np.pi * 1000 * np.arange(rate) / rate)
    picture = spectrogram(Clip(np.outer(tone, [1, -1]), rate))
    assert picture.shape == (513, 66)
    assert picture[:, 30].argmax() == 64
    assert picture[64, 30] == pytest.approx(0.5, rel=0.06)
