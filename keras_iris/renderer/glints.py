"""Light that the wet eye mirrors: lamps, rings of LEDs, windows and the tear line."""

import math

import numpy as np

from keras_iris.renderer.anatomy import Anatomy
from keras_iris.renderer.canvas import Canvas, Field, bell
from keras_iris.renderer.lids import Opening


def paint_glints(canvas: Canvas, eye: Anatomy, opening: Opening, cornea: Field) -> None:
    dice = canvas.dice
    # The cornea's centre of curvature is behind the iris, so glints move about half as far as the iris does.
    u, v = eye.gaze.u * dice.between(0.55, 1), eye.gaze.v * dice.between(0.55, 1)
    if eye.tones.infrared and dice.chance(0.17):
        glints = _led_ring(canvas, eye)
    elif not eye.tones.infrared and dice.chance(0.35):
        glints = _window(canvas, u, v) * cornea
    else:
        glints = _lamps(canvas, u, v)
    glints *= opening.coverage
    canvas.shine += glints + canvas.blurred(glints, dice.between(0.03, 0.1)) * dice.between(0, 0.5)
    canvas.spoil_texture(np.maximum(glints, canvas.blurred(glints, 0.025)) * 2.2)  # with their fringe
    if dice.chance(0.2):
        veil = canvas.blurred(glints, 0.14)  # scatter in the cornea and the lens
        canvas.shine += veil * (dice.between(0.05, 0.3) / max(float(veil.max()), 0.01))

    if dice.chance(0.15 if eye.tones.infrared else 0.5):
        # A faint image of the room or the cheek, through which the texture still shows.
        scene = np.clip(canvas.clouds(dice.between(0.2, 0.7)) * dice.log_between(0.5, 3), 0, 1)
        patch = canvas.glow(u + dice.around(0.4), v + dice.around(0.4), 0.7, 0.5)
        canvas.shine += scene * patch * cornea * opening.coverage * dice.log_between(0.03, 0.25)
    if eye.closed and dice.chance(0.7):
        canvas.shine += _on_shut_lids(canvas, eye)
    if dice.chance(0.6):
        wet = bell(opening.above_lower / dice.between(0.025, 0.07)) * opening.span
        sparkle = np.clip(canvas.clouds(dice.between(0.1, 0.5)) - dice.between(0, 1.2), 0, 1)
        tear_line = wet * sparkle * dice.between(0.15, 1)
        canvas.shine += tear_line
        canvas.spoil_texture(tear_line * 3)


def _lamps(canvas: Canvas, u: float, v: float) -> Field:
    dice = canvas.dice
    glints = np.zeros_like(canvas.tone)
    size, spread = dice.log_between(0.035, 0.17), dice.between(0.15, 0.5)
    for _ in range(int(dice.one_of((1, 0, 1), (7, 1, 3), (2, 3, 7)))):
        size *= dice.between(0.6, 1.2)
        aspect = dice.log_between(0.7, 1.4)
        spot = canvas.oval(u + dice.around(spread), v + dice.around(spread), size * aspect, size / aspect, size * 0.7)
        glints += spot * dice.between(0.45, 1.5)
    return glints


def _on_shut_lids(canvas: Canvas, eye: Anatomy) -> Field:
    """The wet margins mirror the lamp as a cornea does."""
    dice = canvas.dice
    u, size = eye.gaze.u + dice.around(0.4), dice.log_between(0.03, 0.22)
    v = float(eye.upper.at(np.array(u))) + dice.around(0.1)
    spot = canvas.oval(u, v, size * dice.log_between(1, 3), size, size)
    return (spot + canvas.blurred(spot, 0.1)) * dice.between(0.3, 1.2)


def _led_ring(canvas: Canvas, eye: Anatomy) -> Field:
    dice, gaze = canvas.dice, eye.gaze
    inside_pupil = dice.chance(0.7)
    radius = gaze.pupil_radius * dice.between(0.35, 0.75) if inside_pupil else dice.between(0.4, 0.8)
    count = 8 if dice.chance(0.6) else dice.count(4, 12)
    size, phase = dice.between(0.025, 0.055), dice.between(0, 1)
    u, v = gaze.u + dice.around(0.06), gaze.v + dice.around(0.06)
    angles = [math.tau * (index + phase) / count for index in range(count)]
    spots = [canvas.oval(u + radius * math.cos(a), v + radius * math.sin(a), size, size, size) for a in angles]
    return np.sum(spots, axis=0) * dice.between(0.6, 1.3)


def _window(canvas: Canvas, u: float, v: float) -> Field:
    dice = canvas.dice
    x, y = canvas.uv[0] - u - dice.around(0.35), canvas.uv[1] - v + 0.15 - dice.around(0.25)
    x = x + dice.around(0.3) * y + dice.around(0.5) * y * y
    depth = np.minimum(dice.log_between(0.06, 0.4) - np.abs(x), dice.log_between(0.06, 0.3) - np.abs(y))
    panes = np.clip(1 + canvas.clouds(0.12) * dice.between(0, 0.6), 0, 1)
    return canvas.inside(depth, dice.between(0.02, 0.1)) * panes * dice.between(0.2, 1)
