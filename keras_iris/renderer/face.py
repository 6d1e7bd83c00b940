"""Everything on a face that is not an eye, much of which looks like one: brows, nostrils, a mouth, hair."""

import numpy as np

from keras_iris.renderer.anatomy import EYE_SPACING, Tones
from keras_iris.renderer.canvas import Canvas, arcs, bell, headings
from keras_iris.renderer.props import clutter

MIDLINE = EYE_SPACING / 2
NOSE, MOUTH, BROW, HAIRLINE, EAR = (MIDLINE, 6.8), (MIDLINE, 11.3), (0.0, -3.4), (2.0, -10.0), (-7.0, 3.0)


def paint_skin(canvas: Canvas, tones: Tones) -> None:
    dice = canvas.dice
    relief = dice.between(0.02, 0.13) * canvas.clouds(dice.between(1.8, 5))
    relief += dice.between(0, 0.04) * canvas.clouds(dice.between(0.3, 0.9))
    pores = canvas.clouds(dice.between(0.04, 0.12))
    canvas.tone[:] = tones.skin * (1 + relief + pores * dice.log_between(0.004, 0.06))
    socket, nose_side = dice.between(-0.05, 0.4), dice.between(-0.1, 0.45)
    for u, inwards in ((0.0, 1), (EYE_SPACING, -1)):
        canvas.shade(socket * canvas.glow(u + 0.3 * inwards, -0.4, 3.4, 2.1))
        canvas.shade(nose_side * canvas.glow(u + 3 * inwards, dice.between(-0.5, 2), 1.1, dice.between(1.5, 4)))
    if dice.chance(0.45):
        oily = canvas.glow(dice.around(2), dice.sign() * dice.between(1.2, 2.8), dice.between(0.6, 2.5), 0.6)
        canvas.shine += oily * np.clip(0.4 + pores * dice.between(0.1, 0.7), 0, 2) * dice.between(0.05, 0.5)
    if dice.chance(0.4):
        start = dice.rng.normal(0, (2.5, 2.0), (30, 2))
        direction = headings(dice.rng.normal(0, 0.3, 30) - 0.04 * start[:, 0] * start[:, 1], dice.between(0.8, 2))
        wrinkles = canvas.strokes(arcs(start, direction, dice.rng.normal(0, 0.15, (30, 2))), 0.04)
        canvas.shade(canvas.blurred(wrinkles, 0.025) * dice.between(0.05, 0.3))
    for _ in range(dice.count(1, 4) if dice.chance(0.25) else 0):
        size = dice.log_between(0.06, 0.5)
        canvas.shade(canvas.oval(dice.around(5), dice.around(5), size, size, size) * dice.between(0.15, 0.7))


def paint_features(canvas: Canvas, tones: Tones) -> None:
    dice = canvas.dice
    height = BROW[1] + dice.between(-0.8, 1.1)
    thickness, density = dice.between(0.25, 0.7), dice.between(0.15, 1)
    for u, mirrored in ((0.0, False), (EYE_SPACING, True)):
        if brow := canvas.part(u, height, (5.5, 2.4), mirrored):
            _brow(brow, tones, thickness, density)
    if nose := canvas.part(NOSE[0], NOSE[1] + dice.around(0.5), (5, 4)):
        _nose(nose)
    if mouth := canvas.part(MOUTH[0], MOUTH[1] + dice.around(0.5), (6.5, 4)):
        _mouth(mouth, tones)
    _surroundings(canvas, tones)


def paint_stray_hair(canvas: Canvas, tones: Tones) -> None:
    dice = canvas.dice
    count = dice.count(1, 30)
    start = dice.rng.normal((dice.around(3), -6), (dice.between(0.3, 2), 1), (count, 2))
    direction = headings(dice.rng.normal(1.57 + dice.around(0.4), 0.12, count), dice.between(4, 10))
    hair = canvas.strokes(arcs(start, direction, dice.rng.normal(dice.around(1.5), 0.5, (count, 2))), 0.025)
    canvas.paint(hair * dice.between(0.5, 1), tones.hair)
    canvas.spoil_texture(hair * 1.2)


def _brow(canvas: Canvas, tones: Tones, thickness: float, density: float) -> None:
    dice, (u, v) = canvas.dice, canvas.uv
    arch = dice.between(0.02, 0.1)
    band = bell((v - arch * u * u) / thickness) * bell((u / 3.4) ** 3)
    canvas.paint(band * density * dice.between(0.3, 0.9), tones.hair)
    count = int(60 + 220 * density)
    along = dice.rng.uniform(-3.4, 3.5, count)
    roots = np.stack([along, arch * along**2 + dice.rng.normal(0.1, thickness * 0.6, count)], axis=1)
    angles = np.pi + 0.35 + 0.15 * along + dice.rng.normal(0, 0.25, count)
    hairs = arcs(roots, headings(angles, dice.between(0.5, 1.1)), dice.rng.normal((0, 0.15), 0.1, (count, 2)))
    canvas.paint(canvas.strokes(hairs, dice.between(0.015, 0.04)) * dice.between(0.4, 0.9), tones.hair)


def _nose(canvas: Canvas) -> None:
    dice = canvas.dice
    apart, width, height = dice.between(1.2, 1.9), dice.between(0.5, 1.0), dice.between(0.2, 0.8)
    depth, wing = dice.between(0.5, 0.95), dice.between(0.1, 0.45)
    canvas.shade(canvas.glow(0, 0.5, 2.6, 0.7) * dice.between(0.05, 0.45))
    for side in (-1, 1):
        canvas.shade(canvas.oval(side * apart, 0, width, height, dice.between(0.1, 0.7)) * depth)
        crease = bell((canvas.radius(side * apart, -0.7, 1.5, 1.4) - 1) / 0.15)
        canvas.shade(crease * canvas.inside(side * canvas.uv[0] - apart, 1.0) * wing)
    canvas.shine += canvas.glow(dice.around(0.3), -1.6, 0.6, 0.5) * dice.between(0, 0.3)


def _mouth(canvas: Canvas, tones: Tones) -> None:
    dice, (u, v) = canvas.dice, canvas.uv
    half_width = dice.between(3.4, 5)
    arch = np.maximum(1 - (u / half_width) ** 2, 0)
    v = v + dice.between(-0.03, 0.06) * u * u
    gap = dice.one_of((3, 0.04, 0.15), (2, 0.2, 1.3))
    span = canvas.inside(half_width - np.abs(u), 0.4)
    lips = canvas.inside((gap + dice.between(0.8, 1.7)) * arch - np.abs(v), 0.25) * span
    canvas.shade(lips * (dice.between(0.05, 0.5) + 0.05 * canvas.clouds(0.15)))
    parted = canvas.inside(gap * arch + 0.04 - np.abs(v), 0.1) * span
    canvas.paint(parted, tones.skin * dice.between(0.05, 0.4))
    if gap > 0.2 and dice.chance(0.7):
        teeth = canvas.inside(dice.between(0, 0.6) - v) * np.minimum(np.abs(np.sin(u * 2.4)) * 4 + 0.4, 1)
        canvas.paint(parted * teeth * arch, tones.sclera)
    for side in (-1, 1):
        canvas.shade(canvas.glow(side * half_width, -0.3, 0.6, 0.5) * dice.between(0, 0.5))
    if dice.chance(0.25):
        stubble = np.clip(canvas.clouds(0.1) + dice.between(-0.5, 1), 0, 1)
        canvas.paint(stubble * (1 - lips) * canvas.glow(0, -0.5, 4, 2) * 0.8, tones.hair)


def _surroundings(canvas: Canvas, tones: Tones) -> None:
    """The edge of the head: ears, hair, neck and whatever is behind it."""
    dice = canvas.dice
    from_centre = canvas.radius(MIDLINE, 2.5, dice.between(9.5, 13), dice.between(12, 17))
    if from_centre.max() < 0.9:
        return
    canvas.shade(np.clip((from_centre - 0.75) * 4, 0, 1) * dice.between(0, 0.5))
    behind = clutter(canvas)
    u_from_midline, v = np.abs(canvas.uv[0] - MIDLINE), canvas.uv[1]
    neck = canvas.inside(np.minimum(dice.between(7, 10) - u_from_midline, v), 0.3)
    behind += neck * (tones.skin * (1 - dice.between(0.2, 0.8) * bell((from_centre - 1) / 0.25)) - behind)
    collar = canvas.inside(v - dice.between(24, 32) + dice.between(0.02, 0.12) * np.minimum(u_from_midline, 9) ** 2)
    behind += collar * (dice.between(0.02, 1) - behind)
    canvas.paint(canvas.inside((from_centre - 1) * 11, 0.3), behind)
    for u in (EAR[0], EYE_SPACING - EAR[0]):
        if ear := canvas.part(u, EAR[1], (2.5, 5)):
            folds = 1 - np.clip(ear.clouds(dice.between(0.7, 1.5)), 0, 1.5) * 0.5
            ear.paint(ear.oval(0, 0, 1.6, 4.2, 0.2), tones.skin * folds * 0.85)
    if dice.chance(0.8):
        ragged = from_centre + 0.04 * canvas.clouds(2)
        hair = canvas.inside(np.minimum(ragged - dice.between(0.85, 1), dice.between(1.15, 1.6) - ragged) * 11, 0.8)
        hair *= canvas.inside(dice.between(0, 20) - canvas.uv[1], 3)
        strands = 1 + 0.3 * canvas.clouds(dice.between(0.15, 0.6)) + 0.3 * canvas.clouds(1.5)
        canvas.paint(hair, np.maximum(tones.hair * strands, 0))
