"""Things made of a face's own tones and textures, so that only their shape tells them from an eye."""

import math

from keras_iris.renderer import face
from keras_iris.renderer.anatomy import Tones
from keras_iris.renderer.canvas import Canvas, arcs, headings
from keras_iris.renderer.things import paint_moulded_thing


def scramble(canvas: Canvas) -> None:
    """Stir a painted face until no eye is left in it."""
    dice = canvas.dice
    for _ in range(2):
        grain = dice.log_between(0.7, 2.2)
        canvas.layers[:2] = canvas.warped(canvas.layers[:2], grain, dice.between(0.38, 0.7) * math.sqrt(grain))
    canvas.layers[2:] = 0


def paint_thing_on_skin(canvas: Canvas, tones: Tones) -> None:
    """A dark hollow in a smooth surface, perhaps with hairs about it and a highlight in it."""
    dice = canvas.dice
    face.paint_skin(canvas, tones)
    paint_moulded_thing(canvas)
    if dice.chance(0.4):
        count = dice.count(5, 80)
        start = dice.rng.normal((dice.around(1), dice.around(1)), 1.2, (count, 2))
        direction = headings(dice.rng.normal(dice.between(0, math.tau), dice.between(0.1, 2), count), 0.9)
        hairs = canvas.strokes(arcs(start, direction, dice.rng.normal(0, 0.3, (count, 2))), 0.03, taper=True)
        canvas.paint(hairs * dice.between(0.4, 1), tones.hair)
    for _ in range(dice.count(0, 2)):
        size = dice.log_between(0.04, 0.2)
        canvas.shine += canvas.oval(dice.around(0.5), dice.around(0.5), size, size, size) * dice.between(0.4, 1.3)
