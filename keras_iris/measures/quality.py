"""Quality measures after ISO/IEC 29794-6. They follow its ideas, and are not tested for conformance."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.boundary.sampling import at_points
from keras_iris.measures.polar import grey_at, in_picture, pupil_of, rim, unwrap
from keras_iris.runtime import Eye
from keras_iris.tones import to_grey, tone_range

SIDE_MARGIN, VERTICAL_MARGIN = 0.6, 0.2
"""The room, in iris radii, that earns a full score."""
_QUADRANT = [[0, 1, 1, 2, 2], [1, 2, 4, 5, 5], [1, 4, 5, 3, 0], [2, 5, 3, -12, -24], [2, 5, 0, -24, -40]]
LAPLACIAN_OF_GAUSSIAN = np.pad(np.array(_QUADRANT, np.float32), (0, 4), mode="reflect")
HALF_SHARP_POWER = 1.8e6


@dataclass(frozen=True)
class Quality:
    """All run from 0 to 100 but `iris_radius`, which is in pixels."""

    usable_iris_area: float
    iris_radius: float
    pupil_dilation: float
    concentricity: float
    margin: float
    iris_sclera_contrast: float
    iris_pupil_contrast: float
    sharpness: float


def assess(image: NDArray, eye: Eye) -> Quality:
    """How fit an iris is for recognition.

    Args:
        image: the pixels in which the eye was found. If deeper than 8 bits, they are scaled so that their white is 255.
        eye: one with a pupil.

    Example:
        >>> image = read_image("photos/eye.png")
        >>> assess(image, Segmenter().segment(image)).sharpness
    """
    pupil, limbus = pupil_of(image, eye), eye.site
    gain = 255 / max(tone_range(image)[1], 1e-9)
    pupil_level, inner_iris, outer_iris, sclera = (gain * level for level in _grey_levels(image, eye, pupil))
    weber = abs(inner_iris - pupil_level) / (20 + pupil_level)
    distinct = min(outer_iris, sclera) > pupil_level
    return Quality(
        usable_iris_area=_usable_area(eye, pupil),
        iris_radius=limbus.radius,
        pupil_dilation=100 * pupil.radius / limbus.radius,
        concentricity=100 * max(1 - math.hypot(pupil.cx - limbus.cx, pupil.cy - limbus.cy) / limbus.radius, 0),
        margin=_margin(limbus, image.shape, eye.turn),
        iris_sclera_contrast=100 * abs(sclera - outer_iris) / (sclera + outer_iris - 2 * pupil_level)
        if distinct
        else 0.0,
        iris_pupil_contrast=100 * weber / (0.75 + weber) if weber > 0 else 0.0,
        sharpness=_sharpness(to_grey(image[limbus.box(image.shape)]) * gain),
    )


def _usable_area(eye: Eye, pupil: Ellipse) -> float:
    ring = eye.site.fill(eye.iris.shape) & ~pupil.fill(eye.iris.shape)
    return min(100 * int(np.count_nonzero(eye.iris & ring)) / (eye.site.area - pupil.area), 100.0)


def _margin(limbus: Ellipse, shape: tuple[int, ...], turn: int) -> float:
    half_width, half_height = limbus.extent
    beside = min(limbus.cx + 0.5, shape[1] - 0.5 - limbus.cx) - half_width
    above_or_below = min(limbus.cy + 0.5, shape[0] - 0.5 - limbus.cy) - half_height
    if turn % 2:
        beside, above_or_below = above_or_below, beside
    return 100 * max(min(beside / SIDE_MARGIN / limbus.radius, above_or_below / VERTICAL_MARGIN / limbus.radius, 1), 0)


def _grey_levels(image: NDArray, eye: Eye, pupil: Ellipse) -> tuple[float, ...]:
    """Medians of the pupil, the inner and outer halves of the visible iris, and the sclera; NaN where none shows."""
    turn, steps = np.arange(180) * (math.tau / 180), np.linspace(0, 1, 8)[:, None]
    polar = unwrap(image, eye, rows=20, columns=len(turn))
    inner, outer = (polar.strip[rows][polar.mask[rows]] for rows in (slice(2, 10), slice(10, 17)))
    within, beyond = rim(pupil, turn, 0.8 * np.sqrt(steps)), rim(eye.site, turn, 1.1 + 0.1 * steps)
    # Beyond the limbus lies sclera, not lid, in the directions where the iris shows right up to it.
    uncovered = in_picture(image, *beyond) & (at_points(eye.iris, *rim(eye.site, turn, 0.93)) > 0.5)
    samples = (grey_at(image, *within)[in_picture(image, *within)], inner, outer, grey_at(image, *beyond)[uncovered])
    return tuple(float(np.median(values)) if values.size else math.nan for values in samples)


def _sharpness(grey: NDArray[np.float32]) -> float:
    if min(grey.shape) < len(LAPLACIAN_OF_GAUSSIAN):
        return 0.0
    patches = sliding_window_view(grey, LAPLACIAN_OF_GAUSSIAN.shape)[::4, ::4]
    power = float(np.mean(np.einsum("ijkl,kl->ij", patches, LAPLACIAN_OF_GAUSSIAN) ** 2))
    return 100 * power**2 / (power**2 + HALF_SHARP_POWER**2)
