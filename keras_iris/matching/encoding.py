"""From an eye to its code: the polar strip, a log-Gabor filter along each row, and the signs (Daugman; Masek)."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from keras_iris.errors import InputError
from keras_iris.matching.codes import BANDWIDTH, COLUMNS, ROWS, WAVELENGTH, WEAKEST_SHARE, Code
from keras_iris.measures import PolarIris, unwrap
from keras_iris.runtime import Eye
from keras_iris.runtime.inputs import Picture, as_pixels

NARROWEST_IRIS = 80
"""In pixels. A smaller iris has too few independent bits, so strangers' codes can agree by chance."""
LEAST_USABLE_SHARE = 0.2
LEAST_DETAIL = 0.33
"""Grey levels 2 cells apart must differ by this share of what those 8 apart do. In a smooth blur it is a quarter."""
_FREQUENCIES = np.arange(1, COLUMNS // 2) / COLUMNS
GAINS = np.exp(-(np.log(_FREQUENCIES * WAVELENGTH) ** 2) / (2 * math.log(BANDWIDTH) ** 2))


def encode(image: Picture, eye: Eye) -> Code:
    """The eye's iris code. If the iris is too small, covered or blurred to be told from others, an InputError says so.

    Args:
        image: the picture in which the eye was found, as for `Segmenter.segment`.
        eye: one with a pupil.

    Example:
        >>> code = encode("photos/eye.png", Segmenter().segment("photos/eye.png"))
    """
    strip = coded_strip(image, eye)
    shown = np.count_nonzero(strip.mask, axis=1)[:, None]
    row_means = (strip.strip * strip.mask).sum(axis=1, keepdims=True) / np.maximum(shown, 1)
    spectrum = np.fft.rfft((strip.strip - row_means) * strip.mask)
    # Only the positive frequencies are kept, so the result is complex: two signs for each cell.
    spectrum[:, 1:-1] *= GAINS
    spectrum[:, [0, -1]] = 0
    response = np.fft.ifft(spectrum, COLUMNS)
    parts = np.concatenate([response.real, response.imag]).T
    usable, strength = np.concatenate([strip.mask] * 2).T, np.abs(parts)
    weakest = int(WEAKEST_SHARE * np.count_nonzero(usable))
    usable &= strength > np.partition(strength[usable], weakest)[weakest]
    return Code(np.packbits([parts > 0, usable], axis=2))


def coded_strip(image: Picture, eye: Eye) -> PolarIris:
    """The strip at the code's own size."""
    if eye is None:
        raise InputError("There is no open eye.")
    if (width := 2 * eye.site.a) < NARROWEST_IRIS:
        raise InputError(f"The iris is too small: {width:.0f} pixels wide, where {NARROWEST_IRIS} are needed.")
    fine = unwrap(as_pixels(image), eye, 2 * ROWS, 2 * COLUMNS)
    strip = PolarIris(_quartered(fine.strip) / np.float32(4), _quartered(fine.mask.view(np.uint8)) == 4)
    if (share := strip.mask.mean()) < LEAST_USABLE_SHARE:
        raise InputError(f"The iris is too covered: {share:.0%} of it shows, where {LEAST_USABLE_SHARE:.0%} is needed.")
    if not _detail(strip) >= LEAST_DETAIL:
        raise InputError("The iris is too blurred: it shows no fine texture.")
    return strip


def only_eye(eyes: Sequence[Eye]) -> Eye:
    """Of several eyes, two pictures might show different ones best, so none is chosen."""
    if len(eyes) != 1:
        raise InputError(f"It shows {len(eyes)} eyes; crop it to one." if eyes else "No open eye is found.")
    return eyes[0]


def _detail(polar: PolarIris) -> float:
    grey, mask = polar.strip, polar.mask
    usable = mask[:, :-8] & mask[:, 2:-6] & mask[:, 8:]
    if not usable.any():
        return 0.0
    steps = np.abs(np.array([grey[:, 2:-6][usable], grey[:, 8:][usable]]) - grey[:, :-8][usable])
    near, far = np.sort(steps)[:, steps.shape[1] // 2].tolist()
    return near / far if far else 0.0


def _quartered(fine: NDArray) -> NDArray:
    """The sum of each 2 x 2 block."""
    rows = fine[::2] + fine[1::2]
    return rows[:, ::2] + rows[:, 1::2]
