"""What callers may give as a picture or a video. Only a path needs more than NumPy."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keras_iris.errors import InputError

Picture = ArrayLike | str | Path


def as_pixels(image: Picture) -> NDArray:
    if isinstance(image, str | os.PathLike):
        from keras_iris.data.images import read_image

        image = read_image(image)
    array = np.asarray(image)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype.kind not in "buif" or not array.size or not (array.ndim == 2 or array.shape[2:] in ((3,), (4,))):
        raise InputError(
            "image must be a path, or a non-empty array of numbers that is HxW, HxWx3 or HxWx4, "
            f"but it is {array.dtype} with shape {array.shape}."
        )
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError("image holds NaN or infinite values.")
    return array


def as_frames(frames: str | Path | Iterable[Picture]) -> Iterable[Picture]:
    if isinstance(frames, str | os.PathLike):
        from keras_iris.data.video import Video

        return (frame.quickest() for _, frame in Video(frames).numbered())
    return frames
