"""The frozen backbone: a picture in, one feature vector for each patch out."""

from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from vision import model_store
from vision.errors import ModelError
from vision.types import PATCH_PX, Image


class DamagedError(ModelError):
    pass


def open_session(path: Path) -> onnxruntime.InferenceSession:
    """One core for each look: the scheduler, not the runtime, decides what runs in parallel."""
    if not path.is_file():
        raise ModelError(f"The model file {path} is missing.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors derive from Exception alone.
        raise DamagedError(f"The model file {path} is damaged. Remove or reinstall it.") from error


class Backbone:
    def __init__(self) -> None:
        try:
            self._open()
        except DamagedError:
            # The cache is only a copy, so one cut short by a power failure is made again.
            model_store.backbone_files()[0].unlink()
            self._open()
        self._positions: dict[tuple[int, int], NDArray[np.float32]] = {}

    def _open(self) -> None:
        graph, positions = model_store.backbone_files()
        self._session = open_session(graph)
        try:
            self._position_grid = np.load(positions)
        except (EOFError, ValueError) as error:
            raise DamagedError(f"The model file {positions} is damaged.") from error

    def features(self, image: Image) -> NDArray[np.float32]:
        """Rows x columns x channels, for an RGB picture whose sides are whole patches."""
        rows, columns = image.shape[0] // PATCH_PX, image.shape[1] // PATCH_PX
        inputs = {"image": image[None], "positions": self._positions_for(rows, columns)}
        tokens: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return tokens[0, 1:].reshape(rows, columns, -1)

    def _positions_for(self, rows: int, columns: int) -> NDArray[np.float32]:
        if (rows, columns) not in self._positions:
            planes = [
                cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_CUBIC)
                for plane in self._position_grid.transpose(2, 0, 1)
            ]
            self._positions[rows, columns] = np.stack(planes, axis=-1, dtype=np.float32)
        return self._positions[rows, columns]
