"""From a data folder to the heads' ONNX file."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from vision.training import features, fit, head, sources


def train(data: Path, output: Path, *, seed: int, epochs: int, heads: int, scale: float) -> None:
    arrays = features.build(sources.load(data), seed, scale)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        head.export(list(pool.map(partial(fit.fit, arrays, epochs), range(seed, seed + heads))), output)
