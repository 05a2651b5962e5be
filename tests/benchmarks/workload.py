"""The files that the timed jobs work on."""

import numpy as np
import scenes
import soundfile
import soxr

RATE = 48_000
SHORT_SHARE = 1 / 12
"""The lab takes up to ten minutes, so its audio is this share of the long recording."""
SECONDS_FOR_A_START = 360
"""An experiment grows by its random starts: one for this much of the long recording."""
ENROLLED = ["--source", "a=a.wav", "--source", "b=b.wav"]


class Workload:
    """Two speakers at once in 48 kHz stereo, 25 s of each alone, and a corpus."""

    def __init__(self, folder, corpus, pair, seconds):
        self.folder, self.corpus, self.seconds = folder, corpus.absolute(), seconds
        sources, speech = zip(*map(scenes.material, pair), strict=True)
        for name, source in zip("ab", sources, strict=True):
            soundfile.write(folder / f"{name}.wav", source.sounds[0].read(), scenes.RATE, "FLOAT")
        self._voices = [0.03 * soxr.resample(own, scenes.RATE, RATE) for own in speech]
        self.long = self._write("long.flac", seconds, 0, 1)
        self.short = self._write("short.flac", SHORT_SHARE * seconds, 0, 1)
        self.truths = [self._write(f"true-{i}.flac", SHORT_SHARE * seconds, i) for i in (0, 1)]
        self.enrolments = [folder / "a.wav", folder / "b.wav"]
        self.experiment = {"iterations": 10, "fit_iterations": 10, "mixtures": 1}
        self.experiment["starts"] = round(seconds / SECONDS_FOR_A_START) or 1

    def _write(self, name, seconds, *speakers):
        """Each speaker repeats at a period of their own, so the mixture never does."""
        with soundfile.SoundFile(self.folder / name, "w", RATE, 2, compression_level=0) as file:
            for start in range(0, length := round(seconds * RATE), 10 * RATE):
                places = np.arange(start, min(start + 10 * RATE, length))
                voices = (self._voices[i][places % len(self._voices[i])] for i in speakers)
                file.write(sum(voices)[:, None] * [1, 0.7])
        return self.folder / name
