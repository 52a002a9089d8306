"""The cached backbone graph, rewritten for running. The weights are the same in each form."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from vision.models.backbone_graph import HEADS, WIDTH

_describe = helper.make_tensor_value_info


def _replace_nodes(model: onnx.ModelProto, nodes: list[onnx.NodeProto]) -> None:
    del model.graph.node[:]
    model.graph.node.extend(nodes)


def in_part(model: onnx.ModelProto) -> bytes:
    """Works out only some patches, which attend to the keys and values that are kept for the others.

    `image` is those patches, one below another, and `at` lists their places among all the tokens.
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
    _replace_nodes(model, nodes)
    return bytes(model.SerializeToString())


def _plain_linear(node: onnx.NodeProto, constants: dict[str, TensorProto]) -> list[onnx.NodeProto]:
    x, weight, scale, _, bias = node.input
    floats = numpy_helper.to_array(constants[weight]) * numpy_helper.to_array(constants.pop(scale))
    constants[weight] = numpy_helper.from_array(floats.astype(np.float32), weight)
    product = f"{node.output[0]}-product"
    return [helper.make_node("MatMul", [x, weight], [product]), helper.make_node("Add", [product, bias], node.output)]


def _plain_attention(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    nodes: list[onnx.NodeProto] = []

    def op(kind: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"{node.output[0]}-{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    orders = [0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]
    query, key, value = (
        op("Transpose", op("Reshape", x, "by-head"), perm=order) for x, order in zip(node.input, orders, strict=True)
    )
    weights = op("Softmax", op("MatMul", op("Mul", query, "attention-scale"), key))
    mixed = op("Transpose", op("MatMul", weights, value), perm=[0, 2, 1, 3])
    return [*nodes, helper.make_node("Reshape", [mixed, "by-token"], node.output)]


def in_floats(model: onnx.ModelProto) -> bytes:
    """With standard operators only. An accelerator would hand each of the others back to the CPU."""
    added = {
        "by-head": np.array([1, -1, HEADS, WIDTH // HEADS], np.int64),
        "by-token": np.array([1, -1, WIDTH], np.int64),
        "attention-scale": np.array((WIDTH // HEADS) ** -0.5, np.float32),
    }
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    constants |= {name: numpy_helper.from_array(np.asarray(value), name) for name, value in added.items()}
    nodes = []
    for node in model.graph.node:
        if node.op_type == "DynamicQuantizeMatMul":
            nodes += _plain_linear(node, constants)
        else:
            nodes += _plain_attention(node) if node.op_type == "MultiHeadAttention" else [node]
    _replace_nodes(model, nodes)
    del model.graph.initializer[:]
    model.graph.initializer.extend(constants.values())
    return bytes(model.SerializeToString())
