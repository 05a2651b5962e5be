"""Separate the voices in a single-microphone recording. `docs/python-api.md` has examples."""

from unbraid.audio.recording import Recording, open_recording, open_recordings
from unbraid.audio.sound import Clip, Sound, Span
from unbraid.audio.transform import Transform, spectrogram
from unbraid.errors import Cancelled, UnbraidError
from unbraid.nmf.layered import Fit, factorize
from unbraid.progress import Progress
from unbraid.separation.fitting import fit_model
from unbraid.separation.hints import Box, Hint
from unbraid.separation.learning import Learner
from unbraid.separation.model import Model
from unbraid.separation.rendering import Separation
from unbraid.separation.settings import METHODS, Settings
from unbraid.separation.voices import Source, Voice

__all__ = [
    "METHODS",
    "Box",
    "Cancelled",
    "Clip",
    "Fit",
    "Hint",
    "Learner",
    "Model",
    "Progress",
    "Recording",
    "Separation",
    "Settings",
    "Sound",
    "Source",
    "Span",
    "Transform",
    "UnbraidError",
    "Voice",
    "factorize",
    "fit_model",
    "open_recording",
    "open_recordings",
    "spectrogram",
]
