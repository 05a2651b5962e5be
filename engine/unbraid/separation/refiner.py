"""Runs the small network that turns rough NMF estimates into clean masks."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from unbraid.arrays import Complexes, Floats
from unbraid.parallel import Crew
from unbraid.separation.cues import Cues
from unbraid_resources import REFINER

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


@cache
def load_refiner() -> "InferenceSession":
    import onnxruntime  # slow to import, and only this method needs it

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each core has a block of its own
    # Tensors come singly from the runtime's arena. Taken from the heap, or in one piece for each
    # run, they fragment it, and the peak varies by 100 MB from one separation to the next.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(REFINER.read_bytes(), options, ["CPUExecutionProvider"])


def refine(cues: Cues, crew: Crew) -> tuple[Floats, Complexes]:
    """Return the sources' shares, which sum to 1, and complex corrections, which sum to 0.

    Both are (source, frame, bin). With many sources this takes seconds, so `crew` can stop it.
    """
    from onnxruntime import RunOptions

    frames = cues.mixture.shape[1]
    even = np.minimum(np.arange(frames + frames % 2), frames - 1) if frames % 2 else slice(None)
    inputs = {"mixture": cues.mixture[None, :, even], "sources": cues.sources[None, :, :, even]}
    options = RunOptions()
    with crew.stopping(lambda: setattr(options, "terminate", True)):
        (shares,), (correction,) = load_refiner().run(None, inputs, options)
    return shares[:, :frames], (correction[:, 0] + np.complex64(1j) * correction[:, 1])[:, :frames]
