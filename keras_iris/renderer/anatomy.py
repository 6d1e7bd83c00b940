"""The ranges of one person's eye: its tones, where it looks, and how its lids lie. +u is towards the nose."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from keras_iris.renderer.canvas import Dice

EYEBALL_TO_IRIS = 1.75
EYE_SPACING = 10.6
CORNEA_WIDENING = 1.12
"""Through the cornea, the pupil seems turned by this much less than the limbus is."""
FROM_BELOW_SHARE, FROM_ASIDE_SHARE, HOODED_SHARE, SQUINT_SHARE = 0.17, 0.1, 0.22, 0.13
DOWNCAST_SHARE, GLOWING_SHARE = 0.07, 0.13


@dataclass(frozen=True)
class Tones:
    infrared: bool
    skin: float
    sclera: float
    iris: float
    pupil: float
    hair: float

    @property
    def glows(self) -> bool:
        """The retina sends the lamp's light back through the pupil."""
        return self.pupil > self.iris


@dataclass(frozen=True)
class Gaze:
    u: float
    v: float
    """The iris centre, from the middle of the eye opening."""
    heading: float
    foreshortening: float
    """The iris is squeezed by this factor along `heading`."""
    roundness: float
    """The limbus's height over its width when it faces the camera."""
    pupil_radius: float
    pupil_offset: tuple[float, float]
    pupil_stretch: float = 1.0
    """Along `heading`, in the plane of the iris."""


@dataclass(frozen=True)
class Lid:
    half_width: float
    corner: float
    slope: float
    apex: float
    skew: float
    fullness: float
    ripple: tuple[float, float] = (0.0, 0.0)
    """The height and phase of a slow wave along it."""

    def at(self, u: NDArray, clearance: float = 0.0) -> NDArray:
        """The v of the lid's margin, or of a parallel line that runs `clearance` wider."""
        t = np.clip(u / (self.half_width + clearance), -1, 1)
        skewed = t - self.skew * (1 - t * t)
        arch = np.maximum(1 - skewed * skewed, 1e-6) ** self.fullness
        wave = self.ripple[0] * np.sin(6 * t + self.ripple[1])
        return self.corner + self.slope * t + (self.apex - self.corner + wave) * arch


@dataclass(frozen=True)
class Anatomy:
    tones: Tones
    gaze: Gaze
    upper: Lid
    lower: Lid
    closed: bool
    from_below: bool = False
    hooded: bool = False
    """A fold of skin hides the upper margin, and the lashes come out from under it."""
    texture_seed: tuple[int, ...] | None = None
    """Pictures with the same one show the same iris."""

    @property
    def openness(self) -> float:
        """The widest gap between the lids, in iris diameters, up to 1."""
        u = np.linspace(-1, 1, 21) * self.upper.half_width
        return float(np.clip(np.max(self.lower.at(u) - self.upper.at(u)) / 2, 0, 1))


def draw_tones(dice: Dice, infrared: bool) -> Tones:
    tones = _plain_tones(dice, infrared)
    if tones.iris < 0.7 * tones.sclera and dice.chance(GLOWING_SHARE):
        # With the lamp near the lens, the pupil glows faintly.
        return replace(tones, pupil=tones.iris + tones.sclera * dice.log_between(0.025, 0.2))
    return tones


def _plain_tones(dice: Dice, infrared: bool) -> Tones:
    if infrared:
        skin = dice.between(0.4, 0.9)
        sclera = min(1.0, skin * dice.one_of((4, 0.68, 1.15), (1, 1.1, 1.6)))
        iris = sclera * dice.one_of((5, 0.45, 0.8), (3, 0.76, 0.96), (1.2, 0.25, 0.48), (0.3, 0.95, 1.08))
        pupil = iris * dice.one_of((6, 0.03, 0.45), (3.3, 0.4, 0.82), (1.0, 1.2, 3.0))  # the last: a bright pupil
        return Tones(True, skin, sclera, iris, pupil, skin * dice.one_of((3, 0.05, 0.4), (2, 0.35, 0.8)))
    skin = dice.one_of((3, 0.45, 0.85), (1, 0.18, 0.45))
    sclera = min(1.0, max(skin * dice.between(0.7, 1.35), dice.between(0.35, 0.65)))
    if dice.chance(0.22):
        sclera = skin * dice.between(0.45, 0.95)  # deep in the socket's shadow, it can pass for an iris
    iris = sclera * dice.one_of((6, 0.04, 0.25), (4, 0.22, 0.65))
    pupil = min(iris * dice.between(0.25, 0.95), dice.between(0.02, 0.16))
    if iris < 0.25 * sclera and dice.chance(0.5):
        # Lost in a dark iris, or lit from behind the lens.
        pupil = iris * dice.one_of((2, 0.8, 1.05), (1.5, 0.97, 1.03), (2, 1.1, 2.2))
    return Tones(False, skin, sclera, iris, pupil, skin * dice.one_of((4, 0.03, 0.35), (1, 0.3, 0.75)))


def draw_gaze(dice: Dice, tones: Tones, from_aside: bool, from_below: bool) -> Gaze:
    degrees = dice.between(42, 73) if from_aside else dice.one_of((5, 0, 15), (3.5, 12, 35), (1.8, 30, 55))
    angle, heading = math.radians(degrees), math.atan2(dice.around(0.5 if from_aside else 0.65), dice.around(1))
    # Part of the angle is the camera's, which turns the lids with the eyeball.
    travel = EYEBALL_TO_IRIS * dice.between(0.55, 1.1)
    if from_below and not from_aside and dice.chance(0.5):
        # Nearly all of it is, so the iris is flattened and yet stays between the lids.
        angle, heading = math.radians(dice.between(25, 58)), dice.around(0.45) - math.pi / 2
        travel *= dice.between(0.1, 0.7)
    du, dv = math.sin(angle) * math.cos(heading), math.sin(angle) * math.sin(heading)
    pupil_radius = _pupil_radius(dice, tones)
    room, depth = 1 - pupil_radius, dice.between(-0.18, 0.3 if from_aside else 0.18)
    offset = (room * (dice.around(0.05) + depth * du), room * (dice.around(0.05) + depth * dv))
    stretch = min(math.cos(angle / CORNEA_WIDENING) / math.cos(angle), 1 + 0.4 * room / pupil_radius)
    roundness = dice.between(0.93, 1.02)
    return Gaze(travel * du, travel * dv, heading, math.cos(angle), roundness, pupil_radius, offset, stretch)


def _pupil_radius(dice: Dice, tones: Tones) -> float:
    """The widest are seen only in the dark, by infrared. A wide one lets out more of the retina's glow."""
    wide = 7 if tones.glows else 1.9
    return dice.one_of((6, 0.25, 0.5), (1.1, 0.15, 0.26), (wide, 0.45, 0.72), (0.7 * tones.infrared, 0.62, 0.8))


def draw_lids(dice: Dice, gaze: Gaze, closed: bool, from_below: bool, from_aside: bool) -> tuple[Lid, Lid]:
    half_width = max(dice.between(1.6, 2.7), abs(gaze.u) + dice.between(0.45, 1.1))
    corner = 0.15 + 0.3 * gaze.v + dice.around(0.3)
    skew, bluntness = float(np.clip(0.35 * gaze.u / half_width + dice.around(0.1), -0.4, 0.4)), 1.0
    if from_aside and abs(gaze.u) > 0.8:
        # The far corner is behind the eyeball, so the opening ends bluntly, just past the iris.
        half_width = abs(gaze.u) + gaze.foreshortening * dice.between(0.7, 1.8)
        corner, skew, bluntness = gaze.v + dice.around(0.3), math.copysign(0.45, gaze.u), dice.between(0.45, 0.9)
    if from_below:
        corner = gaze.v + dice.between(0.3, 1.2)  # both lids arch upwards, and the lower one hides more
    if closed:
        bottom = corner + (dice.between(-0.9, 0) if from_below else dice.between(-0.3, 0.7))
        top = bottom - dice.one_of((3, 0, 0.001), (2, 0, 0.18))
    else:
        top, bottom = (gaze.v + margin for margin in _open_margins(dice, gaze, from_below))
    slope, ripple = 0.1 + dice.around(0.17), (dice.around(0.025), dice.between(0, math.tau))
    upper = Lid(half_width, corner, slope, top, skew, dice.between(0.65, 1.15) * bluntness, ripple)
    if closed:
        return upper, replace(upper, apex=bottom)
    skew, fullness = 0.6 * skew + dice.around(0.1), dice.between(0.75, 1.25) * bluntness
    return upper, Lid(half_width, corner, slope, bottom, skew, fullness, (dice.around(0.02), dice.between(0, math.tau)))


def _open_margins(dice: Dice, gaze: Gaze, from_below: bool) -> tuple[float, float]:
    """How far below the iris's centre the upper and the lower lid cross it."""
    if dice.chance(DOWNCAST_SHARE) and not from_below:
        # The eye looks down, and the lower lid hides the pupil's edge or more.
        bottom = dice.between(0.05, 0.5)
        return bottom - dice.between(0.6, 1.3), bottom
    if dice.chance(SQUINT_SHARE):
        gap = dice.between(0.35, 0.95)
        middle = dice.between(-0.45, 0.05) if from_below else dice.between(-0.1, 0.45)
        return middle - gap / 2, middle + gap / 2
    top = -dice.one_of((6, 0.5, 1.05), (2, 0.1, 0.55), (1.4, 1.0, 1.35), (0.3, -0.2, 0.15))
    bottom = dice.between(0.1, 0.9) if from_below else dice.one_of((6, 0.7, 1.15), (1.3, 0.35, 0.75), (1.3, 1.1, 1.5))
    if gaze.v < -0.1 and not from_below and dice.chance(0.4):
        bottom = dice.between(1.1, 1.8)  # the lower lid does not follow an upward look
    return top, max(bottom, top + 0.5)


def draw_anatomy(dice: Dice, infrared: bool, closed: bool) -> Anatomy:
    from_below, from_aside = dice.chance(FROM_BELOW_SHARE), dice.chance(FROM_ASIDE_SHARE)
    tones = draw_tones(dice, infrared)
    gaze = draw_gaze(dice, tones, from_aside, from_below)
    lids = draw_lids(dice, gaze, closed, from_below, from_aside)
    return Anatomy(tones, gaze, *lids, closed, from_below, dice.chance(HOODED_SHARE) and not closed)


def draw_headset_anatomy(dice: Dice, closed: bool) -> Anatomy:
    """From close below. The eye turns far while the lids stay, so an open eye may show hardly any iris."""
    tones = draw_tones(dice, infrared=True)
    gaze = draw_gaze(dice, tones, from_aside=dice.chance(0.6), from_below=False)
    gaze = replace(gaze, v=gaze.v - dice.one_of((3, 0, 0.3), (1, 0.5, 1.4)))
    upper, lower = draw_lids(dice, replace(gaze, u=0.0, v=0.0), closed, from_below=True, from_aside=False)
    half_width = dice.between(1.5, 2.3)
    upper, lower = replace(upper, half_width=half_width), replace(lower, half_width=half_width)
    if not closed:
        upper, lower = replace(upper, apex=-dice.between(0.5, 1.3)), replace(lower, apex=dice.between(0.1, 0.8))
    return Anatomy(tones, gaze, upper, lower, closed, from_below=True)
