"""DINOv2-small as an int8 ONNX graph, built from its published weights without torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from vision.types import PATCH_PX

WIDTH = 384
LAYERS = 12
HEADS = 6
_PIXEL_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_PIXEL_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255
# Seven bits, because AVX2 processors saturate when they multiply full-range bytes.
_WEIGHT_LIMIT = 63

Weights = Mapping[str, NDArray[np.float32]]


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def norm(self, x: str, name: str) -> str:
        parameters = (self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, *parameters, epsilon=1e-6)

    def linear(self, x: str, name: str, gain: NDArray[np.float32] | float = 1.0) -> str:
        weight = self.weights[f"{name}.weight"].T * gain
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _WEIGHT_LIMIT
        return self.op(
            "DynamicQuantizeMatMul",
            x,
            self.constant(np.round(weight / scale).astype(np.int8)),
            self.constant(scale),
            "",
            self.constant(self.weights[f"{name}.bias"] * gain),
            domain="com.microsoft",
        )

    def block(self, x: str, name: str) -> str:
        normed = self.norm(x, f"{name}.norm1")
        qkv = (self.linear(normed, f"{name}.attention.attention.{p}") for p in ("query", "key", "value"))
        mixed = self.op("MultiHeadAttention", *qkv, num_heads=HEADS, domain="com.microsoft")
        gain = self.weights[f"{name}.layer_scale1.lambda1"]
        x = self.op("Add", x, self.linear(mixed, f"{name}.attention.output.dense", gain))
        hidden = self.op("Gelu", self.linear(self.norm(x, f"{name}.norm2"), f"{name}.mlp.fc1"))
        gain = self.weights[f"{name}.layer_scale2.lambda1"]
        return self.op("Add", x, self.linear(hidden, f"{name}.mlp.fc2", gain))

    def embed(self, image: str) -> str:
        """Patches and their positions, for whatever size the picture has."""
        projection = "embeddings.patch_embeddings.projection"
        # The usual normalisation of the pixels is folded into the projection.
        kernel = self.weights[f"{projection}.weight"] / _PIXEL_STD[:, None, None]
        bias = self.weights[f"{projection}.bias"] - kernel.sum(axis=(2, 3)) @ _PIXEL_MEAN
        pixels = self.op("Transpose", self.op("Cast", image, to=TensorProto.FLOAT), perm=[0, 3, 1, 2])
        grid = self.op("Conv", pixels, self.constant(kernel), self.constant(bias), strides=[PATCH_PX, PATCH_PX])
        grid = self.op("Add", self.op("Transpose", grid, perm=[0, 2, 3, 1]), "positions")
        patches = self.op("Reshape", grid, self.constant(np.array([1, -1, WIDTH])))
        first = self.weights["embeddings.cls_token"] + self.weights["embeddings.position_embeddings"][:, :1]
        return self.op("Concat", self.constant(first), patches, axis=1)


def position_grid(weights: Weights) -> NDArray[np.float32]:
    """The position embeddings as a square, which the caller resizes to the picture's patches."""
    flat = weights["embeddings.position_embeddings"][0, 1:]
    side = round(len(flat) ** 0.5)
    return flat.reshape(side, side, WIDTH)


def build(weights: Weights) -> onnx.ModelProto:
    """RGB `image` and resized `positions` in; the last layer's tokens out, class token first."""
    graph = _Graph(weights)
    x = graph.embed("image")
    for layer in range(LAYERS):
        x = graph.block(x, f"encoder.layer.{layer}")
    tokens = graph.norm(x, "layernorm")
    describe = helper.make_tensor_value_info
    body = helper.make_graph(
        graph.nodes,
        "dinov2-small-int8",
        [
            describe("image", TensorProto.UINT8, [1, "height", "width", 3]),
            describe("positions", TensorProto.FLOAT, ["rows", "columns", WIDTH]),
        ],
        [describe(tokens, TensorProto.FLOAT, [1, "tokens", WIDTH])],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(body, opset_imports=opsets, ir_version=9)
