"""The frozen backbone: a picture in, one feature vector for each patch out."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from core.translation import gettext as _
from vision.errors import ModelError
from vision.models import accelerator, backbone_forms, model_store
from vision.models.backbone_graph import LAYERS, WIDTH
from vision.models.patch_memory import Floats, Mask, PatchMemory
from vision.types import PATCH_PX, Image

logger = logging.getLogger(__name__)


class DamagedError(ModelError):
    pass


def _session_options() -> onnxruntime.SessionOptions:
    """One core for each look: the scheduler, not the runtime, decides what runs in parallel."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def open_session(path: Path, form: Callable[[onnx.ModelProto], bytes] | None = None) -> onnxruntime.InferenceSession:
    if not path.is_file():
        raise ModelError(_("The model file %(path)s is missing.") % {"path": path})
    try:
        model = form(onnx.load(path)) if form else path
        return onnxruntime.InferenceSession(model, _session_options(), providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors derive from Exception alone.
        raise DamagedError(_("The model file %(path)s is damaged. Remove or reinstall it.") % {"path": path}) from error


class Backbone:
    """DINOv2-small in int8. It keeps nothing between pictures, unless a caller passes its own `PatchMemory`."""

    def __init__(self) -> None:
        try:
            self._open()
        except DamagedError:
            # The cache is only a copy, so one cut short by a power failure is made again.
            model_store.backbone_files()[0].unlink()
            self._open()
        self._positions: dict[tuple[int, int], NDArray[np.float32]] = {}
        self._accelerated = accelerator.find(model_store.backbone_files()[0], self._positions_for, self._on_cpu)

    def _open(self) -> None:
        graph, positions = model_store.backbone_files()
        self._session = open_session(graph, backbone_forms.in_part)
        self._output = self._session.get_outputs()[0].name
        try:
            self._position_grid = np.load(positions)
        except (EOFError, ValueError) as error:
            raise DamagedError(_("The model file %(positions)s is damaged.") % {"positions": positions}) from error

    def features(self, image: Image, memory: PatchMemory | None = None) -> Floats:
        """Rows x columns x channels, for an RGB picture whose sides are whole patches."""
        if accelerated := self._accelerated:
            try:
                return accelerated(image)
            except Exception:
                logger.exception("The accelerator failed, so looks now run on the CPU")
                self._accelerated = None
        return self._on_cpu(image, memory)

    def _on_cpu(self, image: Image, memory: PatchMemory | None = None) -> Floats:
        rows, columns = image.shape[0] // PATCH_PX, image.shape[1] // PATCH_PX
        tokens_shape = (1, 1 + rows * columns, WIDTH)
        if memory is None:
            # Nothing is kept, so all the layers can use the same two arrays in turn.
            scratch = [np.empty(tokens_shape, np.float32) for _copy in range(2)] * LAYERS
            return self._run(image, np.ones((rows, columns), np.bool_), scratch).reshape(rows, columns, WIDTH)
        if memory.features.shape != (rows, columns, WIDTH):
            memory.features = np.empty((rows, columns, WIDTH), np.float32)
            memory.attention = np.empty((2 * LAYERS, *tokens_shape), np.float32)
        changed = memory.changes(image)
        try:
            if changed.any():
                memory.features[changed] = self._run(image, changed, list(memory.attention))
        except Exception:
            memory.forget()
            raise
        return memory.features.copy()

    def _run(self, image: Image, chosen: Mask, attention: Sequence[Floats]) -> Floats:
        """The chosen patches' features. Their keys and values are written into `attention`."""
        tokens = np.flatnonzero(np.append(True, chosen))
        patches = image.reshape(len(chosen), PATCH_PX, -1, PATCH_PX, 3).swapaxes(1, 2)[chosen]
        inputs = {
            "image": patches.reshape(1, -1, PATCH_PX, 3),
            "positions": self._positions_for(*chosen.shape)[chosen][:, None],
            "at": np.stack([np.zeros_like(tokens), tokens], axis=1, dtype=np.int64)[None],
        }
        binding = self._session.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output(self._output)
        for number, kept in enumerate(attention):
            # In place: copying them all would cost as much as working out a tenth of the patches.
            binding.bind_input(f"kept{number}", "cpu", 0, np.float32, kept.shape, kept.ctypes.data)
            binding.bind_output(f"updated{number}", "cpu", 0, np.float32, kept.shape, kept.ctypes.data)
        self._session.run_with_iobinding(binding)
        return np.array(binding.get_outputs()[0].numpy()[0, 1:])

    def _positions_for(self, rows: int, columns: int) -> NDArray[np.float32]:
        if (rows, columns) not in self._positions:
            planes = [
                cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_CUBIC)
                for plane in self._position_grid.transpose(2, 0, 1)
            ]
            self._positions[rows, columns] = np.stack(planes, axis=-1, dtype=np.float32)
        return self._positions[rows, columns]
