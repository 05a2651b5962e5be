"""Rewrites an exported graph so that ONNX Runtime gets the same result sooner."""

import onnx
from onnx.helper import make_node


def tune(graph: onnx.GraphProto) -> None:
    convolved = {node.input[0] for node in graph.node if node.op_type == "Conv"}
    nodes = []
    for node in graph.node:
        if node.op_type == "Softmax":
            nodes += _softmax_in_steps(node)
        elif node.op_type == "Transpose" and node.output[0] in convolved:
            nodes += _into_blocked_layout(node)
        else:
            nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


def _softmax_in_steps(softmax: onnx.NodeProto) -> list[onnx.NodeProto]:
    """The runtime's own makes a call for each cell, which is slow for an axis of two sources."""
    (logits,), (shares,) = softmax.input, softmax.output
    axes, top, lowered, odds, total = (
        f"{shares}.{step}" for step in ("axes", "top", "lowered", "odds", "total")
    )
    axis = onnx.helper.get_node_attr_value(softmax, "axis")
    return [
        make_node("Constant", [], [axes], value_ints=[axis]),
        make_node("ReduceMax", [logits, axes], [top]),
        make_node("Sub", [logits, top], [lowered]),
        make_node("Exp", [lowered], [odds]),
        make_node("ReduceSum", [odds, axes], [total]),
        make_node("Div", [odds, total], [shares]),
    ]


def _into_blocked_layout(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """Convolutions run in a blocked layout, and a residual sum keeps it only if both terms have it.

    Pooling over one cell changes no value, but puts the first term of a chain into that layout.
    """
    blocked, plain = node.output[0], f"{node.output[0]}.plain"
    node.output[0] = plain
    return [node, make_node("MaxPool", [plain], [blocked], kernel_shape=[1, 1])]
