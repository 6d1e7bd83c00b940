"""The lids: their skin, folds and margins, and the opening through which the eyeball shows."""

from dataclasses import dataclass

import numpy as np

from keras_iris.renderer.anatomy import Anatomy
from keras_iris.renderer.canvas import Canvas, Field, bell

LID_CLEARANCE = 0.04
"""The mask stops this far short of both lids."""
SHADOW_REACH, DARKEST_USABLE = 0.25, 0.6
"""This near the upper lid, the mask leaves out what keeps less than this share of its light."""


@dataclass(frozen=True)
class Opening:
    below_upper: Field
    above_lower: Field
    """Distances from each margin, positive towards the eyeball."""
    span: Field
    """1 between the corners, fading beyond them."""
    coverage: Field
    rim: float
    """The width of the lower lid's bare edge, between the eyeball and the lashes."""
    caruncle: Field
    """The coverage of the flesh in the inner corner, which is no part of the eyeball."""


def find_opening(canvas: Canvas, eye: Anatomy) -> Opening:
    dice, (u, v) = canvas.dice, canvas.uv
    below_upper, above_lower = v - eye.upper.at(u), eye.lower.at(u) - v
    between_corners = eye.upper.half_width - np.abs(u)
    softness = dice.log_between(0.02, 0.2)
    coverage = np.maximum(canvas.inside(below_upper, softness) + canvas.inside(above_lower, softness) - 1, 0)
    span, rim = canvas.inside(between_corners + 0.1, 0.6), dice.one_of((3, 0.08, 0.24), (2, 0.2, 0.4))
    eyeball_ends = eye.upper.half_width * dice.between(0.68, 0.9) - dice.between(0, 0.5) * (v - eye.upper.corner) ** 2
    return Opening(below_upper, above_lower, span, coverage, rim, canvas.inside(u - eyeball_ends, 0.15))


def paint_lids(canvas: Canvas, eye: Anatomy, opening: Opening) -> None:
    dice, (u, v) = canvas.dice, canvas.uv
    fade = bell((u / (eye.upper.half_width + 0.4)) ** 2)
    # The lid's edge turns away from the light, so it darkens towards the margin.
    canvas.shade(opening.span * bell(opening.below_upper / dice.between(0.1, 0.4)) * dice.between(0, 0.35))
    if eye.from_below:
        # The cheek and the roll of the lower lid face the lamp.
        canvas.shade(fade * bell((opening.above_lower + 1) / dice.between(0.5, 1.2)) * -dice.between(0, 0.45))
    elif dice.chance(0.25):
        # Under a furrow, the lit cheek has the shape and the tone of a second sclera.
        under_furrow = -opening.above_lower - dice.between(0.3, 1.2)
        lit = canvas.inside(under_furrow, dice.between(0.1, 0.6)) * bell(under_furrow / dice.between(1, 3))
        canvas.shade(fade * lit * -dice.between(0.1, 0.5))
    eye_shadow = dice.one_of((5, -0.1, 0.2), (1, 0.2, 0.6))
    canvas.shade(eye_shadow * fade * bell((opening.below_upper + 0.3) / dice.between(0.4, 0.9)))
    for _ in range(dice.count(0, 1 if eye.hooded else 2)):
        height = dice.between(0.2, 1.1) + (0.6 if eye.closed else 0)
        above_crease = eye.upper.at(u, 0.6) - height * (1 - dice.between(0.02, 0.12) * u * u) - v
        line = bell(above_crease / dice.log_between(0.04, 0.2)) * dice.between(0.08, 0.55)
        canvas.shade(fade * (line + dice.around(0.1) * bell((above_crease + 0.2) / 0.25)))
    for _ in range(dice.count(0, 2)):
        below_bag = v - eye.lower.at(u, 0.7) - dice.between(0.4, 1.3) * (1 - 0.06 * u * u)
        canvas.shade(fade * bell(below_bag / dice.log_between(0.05, 0.35)) * dice.between(-0.12, 0.28))

    rim = opening.rim
    if dice.chance(0.4) and not eye.closed:
        # Wet and smooth, it can pass for more sclera.
        edge = canvas.inside(np.minimum(opening.above_lower + rim, 0.05 - opening.above_lower), 0.08) * opening.span
        canvas.paint(edge * dice.between(0.4, 0.9), eye.tones.sclera * dice.between(0.7, 1.1))
    canvas.shade(opening.span * bell((opening.above_lower + rim / 2) / (rim * 0.6)) * dice.between(-0.3, 0.15))
    lower_liner = dice.one_of((4, 0, 0.25), (1.3, 0.2, 0.75))
    canvas.shade(opening.span * bell((opening.above_lower + rim * 1.2) / dice.between(0.06, 0.18)) * lower_liner)


def shade_eyeball(canvas: Canvas, opening: Opening, tone: Field) -> Field:
    """The lids' shadows on the eyeball."""
    dice = canvas.dice
    upper = bell(opening.below_upper / dice.log_between(0.12, 0.8)) * dice.one_of((3, 0.05, 0.4), (2, 0.3, 0.75))
    lower = bell(opening.above_lower / dice.between(0.04, 0.2)) * dice.between(0, 0.35)
    return tone * (1 - upper) * (1 - lower)


def paint_wet_strip(canvas: Canvas, eye: Anatomy, opening: Opening) -> float:
    """The tears that stand on the lower lid, and their height. The exposed iris stops above them."""
    dice = canvas.dice
    if not dice.chance(0.4):
        return 0.0
    height = dice.between(0.03, 0.11)
    strip = canvas.inside(height - opening.above_lower, 0.03) * opening.coverage
    canvas.paint(strip * dice.between(0.3, 0.8), eye.tones.skin * dice.between(0.45, 1.15))
    return height


def usable(canvas: Canvas, opening: Opening, unshaded: Field) -> Field:
    """Where the lids leave the texture fit to use, given the eyeball's tone before they shaded it."""
    clear = canvas.inside(np.minimum(opening.below_upper, opening.above_lower) - LID_CLEARANCE)
    dark = np.clip((DARKEST_USABLE - canvas.tone / np.maximum(unshaded, 1e-3)) * 15 + 0.5, 0, 1)
    return clear * (1 - dark * canvas.inside(SHADOW_REACH - opening.below_upper))


def paint_lash_line(canvas: Canvas, eye: Anatomy, opening: Opening) -> None:
    """The dark band of lash roots along the upper margin."""
    dice = canvas.dice
    if eye.hooded:
        under_fold = bell(opening.below_upper / dice.log_between(0.05, 0.25)) * opening.coverage * dice.between(0, 0.9)
        canvas.paint(under_fold, eye.tones.hair)
        return
    thickness = dice.log_between(0.04, 0.24)
    band = bell((opening.below_upper + thickness * 0.45) / thickness) * opening.span
    strength = dice.one_of((3, 0, 0.4), (2, 0.35, 0.9)) if eye.tones.infrared else dice.between(0.4, 1)
    if eye.closed and dice.chance(0.3):
        strength *= dice.between(0, 0.3)  # the lid has rolled over its lashes' roots
    canvas.paint(band * strength * (1 - 0.5 * opening.coverage), eye.tones.hair)
    if dice.chance(0.16):
        _paint_liner(canvas, eye, opening)


def _paint_liner(canvas: Canvas, eye: Anatomy, opening: Opening) -> None:
    """Thickest at the outer corner, and running on past it."""
    dice, across = canvas.dice, canvas.uv[0] / eye.upper.half_width
    thickness = dice.between(0.15, 0.55) * (1 - dice.between(0, 0.6) * across)
    depth = np.minimum(thickness + opening.below_upper, 0.03 - opening.below_upper)
    length = canvas.inside(np.minimum(1 - across, across + dice.between(1, 1.4)), 0.15)
    liner = canvas.inside(depth, dice.log_between(0.04, 0.3)) * length * dice.between(0.6, 1)
    canvas.paint(liner, eye.tones.skin * dice.between(0.03, 0.3))


def smear(canvas: Canvas, opening: Opening) -> None:
    """Lids blur as they move, while the glints stay sharp."""
    near = opening.span * bell(opening.below_upper / 1.5)
    canvas.paint(near, canvas.blurred(canvas.tone, canvas.dice.between(0.05, 0.2)))


def shade_corners(canvas: Canvas, eye: Anatomy) -> None:
    """A corner in deep shadow, into which a dark iris merges."""
    dice = canvas.dice
    for side in (-1, 1):
        if dice.chance(0.12 if eye.tones.infrared else 0.3):
            shadow = canvas.glow(side * eye.upper.half_width, eye.upper.corner, dice.between(0.6, 1.6), 1.2)
            canvas.shade(shadow * dice.between(0.4, 0.9))
