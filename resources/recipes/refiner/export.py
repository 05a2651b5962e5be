"""Writes the trained network in the form that the engine runs."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

from refiner.tuning import tune
from unbraid.files import atomic_write
from unbraid.separation.cues import BINS, MIXTURE_CUES, SOURCE_CUES


def export(network: nn.Module, path: Path) -> None:
    """Write ONNX for one mixture with any number of sources and any even number of frames."""
    cues = torch.zeros(1, MIXTURE_CUES, 20, BINS), torch.zeros(1, 3, SOURCE_CUES, 20, BINS)
    written = io.BytesIO()
    torch.onnx.export(
        network.to(memory_format=torch.contiguous_format).eval(),
        cues,
        written,
        input_names=["mixture", "sources"],
        output_names=["shares", "correction"],
        dynamic_axes={"mixture": {2: "frame"}, "sources": {1: "source", 3: "frame"}},
        opset_version=20,
        dynamo=False,
    )
    model = onnx.load_from_string(written.getvalue())
    tune(model.graph)
    _store_as_half(model.graph)
    with atomic_write(path) as file:
        file.write(model.SerializeToString())


def _store_as_half(graph: onnx.GraphProto) -> None:
    """Halve the file. The weights were trained in 16 bits, and are widened again on loading."""
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            name, values = weights.name, onnx.numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
