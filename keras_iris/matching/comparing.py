"""Hamming distances between codes, at the best of several head tilts, as matrix products."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keras_iris.matching.codes import COLUMNS, ROWS, Code, require_comparable

THRESHOLD = 0.28
"""At or under this distance, two codes are of the same eye."""
SHIFTS = np.arange(-10, 11)
"""In columns: 14 degrees either way."""
USUAL_BITS, FEWEST_BITS = 2000, 300
PROBES_A_BLOCK, OTHERS_A_BLOCK = 48, 128
_SHIFTED = (np.arange(0, COLUMNS, 2) - SHIFTS[:, None]) % COLUMNS
"""Neighbouring columns say nearly the same, so every second one is compared."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two codes, side by side.

    Attributes:
        distance: as `distances` gives it.
        degrees: how far the second iris is turned from the first, clockwise in the picture. NaN if the distance is.
        disagreement: for each cell of the second strip, the share of its two bits that differ; NaN where none counts.
    """

    distance: float
    degrees: float
    disagreement: NDArray[np.float32]

    @property
    def verdict(self) -> str:
        """One of "same eye", "different eyes" and "cannot tell"."""
        return (
            "cannot tell" if np.isnan(self.distance) else "same eye" if self.distance <= THRESHOLD else "different eyes"
        )

    @property
    def detail(self) -> str:
        """The grounds of the verdict, in words."""
        if self.verdict == "cannot tell":
            return "They have too little uncovered texture in common."
        tilt = f" The second is turned by {self.degrees:.1f} degrees." if self.verdict == "same eye" else ""
        return f"The distance is {self.distance:.3f}, and the threshold {THRESHOLD}.{tilt}"


def distances(codes: Iterable[Code], others: Iterable[Code]) -> NDArray[np.float32]:
    """An array of len(codes) x len(others): 0 for identical irises, about 0.45 for strangers.

    It is NaN where the two have too little unmasked texture in common.

    Args:
        codes, others: from `encode` or `load_codes`. It is quickest with the shorter list first.

    Example:
        >>> distances([code], [code, another]) <= THRESHOLD
    """
    codes, others = list(codes), list(others)
    require_comparable([*codes, *others])
    result = np.empty((len(codes), len(others)), np.float32)
    for row in range(0, len(codes), PROBES_A_BLOCK):
        probes = _signs(_packed(codes[row : row + PROBES_A_BLOCK])[:, :, _SHIFTED])
        for column in range(0, len(others), OTHERS_A_BLOCK):
            block = _by_shift(probes, _signs(_packed(others[column : column + OTHERS_A_BLOCK])[:, :, ::2]))
            result[row : row + PROBES_A_BLOCK, column : column + OTHERS_A_BLOCK] = np.fmin.reduce(block, axis=1)
    return np.maximum(result, 0)


def compare(code: Code, other: Code) -> Comparison:
    """The distance between two codes, with the tilt between them and where they differ.

    Args:
        code, other: from `encode` or `load_codes`.

    Example:
        >>> codes = [encode(path, Segmenter().segment(path)) for path in ("photos/eye.png", "photos/second.png")]
        >>> compare(*codes).verdict
    """
    require_comparable([code, other])
    first, second = _packed([code]), _packed([other])
    by_shift = _by_shift(_signs(first[:, :, _SHIFTED]), _signs(second[:, :, ::2])).ravel()
    if np.isnan(by_shift).all():
        return Comparison(np.nan, np.nan, np.full((ROWS, COLUMNS), np.nan, np.float32))
    best = int(np.nanargmin(by_shift))
    products = (_signs(np.roll(first, SHIFTS[best], axis=2))[0] * _signs(second)[0]).reshape(COLUMNS, 2, ROWS).T
    compared = np.abs(products).sum(axis=1)
    disagreement = (products < 0).sum(axis=1) / np.where(compared, compared, np.nan)
    degrees = (SHIFTS[best] + _between(by_shift, best)) * 360 / COLUMNS
    return Comparison(max(float(by_shift[best]), 0.0), float(degrees), disagreement.astype(np.float32))


def _packed(codes: Sequence[Code]) -> NDArray[np.uint8]:
    """(signs or usable, code, column, byte)."""
    return np.stack([code.packed for code in codes], axis=1)


def _signs(packed: NDArray[np.uint8]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Rows of +1, -1 and 0 for unusable; and rows of 1 for usable."""
    signs, usable = np.unpackbits(packed.ravel()).view(np.int8).reshape(2, -1, packed.shape[-2] * 2 * ROWS)
    return ((signs + signs - 1) * usable).astype(np.float32), usable.astype(np.float32)


def _by_shift(probes: tuple[NDArray, NDArray], others: tuple[NDArray, NDArray]) -> NDArray[np.float32]:
    """(probe, shift, other). Few bits agree by chance more easily, so their gap from 0.5 counts for less (Daugman)."""
    balance, count = (probe @ other.T for probe, other in zip(probes, others, strict=True))
    count[count < FEWEST_BITS] = np.nan
    return (0.5 - balance / (2 * np.sqrt(count * USUAL_BITS))).reshape(-1, len(SHIFTS), len(others[0]))


def _between(values: NDArray, best: int) -> float:
    """How far from `best` the least of a V through it and its neighbours lies."""
    before, at, after = values[best - 1 : best + 2] if 0 < best < len(values) - 1 else (0, 0, 0)
    rise = max(before, after) - at
    return float((before - after) / (2 * rise)) if rise > 0 and np.isfinite(before + after) else 0.0
