"""The shape of both boundaries."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


def axes_from_spread(xx: Any, xy: Any, yy: Any, xp: Any = math) -> tuple[Any, Any, Any]:
    """a, b and the angle, from the covariances of an ellipse's inside. `xp` gives `sqrt` and `atan2`."""
    mean, gap = (xx + yy) / 2, xp.sqrt((xx - yy) * (xx - yy) / 4 + xy * xy)
    return 2 * xp.sqrt(abs(mean + gap)), 2 * xp.sqrt(abs(mean - gap)), xp.atan2(2 * xy, xx - yy) * (90 / math.pi) % 180


@dataclass(frozen=True)
class Ellipse:
    """An outline in a picture, whose pixel centres are at whole coordinates.

    Attributes:
        cx, cy: its centre.
        a, b: its semi-axes, with `a >= b`.
        angle: that of `a`, in degrees from +x towards +y, as OpenCV draws it.

    Example:
        >>> pupil = Ellipse(cx=50, cy=40, a=16, b=9, angle=0)
        >>> pupil.radius, pupil.fill((80, 100)).shape
        (12.0, (80, 100))
    """

    cx: float
    cy: float
    a: float
    b: float
    angle: float

    @classmethod
    def from_spread(cls, cx: float, cy: float, xx: float, xy: float, yy: float) -> "Ellipse":
        """The ellipse whose inside has this centre and these covariances."""
        return cls(cx, cy, *axes_from_spread(xx, xy, yy))

    @property
    def axes(self) -> NDArray[np.float64]:
        """The matrix that takes the unit circle to it: its columns are the two semi-axes."""
        cos, sin = self._direction()
        return np.array([[self.a * cos, -self.b * sin], [self.a * sin, self.b * cos]])

    @property
    def radius(self) -> float:
        """The radius of the circle with the same area."""
        return math.sqrt(self.a * self.b)

    @property
    def area(self) -> float:
        """In square pixels."""
        return math.pi * self.a * self.b

    @property
    def extent(self) -> tuple[float, float]:
        """Half the width and half the height of its upright bounding box."""
        cos, sin = self._direction()
        return math.hypot(self.a * cos, self.b * sin), math.hypot(self.a * sin, self.b * cos)

    def placed(self, scale: float, x: float, y: float) -> "Ellipse":
        """Enlarged by `scale` about the origin, then moved by (x, y)."""
        return Ellipse(self.cx * scale + x, self.cy * scale + y, self.a * scale, self.b * scale, self.angle)

    def transposed(self) -> "Ellipse":
        """With x and y swapped."""
        return Ellipse(self.cy, self.cx, self.a, self.b, (90 - self.angle) % 180)

    def distance(self, x: NDArray | float, y: NDArray | float) -> NDArray[np.float64]:
        """How far the points (x, y) lie from the centre, in units that make it 1 on the outline."""
        cos, sin = self._direction()
        dx, dy = x - self.cx, y - self.cy
        along, across = dx * (cos / self.a) + dy * (sin / self.a), dy * (cos / self.b) - dx * (sin / self.b)
        return np.sqrt(along * along + across * across)

    def gap(self, other: "Ellipse") -> float:
        """The furthest that either outline lies from the other, along rays from its centre, which never understates."""

        def stray(outline: Ellipse, target: Ellipse) -> float:
            x, y = outline.outline(180).T
            reach = np.hypot(x - target.cx, y - target.cy)
            return float(np.max(reach * np.abs(1 - 1 / np.maximum(target.distance(x, y), 1e-9))))

        return max(stray(self, other), stray(other, self))

    def outline(self, count: int = 90) -> NDArray[np.float64]:
        """`count` points (x, y) around it."""
        turn = np.linspace(0, math.tau, count, endpoint=False)
        return self.axes.dot(np.array([np.cos(turn), np.sin(turn)])).T + np.array([self.cx, self.cy])

    def fill(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """The pixels of a picture of this shape whose centres lie inside."""
        filled = np.zeros(shape[:2], bool)
        rows, columns = self.box(shape)
        x, y = np.arange(columns.start, columns.stop), np.arange(rows.start, rows.stop)
        filled[rows, columns] = self.distance(x, y[:, None]) <= 1
        return filled

    def box(self, shape: tuple[int, ...], margin: float = 0.0) -> tuple[slice, slice]:
        """The rows and columns that it touches in a picture of this shape, with `margin` more pixels on each side."""

        def span(centre: float, reach: float, length: int) -> slice:
            start = min(max(math.ceil(centre - reach - margin), 0), length)
            return slice(start, max(min(math.floor(centre + reach + margin) + 1, length), start))

        half_width, half_height = self.extent
        return span(self.cy, half_height, shape[0]), span(self.cx, half_width, shape[1])

    def _direction(self) -> tuple[float, float]:
        return math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
