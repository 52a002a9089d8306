"""The evaluation clips as a camera would send them: 640x360 H.264 at 15 frames a second."""

import math

import cv2
import numpy as np

from fallwatch.bench import streams
from tests.support import needs
from training.evaluation import clips
from training.evaluation.conditions import at_night
from vision.media import pictures
from vision.media.video import VideoFile

WIDTH, HEIGHT, RATE = 640, 360, 15
_BEFORE_S, _AFTER_S, _LIES_S, _FALL_TAKES_S = 5, 1, 4.5, 2


def evaluation_clips():
    return clips.read(needs.research("evaluate/clips.csv"))


def _fitted(image):
    """With bars, so that people keep their shape."""
    scale = min(WIDTH / image.shape[1], HEIGHT / image.shape[0])
    width, height = round(image.shape[1] * scale), round(image.shape[0] * scale)
    left, top = (WIDTH - width) // 2, (HEIGHT - height) // 2
    bars = top, HEIGHT - height - top, left, WIDTH - width - left
    return cv2.copyMakeBorder(pictures.resize(image, width, height), *bars, cv2.BORDER_CONSTANT)


def _images(clip, from_s=0, until_s=math.inf):
    count = 0
    for frame in VideoFile(clip.path):
        if frame.time_s >= until_s:
            return
        while frame.time_s >= from_s + count / RATE:
            count += 1
            yield _fitted(frame.image)


def _lit(images, is_night):
    rng = np.random.default_rng(0)
    return (at_night(image, rng) if is_night else image for image in images)


def whole(clip, path, *, is_night=False):
    return streams.film(_lit(_images(clip), is_night), RATE, path)


def still(clip, seconds, path, *, is_night=False, fresh_s=10):
    """The clip's first picture, with noise that repeats after `fresh_s`."""
    return streams.film(_lit([next(_images(clip))] * fresh_s * RATE, is_night), RATE, path, seconds)


def falls(count):
    """Spread evenly over the clips in which someone is seen to walk, fall and stay down."""
    usable = [
        clip
        for clip in evaluation_clips()
        if clip.expect is clips.Expect.FALL and not clip.recovers and (clip.down_at_s or 0) >= _BEFORE_S
    ]
    return [usable[len(usable) * number // count] for number in range(count)]


def falling_again_and_again(clip, seconds, path):
    """They walk, fall, lie for long enough to alert, and then do it all backwards."""
    images = list(_images(clip, clip.down_at_s - _BEFORE_S, clip.down_at_s + _AFTER_S))
    return streams.film(images + images[-1:] * round(_LIES_S * RATE) + images[::-1], RATE, path, seconds)


def walking_to_and_fro(clip, path):
    """The same walk without its fall, forwards and backwards."""
    images = list(_images(clip, max(clip.down_at_s - _BEFORE_S - _FALL_TAKES_S, 0), clip.down_at_s - _FALL_TAKES_S))
    return streams.film(images + images[::-1], RATE, path)
