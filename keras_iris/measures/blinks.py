"""Blinks, from how open an eye is in each frame."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

SHUT, OPEN = 0.3, 0.6
"""Shares of the eye's usual openness. A blink goes below the first, and lasts as long as it stays below the second."""


def find_blinks(visible_shares: Sequence[float] | NDArray) -> list[range]:
    """The frames of each blink.

    Args:
        visible_shares: how open one eye is in each frame, on any scale: 0 where it is shut, and NaN where that is not
            known. `Sighting.lid_gap` is that. An unknown frame is no part of a blink, unless it lies alone within one.

    Example:
        >>> find_blinks([0.8, 0.8, 0.3, 0, 0.8, float("nan"), 0.8])
        [range(2, 4)]
    """
    shares = np.asarray(visible_shares, float)
    if not (shares > 0).any():
        return []
    shares = shares / np.median(shares[shares > 0])
    low = shares < OPEN
    low[1:-1] |= low[:-2] & low[2:]  # no eye opens for a single frame
    edges = np.flatnonzero(np.diff(low, prepend=False, append=False)).reshape(-1, 2)
    return [range(start, stop) for start, stop in edges.tolist() if (shares[start:stop] < SHUT).any()]
