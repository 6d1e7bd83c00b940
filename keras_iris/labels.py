"""What is known about the eyes in one picture."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.runtime.spec import MAPS

Coverage = NDArray[np.uint8]
"""How much of each pixel a region covers, from 0 to 255."""


@dataclass(frozen=True)
class Site:
    """The place of an eye, or of a thing that resembles one. None means that a fact is not known."""

    iris: Ellipse
    """A circle where the iris is, or would be."""
    state: Literal["open", "shut", "none"]
    openness: float | None = None
    pupil_seen: bool | None = None


@dataclass(frozen=True)
class Labels:
    """Maps of the picture's size. None means "not labelled"; all zeros means "labelled, and not there".

    Attributes:
        mask: the usable texture of the iris, without the pupil, lids, lid shadow, lashes and reflections.
        pupil: the filled pupil.
        limbus: the filled limbus, complete under the lids.
        exposed_iris: the iris between the lids, without the pupil, with lashes and reflections left in.
        opening: all that lies between the lids.
        sites: every eye in the picture. Only the renderer knows these.
    """

    mask: Coverage | None = None
    pupil: Coverage | None = None
    limbus: Coverage | None = None
    exposed_iris: Coverage | None = None
    opening: Coverage | None = None
    sites: tuple[Site, ...] | None = None

    @property
    def maps(self) -> dict[str, Coverage]:
        """The maps that are labelled, by name."""
        return {name: coverage for name in MAPS if (coverage := getattr(self, name)) is not None}
