"""What is known about the eyes in one picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Coverage = NDArray[np.uint8]
"""How much of each pixel a region covers, from 0 to 255."""


@dataclass(frozen=True)
class Labels:
    """Maps of the picture's size. None means "not labelled"; all zeros means "labelled, and not there"."""

    mask: Coverage | None = None
    """The visible iris, without the pupil."""
    pupil: Coverage | None = None
    """The filled pupil."""
    limbus: Coverage | None = None
    """The filled limbus, complete under the lids."""
