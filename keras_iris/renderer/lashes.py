"""Lashes that curl up, hang down over the iris, or clump with mascara, and their shadows."""

import numpy as np

from keras_iris.renderer.anatomy import Anatomy, Lid
from keras_iris.renderer.canvas import Canvas, Dice, Points, arcs
from keras_iris.renderer.lids import Opening

LASH_FRINGE = 0.025
"""The mask leaves out wherever lashes, blurred by this much, cover a quarter."""


def paint_lashes(canvas: Canvas, eye: Anatomy, opening: Opening) -> None:
    dice = canvas.dice
    width = dice.one_of((4, 0.012, 0.035), (1.5, 0.03, 0.065))
    _upper_lashes(canvas, eye, opening, width)
    if dice.chance(0.8):
        # From below, they stand in front of the iris.
        leave, curl = (-0.9, 0.0) if dice.chance(0.4 if eye.from_below else 0.03) else (dice.between(0.3, 0.9), 0.3)
        curves = _row(dice, eye.lower, dice.count(8, 55), opening.rim + 0.03, dice.between(0.2, 0.8), leave, curl)
        lower = canvas.strokes(curves, width * 0.8, taper=True) * dice.between(0.35, 1)
        # Beside the lamp, lashes can shine brighter than the iris.
        canvas.paint(lower, eye.tones.skin * dice.between(0.5, 1.3) if dice.chance(0.1) else eye.tones.hair)
        canvas.spoil_texture(canvas.blurred(lower, LASH_FRINGE) * 2)


def _upper_lashes(canvas: Canvas, eye: Anatomy, opening: Opening, width: float) -> None:
    dice = canvas.dice
    curves = _upper_curves(dice, eye)
    lashes = canvas.strokes(curves, width, taper=True)
    if dice.chance(0.35):
        # Their shadow, or their image in the cornea: the texture still shows through it.
        shadow = canvas.strokes(curves + np.array([dice.around(0.1), dice.between(0.1, 0.6)]), width)
        shadow = canvas.blurred(shadow, dice.between(0.01, 0.04)) * dice.between(0.1, 0.45)
        canvas.shade(shadow * opening.coverage if eye.hooded else shadow)
    if dice.chance(0.42):
        lashes = canvas.blurred(lashes, dice.between(0.015, 0.06))  # nearer the lens than the iris is
    if eye.hooded:
        lashes *= canvas.inside(opening.below_upper, 0.05)
    opacity = dice.one_of((4, 0.7, 1), (1, 0.25, 0.7), (eye.closed, 0, 0.3))
    canvas.paint(lashes * opacity, eye.tones.hair * dice.between(0.5, 1))
    canvas.shine *= 1 - lashes
    canvas.spoil_texture(canvas.blurred(lashes, LASH_FRINGE) * 2 * min(opacity + 0.3, 1))


def _upper_curves(dice: Dice, eye: Anatomy) -> Points:
    lowered = eye.closed or eye.upper.apex > eye.gaze.v - 0.35
    count, setback = dice.count(25, 120), -dice.between(0.02, 0.16)
    if dice.chance(0.8 if eye.closed or eye.hooded else 0.1 if eye.from_below else 0.6 if lowered else 0.27):
        length, leave, curl = dice.between(0.25, 1.0), dice.between(0.6, 1.2), dice.between(-0.45, 0.1)  # hanging
        if dice.chance(0.15):
            count, length = count + 50, dice.between(0.7, 1.3)  # a curtain over the whole opening
    elif dice.chance(0.5 if lowered else 0.15):
        count *= 2  # pointing at the lens, they make a thick, ragged band
        length, leave, curl = dice.between(0.2, 0.6), dice.between(0.3, 1.4), dice.between(-1.3, -0.4)
    else:
        length = dice.one_of((5, 0.35, 1.2), (1, 1.1, 1.7))
        leave, curl = dice.between(-0.6, 0.6), dice.between(-1.1, -0.45)
        if eye.from_below or dice.chance(0.2):
            setback, leave = -dice.between(0.1, 0.38), dice.between(-0.7, 0.2)  # the bare underside of the lid shows
    return _row(dice, eye.upper, count, setback, length, leave, curl)


def _row(dice: Dice, lid: Lid, count: int, setback: float, length: float, leave: float, curl: float) -> Points:
    """`leave` is how steeply they start downwards, and `curl` how far they then bend down; negative is up."""
    rng = dice.rng
    along = rng.uniform(-1, 0.85, count)
    u = along * lid.half_width
    roots = np.stack([u, lid.at(u) + setback * rng.uniform(0.4, 1.6, count)], axis=1)
    lengths = length * rng.uniform(0.5, 1.15, count) * (1 - 0.45 * (along + 0.2) ** 2)
    fan = along * dice.between(0.3, 1.0) + dice.around(0.3) + rng.normal(0, dice.between(0.06, 0.25), count)
    direction = np.stack([fan, leave + rng.normal(0, 0.15, count)], axis=1) * lengths[:, None]
    bend = np.stack([fan * dice.between(-0.3, 0.4), curl + rng.normal(0, 0.12, count)], axis=1) * lengths[:, None]
    if dice.chance(0.4):
        pitch = dice.between(0.18, 0.4)
        tips = u + direction[:, 0] + bend[:, 0]
        bend[:, 0] += np.round(tips / pitch) * pitch - tips  # tips stick together
    return arcs(roots, direction, bend)
