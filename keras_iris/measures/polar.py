"""Daugman's rubber sheet: the ring between the two ellipses, as a strip."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.boundary.sampling import at_points
from keras_iris.errors import InputError
from keras_iris.runtime import Eye
from keras_iris.tones import to_grey


@dataclass(frozen=True, eq=False)
class PolarIris:
    """Rows run from the pupil to the limbus. Columns run once around, from +x towards +y."""

    strip: NDArray[np.float32]
    """Grey levels, on the picture's own scale."""
    mask: NDArray[np.bool_]


def unwrap(image: NDArray, eye: Eye, rows: int = 64, columns: int = 512) -> PolarIris:
    """The iris as a strip, with its mask.

    Args:
        image: the pixels in which the eye was found.
        eye: one with a pupil.
        rows, columns: the strip's size, from the pupil to the limbus and once around.

    Example:
        >>> polar = unwrap(image, Segmenter().segment(image))
        >>> polar.strip[polar.mask].mean()
    """
    pupil = pupil_of(image, eye)
    turn = np.arange(columns) * (math.tau / columns)
    inner, outer = (np.array(rim(outline, turn), np.float32)[:, None] for outline in (pupil, eye.site))
    x, y = inner + (np.arange(rows, dtype=np.float32)[:, None] + 0.5) / rows * (outer - inner)
    nearest = (y + 0.5).astype(np.intp) * image.shape[1] + (x + 0.5).astype(np.intp)
    return PolarIris(grey_at(image, x, y), in_picture(image, x, y) & eye.iris.take(nearest, mode="clip"))


def pupil_of(image: NDArray, eye: Eye) -> Ellipse:
    if image.shape[:2] != eye.iris.shape:
        raise InputError(f"The eye was found in a picture of shape {eye.iris.shape}, not {image.shape[:2]}.")
    if eye.pupil is None:
        raise InputError("This needs the pupil, and this eye's cannot be seen.")
    if eye.limbus is None:
        raise InputError("This needs the iris, and the model finds only the pupil.")
    return eye.pupil


def rim(ellipse: Ellipse, turn: NDArray, scale: NDArray | float = 1.0) -> tuple[NDArray, NDArray]:
    """x and y of the outline, enlarged by `scale`, in each direction from the centre."""
    dx, dy = np.cos(turn), np.sin(turn)
    reach = scale / ellipse.distance(ellipse.cx + dx, ellipse.cy + dy)
    return ellipse.cx + reach * dx, ellipse.cy + reach * dy


def grey_at(image: NDArray, x: NDArray, y: NDArray) -> NDArray[np.float32]:
    return to_grey(at_points(image, x, y))


def in_picture(image: NDArray, x: NDArray, y: NDArray) -> NDArray[np.bool_]:
    return (x > -0.5) & (x < image.shape[1] - 0.5) & (y > -0.5) & (y < image.shape[0] - 0.5)
