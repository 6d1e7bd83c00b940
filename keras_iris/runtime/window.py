"""The square part of a picture that the network looks at, and how it becomes the network's input."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.boundary.sampling import Axis, cell_means, on_grid
from keras_iris.tones import to_grey

REACH = 1.4
"""The close window reaches this many limbus radii from the iris's centre."""
OPENING_REACH = 3.5
"""The same for the window in which the eye's corners are sought."""
LIMBUS_TO_PUPIL = 2.8
"""For placing the close window where only the pupil is known."""
SIDE_RATIO, PLACES_A_SIDE = 1.12, 16
"""Between the sides, and the places, that a snapped window can have."""
WIDE_CELL = 6
"""A cell that is this many pixels wide is the mean of many of them, or noise would alias."""


@dataclass(frozen=True)
class Window:
    """Never stretched. Beyond the picture it repeats the edge."""

    cx: float
    cy: float
    side: float

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> "Window":
        return cls((shape[1] - 1) / 2, (shape[0] - 1) / 2, max(shape[:2]))

    @classmethod
    def around(cls, limbus: Ellipse, reach: float = REACH) -> "Window":
        return cls(limbus.cx, limbus.cy, 2 * reach * limbus.a)

    def frames(self, limbus: Ellipse, smallest: float = 0.75) -> bool:
        """Whether it is near enough to the close window around this iris to measure it well."""
        radius = self.side / (2 * REACH)
        return (
            smallest < limbus.a / radius < 1.2 and math.hypot(limbus.cx - self.cx, limbus.cy - self.cy) < 0.3 * radius
        )

    def moved(self, x: float, y: float) -> "Window":
        return Window(self.cx + x, self.cy + y, self.side)

    def holds(self, x: float, y: float) -> bool:
        return max(abs(x - self.cx), abs(y - self.cy)) < self.side / 2

    def snapped(self, shape: tuple[int, ...]) -> "Window":
        """The nearest of a fixed set, so that float, int8 and a phone, whose guesses differ a little, see the same."""
        side = SIDE_RATIO ** round(math.log(self.side, SIDE_RATIO))
        whole, pitch = Window.whole(shape), side / PLACES_A_SIDE
        right, down = round((self.cx - whole.cx) / pitch), round((self.cy - whole.cy) / pitch)
        return Window(whole.cx + right * pitch, whole.cy + down * pitch, side)

    def grid(self, size: int) -> tuple[float, float, float]:
        """For `size` cells a side: the picture's x and y at the first cell's centre, and the step between cells."""
        step = self.side / size
        return self.cx - (self.side - step) / 2, self.cy - (self.side - step) / 2, step

    def cells_inside(self, shape: tuple[int, ...], size: int) -> tuple[slice, slice]:
        """The rows and columns of cells whose centres lie in the picture."""
        x, y, step = self.grid(size)
        return span_within(y, step, shape[0], size), span_within(x, step, shape[1], size)

    def sample(self, image: NDArray, size: int) -> NDArray[np.float32]:
        """The values at the very centres of `size` x `size` cells, as labels need. It keeps any channels."""
        return on_grid(image, *self._axes(size))

    def pixels(self, image: NDArray, size: int) -> NDArray[np.float32]:
        """As `sample`, but with wide cells averaged, as a photograph needs."""
        if image.ndim == 3 and image.strides[2] < 0:  # OpenCV's `frame[..., ::-1]` is several times slower to read.
            return self.pixels(image[..., ::-1], size)[..., ::-1]
        return (on_grid if self.side / size < WIDE_CELL else cell_means)(image, *self._axes(size))

    def grey(self, image: NDArray, size: int) -> NDArray[np.float32]:
        return to_grey(self.pixels(image, size))

    def _axes(self, size: int) -> tuple[Axis, Axis]:
        x, y, step = self.grid(size)
        return Axis(y, step, size), Axis(x, step, size)


def around_pupil(pupil: Ellipse) -> Ellipse:
    """Roughly where its iris would be."""
    return Ellipse(pupil.cx, pupil.cy, LIMBUS_TO_PUPIL * pupil.a, LIMBUS_TO_PUPIL * pupil.a, 0.0)


def span_within(first: float, step: float, length: int, count: int) -> slice:
    """Which of `count` places, `step` apart from `first` on, lie on a row of `length` pixels."""
    start = min(max(math.ceil((-0.5 - first) / step), 0), count)
    return slice(start, max(min(math.floor((length - 0.5 - first) / step) + 1, count), start))
