"""The cached backbone graph, rewritten for running. The weights are the same in each form."""

import onnx
from onnx import TensorProto, helper

from vision.backbone_graph import WIDTH

_describe = helper.make_tensor_value_info


def _replace_nodes(model: onnx.ModelProto, nodes: list[onnx.NodeProto]) -> None:
    del model.graph.node[:]
    model.graph.node.extend(nodes)


def in_part(model: onnx.ModelProto) -> bytes:
    """Works out only the tokens listed in `at`. They attend to the keys and values that are kept for the others.

    `kept0`, `kept1`, ... are each layer's keys and then its values. `updated0`, ... are those with the new tokens in.
    """
    graph, nodes, count = model.graph, [], 0
    graph.input.append(_describe("at", TensorProto.INT64, [1, "chosen", 2]))
    graph.output[0].type.tensor_type.shape.dim[1].dim_param = "chosen"
    for node in graph.node:
        if node.op_type == "MultiHeadAttention":
            for slot in (1, 2):
                kept, updated, count = f"kept{count}", f"updated{count}", count + 1
                graph.input.append(_describe(kept, TensorProto.FLOAT, [1, "tokens", WIDTH]))
                graph.output.append(_describe(updated, TensorProto.FLOAT, [1, "tokens", WIDTH]))
                nodes.append(helper.make_node("ScatterND", [kept, "at", node.input[slot]], [updated]))
                node.input[slot] = updated
        nodes.append(node)
        if node.op_type == "Concat":
            nodes.append(helper.make_node("GatherND", ["embedded", "at"], list(node.output)))
            node.output[0] = "embedded"
    _replace_nodes(model, nodes)
    return bytes(model.SerializeToString())
