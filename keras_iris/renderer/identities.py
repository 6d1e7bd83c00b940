"""One iris many times over, as an iris camera would take it."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keras_iris.labels import Labels
from keras_iris.renderer.anatomy import Anatomy, Gaze, Tones, draw_lids
from keras_iris.renderer.canvas import Canvas, Dice
from keras_iris.renderer.scene import labels_of, paint_face

MOST_TILT, MOST_GAZE = 6, 15
"""In degrees."""


def render_identity(seed: int, identity: int, shot: int, size: int = 320) -> tuple[NDArray[np.uint8], Labels]:
    """Picture `shot` of eye `identity`: the same texture, with another pupil, lids, gaze, light and tilt."""
    person, dice = Dice(seed, identity), Dice(seed, identity, shot + 1)
    tones = Tones(True, 0.7, person.between(0.65, 0.85), person.between(0.35, 0.5), 0.06, person.between(0.08, 0.3))
    angle, heading = math.radians(dice.between(0, MOST_GAZE)), dice.between(0, math.tau)
    u, v = math.sin(angle) * math.cos(heading), math.sin(angle) * math.sin(heading)
    gaze = Gaze(u, v, heading, math.cos(angle), 1, dice.between(0.28, 0.5), (0, 0))
    upper, lower = draw_lids(dice, gaze, closed=False, from_below=False, from_aside=False)
    lids = replace(upper, apex=v - dice.between(0.6, 1.1)), replace(lower, apex=v + dice.between(0.85, 1.15))
    tilt, scale = math.radians(dice.between(-MOST_TILT, MOST_TILT)), size * dice.between(0.24, 0.3)
    matrix = scale * np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
    canvas = Canvas.blank(size * 3 // 4, size, matrix, np.array([size / 2, size * 3 / 8]) - matrix @ (u, v), dice)
    sites = paint_face(canvas, Anatomy(tones, gaze, *lids, closed=False, texture_seed=(seed, identity, 0, 1)))
    light = dice.between(0.7, 1.1) * np.exp(dice.around(0.04) * canvas.uv[0] + dice.around(0.04) * canvas.uv[1])
    image = canvas.blurred(canvas.tone * light + canvas.shine, dice.between(0.005, 0.012))
    image += dice.noise(*image.shape) * dice.between(0.002, 0.008)
    return (image.clip(0, 1) * 255 + 0.5).astype(np.uint8), labels_of(canvas, sites)
