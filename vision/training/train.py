"""From a data folder to the heads' ONNX file."""

from pathlib import Path

from vision.training import features, fit, head, sources


def train(data: Path, output: Path, *, seed: int, epochs: int, heads: int, scale: float) -> None:
    arrays = features.build(sources.load(data), seed, scale)
    head.export([fit.fit(arrays, epochs, seed + index) for index in range(heads)], output)
