# /// script
# requires-python = ">=3.11"
# dependencies = ["huggingface-hub", "numpy", "piper-tts>=1.3", "soundfile", "soxr"]
# ///
"""Make the example: two synthetic voices, and a mixture of other sentences that they speak.

    uv run resources/recipes/example.py

Piper draws its own noise, so each run says the sentences a little differently.
"""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice

FOLDER = Path(__file__).parents[1] / "unbraid_resources" / "example"
RATE = 16_000
LEVEL = 0.05  # RMS of each voice, which leaves room for the peaks of their sum.
PAUSE_SECONDS = 0.15

SPEAKERS = {"female": "ljspeech", "male": "john"}
ENROLMENT = {
    "female": (
        "The harbour was quiet when the first fishing boats came home. "
        "A thin yellow light spread over the roofs, and the gulls began to shout. "
        "She bought fresh bread, six oranges, and a jar of thick dark honey. "
        "Usually the journey takes an hour, but today we chose the mountain path. "
        "Would you measure the window before you cut the cloth? "
        "Nothing gives more joy than good music on a rainy evening."
    ),
    "male": (
        "My workshop stands behind the garage, just beyond the vegetable garden. "
        "Every Thursday I sharpen the chisels and sweep the shavings from the floor. "
        "A good oak table should outlive the person who built it. "
        "Have you ever noticed how the smell of pine fills a whole house? "
        "The young boy watched with pleasure as the glue began to dry. "
        "We finished the job at five, and walked back through the village."
    ),
}
MIXED = {
    "female": (
        "If you can follow every word that I am saying, then the two voices have come apart. "
        "I am telling you about a slow train that winds along the coast in summer."
    ),
    "male": (
        "It is hard to listen when two people speak into one microphone. "
        "My story is about an old lighthouse, and the keeper who climbed its stairs each night."
    ),
}
ENTRY_SECONDS = {"female": 0.2, "male": 0.8}


def load_voice(speaker: str) -> PiperVoice:
    model = f"en/en_US/{speaker}/medium/en_US-{speaker}-medium.onnx"
    return PiperVoice.load(
        hf_hub_download("rhasspy/piper-voices", model),
        hf_hub_download("rhasspy/piper-voices", f"{model}.json"),
    )


def speak(voice: PiperVoice, text: str) -> NDArray[np.float64]:
    """Return the text as speech, with a pause after each sentence."""
    pause = np.zeros(round(PAUSE_SECONDS * RATE))
    parts = []
    for sentence in voice.synthesize(text):
        parts += [soxr.resample(sentence.audio_float_array, sentence.sample_rate, RATE), pause]
    return np.concatenate(parts)


def quantize(speech: NDArray[np.float64]) -> NDArray[np.int16]:
    """Return 16-bit samples at the common level, whose sums FLAC then holds exactly."""
    scaled = speech * LEVEL / np.sqrt(np.mean(speech**2))
    samples: NDArray[np.int16] = np.round(scaled * 2**15).astype(np.int16)
    return samples


def write(name: str, samples: NDArray[np.int16]) -> None:
    soundfile.write(FOLDER / f"{name}.flac", samples, RATE, subtype="PCM_16")
    print(f"{name}.flac: {len(samples) / RATE:.1f} s")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    turns = {}
    for name, speaker in SPEAKERS.items():
        voice = load_voice(speaker)
        write(name, quantize(speak(voice, ENROLMENT[name])))
        turns[name] = np.pad(speak(voice, MIXED[name]), (round(ENTRY_SECONDS[name] * RATE), 0))

    length = max(map(len, turns.values()))
    mixture = np.zeros(length, np.int16)
    for name, turn in turns.items():
        source = quantize(np.pad(turn, (0, length - len(turn))))
        write(f"{name}-in-mixture", source)
        mixture += source
    write("mixture", mixture)


if __name__ == "__main__":
    main()
