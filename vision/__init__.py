"""Frames in, people and events out. Nothing here knows about Django."""

import os

# ONNX Runtime reads this once, on import; its Python switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Cameras already run side by side. OpenCV's own threads would only spin, and take turns from them.
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
