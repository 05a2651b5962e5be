"""Test mixtures from a folder with one subfolder for each speaker. No test audio is enrolled."""

import argparse
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from unbraid import Clip, Learner, Separation, Source, Span, fit_model, open_recording
from unbraid.lab.experiments.corpus import choose_pairs, find_speakers
from unbraid.lab.metrics import si_sdr
from unbraid.lab.signals import samples_of
from unbraid.progress import unwatched

RATE = 16_000
ENROLMENT_SECONDS, CLIP_SECONDS, CLIPS = 25, 4, 3
LEARNER = Learner()


@dataclass(frozen=True)
class Scene:
    sources: list
    truths: list
    """The enrolled sources in order, then whatever else is in the mixture."""
    scored_from: int = 0

    @property
    def mixture(self):
        return Clip(sum(self.truths), RATE)

    def separation(self, settings):
        mixture = self.mixture
        return Separation(mixture, fit_model(mixture, self.sources, settings, learner=LEARNER))

    def gain(self, tracks):
        """The enrolled sources' mean SI-SDR improvement in dB."""
        scored, mixture = slice(self.scored_from, None), sum(self.truths)
        return np.mean(
            [
                si_sdr(track.ravel()[scored], truth[scored])
                - si_sdr(mixture[scored], truth[scored])
                for track, truth, _ in zip(tracks, self.truths, self.sources, strict=False)
            ]
        )


def corpus_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="a folder with a subfolder for each speaker")
    parser.add_argument("--pairs", type=Path, help="a text file with two speakers on each line")
    return parser


def pairs_from(arguments):
    lines = arguments.pairs.read_text().splitlines() if arguments.pairs else []
    return choose_pairs(find_speakers(arguments.corpus), [line.split() for line in lines], 12)


def is_same_sex(pair):
    return pair[0].sex == pair[1].sex


def unit(samples):
    return samples / samples.std()


@cache
def signal(path):
    return unit(samples_of(open_recording(path), RATE, 1, unwatched)[:, 0])


def spoken(samples):
    """Cut the silence off both ends, by where the energy lies."""
    energy = np.cumsum(samples.astype(float) ** 2)
    start, stop = np.searchsorted(energy, energy[-1] * np.array([0.001, 0.999]))
    return samples[start:stop]


@cache
def material(speaker):
    """Return the speaker, enrolled on their first recordings, and the speech of all the others."""
    signals = [signal(path) for path in speaker.files]
    used = 1 + np.searchsorted(np.cumsum([len(s) for s in signals]), ENROLMENT_SECONDS * RATE)
    enrolment = Clip(np.concatenate(signals[:used])[: ENROLMENT_SECONDS * RATE], RATE)
    return Source(speaker.name, (enrolment,)), np.concatenate([spoken(s) for s in signals[used:]])


def overlapped(speakers, enrolled=None, sound=None):
    """Yield mixtures in which all talk at once at equal power, over `sound` if there is one."""
    sources, speech = zip(*map(material, speakers), strict=True)
    length, signals = CLIP_SECONDS * RATE, [*speech, *([] if sound is None else [sound])]
    for clip in range(CLIPS):
        # Each starts elsewhere, in case they all read the same script.
        starts = [
            (clip + turn) % CLIPS * (len(s) - length) // CLIPS for turn, s in enumerate(signals)
        ]
        truths = [unit(s[start : start + length]) for s, start in zip(signals, starts, strict=True)]
        yield Scene(list(sources[:enrolled]), truths)


def conversation(pair, marked_seconds):
    """Two opening turns of 10 s, whose starts are marked, then turns that overlap by up to 1 s."""
    rng, opening = np.random.default_rng(0), 10 * RATE
    unsaid = [np.concatenate([spoken(signal(path)) for path in speaker.files]) for speaker in pair]
    truths, start = np.zeros((2, 60 * RATE), np.float32), 0
    for turn in range(12):
        who, length = turn % 2, opening if turn < 2 else rng.integers(2 * RATE, 5 * RATE)
        words, unsaid[who] = np.split(unsaid[who], [length])
        room = truths[who, start : start + len(words)]
        room += words[: len(room)]
        start += length - (0 if turn < 2 else rng.integers(RATE))
    sources = [
        Source(speaker.name, marks=(Span(10 * who, 10 * who + marked_seconds),))
        for who, speaker in enumerate(pair)
    ]
    return Scene(sources, list(truths[:, :start]), 2 * opening)


def print_row(*cells):
    texts = (
        f"{cell:.1f}" if isinstance(cell, float | np.floating) else str(cell) for cell in cells
    )
    print(f"| {' | '.join(texts)} |", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
