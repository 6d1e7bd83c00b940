"""Things between the camera and the face, or in place of it: glasses, housings, clutter."""

import math

import numpy as np

from keras_iris.renderer.anatomy import EYE_SPACING
from keras_iris.renderer.canvas import Canvas, Field, bell


def paint_glasses(canvas: Canvas) -> None:
    dice = canvas.dice
    half_width, half_height = dice.between(3.4, 4.7), dice.between(2, 3.8)
    drop, rim = dice.between(-0.3, 1.3), dice.log_between(0.06, 0.45)
    tone, tint = dice.one_of((3, 0.02, 0.25), (1, 0.3, 1)), dice.between(0, 0.25)
    for u in (0.0, EYE_SPACING):
        if lens := canvas.part(u, drop, (half_width + 1, half_height + 1)):
            x, y = (lens.uv[0] / half_width) ** 2, (lens.uv[1] / half_height) ** 2
            depth = (1 - np.sqrt(np.sqrt(x * x + y * y))) * half_height
            lens.shade(lens.inside(depth) * tint)
            _lens_reflections(lens, lens.inside(depth))
            frame = lens.inside(rim - np.abs(depth), dice.between(0.02, 0.25))
            lens.paint(frame, tone)
            lens.shine += frame * np.clip(lens.clouds(0.5) - 1.2, 0, 1) - frame * lens.shine
            lens.hide_eye(frame)


def _lens_reflections(lens: Canvas, glass: Field) -> None:
    dice = lens.dice
    for _ in range(dice.count(0, 3)):
        size = dice.log_between(0.08, 0.7)
        spot = lens.oval(dice.around(1.6), dice.around(1.2), size * dice.between(1, 1.8), size, size * 0.6)
        glare = spot * glass * dice.between(0.2, 1.3)
        lens.shine += glare + lens.blurred(glare, 0.15) * 0.3
        lens.spoil_texture(glare * 1.3)
    if dice.chance(0.4):
        lens.shine += np.clip(lens.clouds(dice.between(1, 3)) * 2, 0, 1) * glass * dice.between(0.03, 0.2)


def paint_housing(canvas: Canvas) -> None:
    """The edge of a mirror, head coil or headset, across one side of the picture and clear of the iris."""
    dice, (u, v) = canvas.dice, canvas.uv
    angle = dice.count(0, 3) * math.pi / 2 + dice.around(0.25)
    beyond = u * math.cos(angle) + v * math.sin(angle) - dice.between(2.2, 5)
    cover = canvas.inside(beyond, dice.log_between(0.05, 0.6))
    canvas.paint(cover, dice.one_of((1, 0, 0.15), (1, 0.8, 2.0)))
    canvas.shine *= 1 - cover
    canvas.hide_eye(cover)


def clutter(canvas: Canvas) -> Field:
    """A background without eyes: walls, patches, discs and bars."""
    dice = canvas.dice
    span = max(canvas.width, canvas.height) / canvas.scale
    tone = np.full_like(canvas.tone, dice.between(0.05, 1))
    if dice.chance(0.6):
        tone += canvas.clouds(span * dice.log_between(0.01, 0.5)) * dice.log_between(0.01, 0.25)
    for _ in range(dice.count(0, 7)):
        row, column = dice.count(0, canvas.height - 1), dice.count(0, canvas.width - 1)
        u, v = float(canvas.uv[0][row, column]), float(canvas.uv[1][row, column])
        size = span * dice.log_between(0.02, 0.35)
        if dice.chance(0.5):
            shape = canvas.oval(u, v, size, size * dice.one_of((1, 1, 1), (1, 0.3, 1)), size * dice.between(0, 0.2))
        else:
            shape = canvas.inside(
                np.minimum(size - np.abs(canvas.uv[0] - u), size * dice.log_between(0.1, 10) - np.abs(canvas.uv[1] - v))
            )
        tone += shape * (dice.between(0, 1) ** 2 - tone)
    return np.maximum(tone, 0)


def paint_test_card(canvas: Canvas) -> None:
    """No face at all, often with a plain dark disc where an iris would be."""
    dice = canvas.dice
    canvas.tone[:] = clutter(canvas)
    if dice.chance(0.6):
        size = dice.between(0.35, 1.2)
        disc = canvas.oval(0, 0, size, size, dice.log_between(0.01, 0.3))
        canvas.paint(disc, float(canvas.tone.mean()) * dice.between(0, 0.6))
    elif dice.chance(0.3):
        canvas.tone *= bell(canvas.clouds(dice.log_between(0.1, 2)))
