"""A grey picture with its labels, and the brushes that paint it. Lengths are in iris radii (about 6 mm)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.runtime.spec import MAPS

Field = NDArray[Any]
"""A float32 value for each pixel."""
Points = NDArray[np.float64]


class Dice:
    """Seeded draws as plain floats, which keep float32 arithmetic in float32."""

    def __init__(self, *seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def log_between(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.rng.random())

    def around(self, spread: float) -> float:
        return spread * self.rng.standard_normal()

    def count(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def sign(self) -> float:
        return 1.0 if self.chance(0.5) else -1.0

    def one_of(self, *ranges: tuple[float, float, float]) -> float:
        """A value from one of several (weight, low, high) ranges."""
        roll = self.between(0, sum(weight for weight, _, _ in ranges))
        for weight, low, high in ranges[:-1]:
            roll -= weight
            if roll < 0:
                return self.between(low, high)
        return self.between(*ranges[-1][1:])

    def noise(self, rows: int, columns: int) -> Field:
        return self.rng.standard_normal((rows, columns), dtype=np.float32)


@dataclass
class Canvas:
    layers: Field
    """Tone, shine (specular light, added after shading), and a plane for each label."""
    matrix: Points
    origin: Points
    """The point (u, v) lies at pixel `matrix @ (u, v) + origin`."""
    dice: Dice

    def __post_init__(self) -> None:
        self.tone, self.shine, *maps = self.layers
        self.maps = dict(zip(MAPS, maps, strict=True))
        self.height, self.width = self.tone.shape
        self.scale = float(np.sqrt(abs(np.linalg.det(self.matrix))))

    @classmethod
    def blank(cls, height: int, width: int, matrix: Points, origin: Points, dice: Dice) -> "Canvas":
        return cls(np.zeros((2 + len(MAPS), height, width), np.float32), matrix, origin, dice)

    @cached_property
    def uv(self) -> tuple[Field, Field]:
        (a, b), (c, d) = np.linalg.inv(self.matrix).tolist()
        x = np.arange(self.width, dtype=np.float32) - float(self.origin[0])
        y = np.arange(self.height, dtype=np.float32)[:, None] - float(self.origin[1])
        return a * x + b * y, c * x + d * y

    def part(self, u: float, v: float, reach: tuple[float, float], mirrored: bool = False) -> "Canvas | None":
        """A view of the box around (u, v), with that as its origin, or None if it is out of the picture."""
        centre = self.matrix @ (u, v) + self.origin
        extent = np.abs(self.matrix) @ reach
        left, top = np.maximum(centre - extent, 0).astype(int)
        right, bottom = np.minimum(centre + extent + 1, (self.width, self.height)).astype(int)
        if right - left < 2 or bottom - top < 2:
            return None
        matrix = self.matrix * (-1 if mirrored else 1, 1)
        return Canvas(self.layers[:, top:bottom, left:right], matrix, centre - (left, top), self.dice)

    def inside(self, depth: Field, softness: float = 0.0) -> Field:
        """Coverage of the region where `depth` is positive, anti-aliased over at least a pixel."""
        return np.clip(depth / max(softness, 1 / self.scale) + 0.5, 0, 1)

    def radius(self, u: float, v: float, half_width: float, half_height: float) -> Field:
        """Distance from (u, v) that is 1 on the ellipse with these semi-axes."""
        return np.sqrt(((self.uv[0] - u) / half_width) ** 2 + ((self.uv[1] - v) / half_height) ** 2)

    def oval(self, u: float, v: float, half_width: float, half_height: float, softness: float = 0.0) -> Field:
        depth = (1 - self.radius(u, v, half_width, half_height)) * min(half_width, half_height)
        return self.inside(depth, softness)

    def glow(self, u: float, v: float, half_width: float, half_height: float) -> Field:
        return bell(self.radius(u, v, half_width, half_height))

    def clouds(self, grain: float) -> Field:
        """Smooth noise of about unit deviation, with features `grain` across."""
        pixels = max(grain * self.scale, 1.0)
        coarse = self.dice.noise(int(self.height / pixels) + 2, int(self.width / pixels) + 2)
        smooth = cv2.resize(coarse, (self.width, self.height), interpolation=cv2.INTER_CUBIC)
        return np.asarray(smooth) * min(1.0, grain * self.scale)

    def strokes(self, curves: Points, width: float, taper: bool = False) -> Field:
        """Coverage of polylines, given as (curves, points, 2). Drawn at twice the size, for hairs under a pixel."""
        sheet = np.zeros((2 * self.height, 2 * self.width), np.uint8)
        sixteenths = (((curves @ self.matrix.T + self.origin) * 2 + 0.5) * 16).astype(np.int32)
        pieces = [(sixteenths, 0.5), (sixteenths[:, :-2], 1.0)] if taper else [(sixteenths, 1.0)]
        for points, share in pieces:
            pixels = 2 * width * share * self.scale
            lines = list(np.ascontiguousarray(points))
            # OpenCV draws a thickness above 1 about a pixel wider than asked.
            cv2.polylines(sheet, lines, False, 255 * min(1.0, pixels), max(1, round(pixels - 1)), cv2.LINE_8, 4)
        return cv2.resize(sheet, (self.width, self.height), interpolation=cv2.INTER_AREA).astype(np.float32) / 255

    def blurred(self, field: Field, sigma: float) -> Field:
        return np.asarray(cv2.GaussianBlur(field, (0, 0), min(max(sigma * self.scale, 0.3), 6.0)))

    def warped(self, fields: Iterable[Field], grain: float, sway: float) -> list[Field]:
        """Each point is moved by about `sway`, together with those within `grain` of it."""
        x, y = (at + sway * self.scale * self.clouds(grain) for at in np.indices(self.tone.shape, np.float32)[::-1])
        return [cv2.remap(field, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT) for field in fields]

    def paint(self, coverage: Field, tone: Field | float) -> None:
        self.tone += coverage * (tone - self.tone)

    def shade(self, amount: Field) -> None:
        self.tone *= 1 - amount

    def spoil_texture(self, opacity: Field) -> None:
        """Take out of the mask whatever is more than half hidden."""
        self.maps["mask"] *= np.clip(2 - 3 * opacity, 0, 1)

    def hide_eye(self, opacity: Field) -> None:
        """Something solid lies in front. The outlines run on behind it."""
        for name in ("mask", "exposed_iris", "opening"):
            self.maps[name] *= 1 - opacity


def bell(distance: Field) -> Field:
    # The clip keeps exp away from denormals, which are very slow.
    return np.exp(-np.minimum(distance * distance, 20))


def arcs(start: Points, direction: Points, bend: Points) -> Points:
    """Parabolas that leave `start` along `direction` and end `bend` away from the straight line's end."""
    t = np.linspace(0, 1, 6)[None, :, None]
    return start[:, None] + direction[:, None] * t + bend[:, None] * t * t


def headings(angles: Points, lengths: Points | float) -> Points:
    return np.stack([np.cos(angles) * lengths, np.sin(angles) * lengths], axis=1)
