"""The result for one eye."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.drawing import draw_overlay
from keras_iris.errors import InputError
from keras_iris.runtime.inputs import Picture, as_pixels
from keras_iris.runtime.look import Look

Region = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Eye:
    """One eye, as `Segmenter` finds it. Its regions are boolean arrays of the picture's size, made on first use.

    Whatever the model cannot tell is None.

    Attributes:
        pupil: the pupil's outline, complete under the lids. None if it cannot be seen.
        limbus: the iris's outer outline, complete under the lids. None only from a model that finds just the pupil.
        site: where to look for it again: the limbus or, without one, a circle 2.8 times as wide as the pupil.
        confidence: from 0 to 1: the chance that this is an open eye, times the IoU that the network expects to reach.
        openness: from 0 to 1: the gap between the lids, in iris diameters.
        pupil_share: from 0 to 1: how much of the pupil's outline lies between the lids.

    Example:
        >>> eye = Segmenter().segment("photos/eye.png")
        >>> texture = read_image("photos/eye.png")[eye.mask]
    """

    pupil: Ellipse | None
    limbus: Ellipse | None
    site: Ellipse = field(repr=False)
    confidence: float
    openness: float | None
    pupil_share: float | None
    _close: Look = field(repr=False)
    _whole: Look | None = field(default=None, repr=False)

    @cached_property
    def mask(self) -> Region | None:
        """The iris's usable texture: no pupil, lids, lid shadow, lashes or reflections."""
        return self.iris if "mask" in self._close.maps else None

    @cached_property
    def iris(self) -> Region:
        """The mask or, if the model has none, the nearest region that it has, which at worst is the pupil."""
        return self._close.region(next(iter(self._close.maps)), self.mask_box)

    @cached_property
    def exposed_iris(self) -> Region | None:
        """The iris between the lids, without the pupil, but with lashes and reflections left in."""
        return self._close.region("exposed_iris", self.mask_box) if "exposed_iris" in self._close.maps else None

    @cached_property
    def opening(self) -> Region | None:
        """The eyeball between the lids: sclera, iris and pupil. None unless `Segmenter(opening=True)` found the eye."""
        if self._whole is None:
            return None
        opening = self._whole.region("opening", self._whole.box)
        return opening | (self.iris if self.exposed_iris is None else self.exposed_iris)

    @property
    def mask_box(self) -> tuple[slice, slice]:
        """The rows and columns outside which the mask and the exposed iris are empty."""
        return self.site.box(self._close.picture_shape, margin=0.12 * self.site.a)

    @property
    def turn(self) -> int:
        """How many quarter turns anticlockwise from upright it lies. Always 0 for a model without scores."""
        return self._close.turn

    @property
    def visible_share(self) -> float | None:
        """How much of the ring between the two ellipses is in `iris`, from 0 to 1."""
        if self.limbus is None:
            return None
        ring = self.limbus.area - (self.pupil.area if self.pupil else 0)
        cells = int(np.count_nonzero(next(iter(self._close.within_picture().maps.values())) > 0))
        return min(cells * self._close.step**2 / ring, 1.0)

    def to_json(self) -> dict[str, Any]:
        """As in `results.jsonl`, to a thousandth of a pixel."""

        def rounded(ellipse: Ellipse) -> dict[str, float]:
            return {name: round(value, 3) for name, value in vars(ellipse).items()}

        return {
            "pupil": self.pupil and rounded(self.pupil),
            "limbus": self.limbus and rounded(self.limbus),
            "confidence": round(self.confidence, 4),
            "openness": self.openness and round(self.openness, 3),
            "visible_share": (share := self.visible_share) and round(share, 4),
        }

    def show(self, image: Picture) -> Any:
        """Itself drawn over its picture, as a Pillow image, which a notebook displays.

        Args:
            image: the picture in which it was found, as for `Segmenter.segment`.
        """
        from PIL import Image

        pixels = as_pixels(image)
        if pixels.shape[:2] != self._close.picture_shape:
            raise InputError(
                f"The eye was found in a picture of shape {self._close.picture_shape}, not {pixels.shape[:2]}."
            )
        return Image.fromarray(draw_overlay(pixels, [self]))


def union(eyes: Iterable[Eye], name: str, shape: tuple[int, ...]) -> Region:
    """All the eyes' regions of this name in one picture. The pupil and the limbus are filled."""
    whole = np.zeros(shape[:2], bool)
    for eye in eyes:
        if (part := getattr(eye, name)) is not None:
            whole |= part.fill(shape) if isinstance(part, Ellipse) else part
    return whole
