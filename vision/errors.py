"""Failures whose message is fit to show to a user."""


class VisionError(Exception):
    pass


class ModelError(VisionError):
    """The detector's weights are missing or damaged."""


class VideoError(VisionError):
    """A file cannot be read as video."""


class DataError(VisionError):
    """A list of clips or a training folder is not as documented."""
