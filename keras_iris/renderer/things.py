"""Scenes without a face: heaps of discs, rings, wheels, boxes and letters. They teach what is not an eye."""

import math
import string

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.renderer.canvas import Canvas, Dice, Field, bell

Sheet = NDArray[np.uint8]
OVERSAMPLING = 2
"""Things are drawn at this many times the picture's size, to smooth their edges."""
BLOB_RADII = ((0.025, 0.06), (0.06, 0.13), (0.13, 0.3))
"""As shares of the picture's longer side."""
FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX)


def paint_things(canvas: Canvas) -> None:
    """Often with a round thing where the iris would be."""
    dice = canvas.dice
    sheet = np.full((OVERSAMPLING * canvas.height, OVERSAMPLING * canvas.width), _tone(dice), np.uint8)
    longest, smallest = max(sheet.shape), dice.log_between(0.008, 0.12)
    # Far more small things than large, as in photographs.
    for size in np.sort(smallest * (0.5 / smallest) ** dice.rng.random(int(dice.log_between(3, 110))) ** 2)[::-1]:
        _thing(sheet, dice, dice.between(0, sheet.shape[1]), dice.between(0, len(sheet)), size * longest)
    moulded = dice.chance(0.42)
    if not moulded and dice.chance(0.85):
        x, y = OVERSAMPLING * canvas.origin
        radius = OVERSAMPLING * canvas.scale
        (_round_thing if dice.chance(0.45) else _slot if dice.chance(0.75) else _thing)(sheet, dice, x, y, radius)
        for _ in range(dice.count(0, 4) if dice.chance(0.5) else 0):
            _thing(sheet, dice, x + dice.around(radius), y + dice.around(radius), radius * dice.log_between(0.1, 0.9))
    tone = cv2.resize(sheet, (canvas.width, canvas.height), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    if dice.chance(0.5):  # bent and frayed, as food, cloth and leaves are
        grain = dice.log_between(0.08, 2.5)
        (tone,) = canvas.warped([tone], grain, grain * dice.between(0.03, 0.3))
    canvas.tone[:] = tone
    if moulded:
        canvas.tone[:] = canvas.blurred(canvas.tone, dice.log_between(0.01, 0.3))
        paint_moulded_thing(canvas)
    canvas.tone[:] = _weathered(canvas, canvas.tone)
    for _ in range(dice.count(1, 4) if dice.chance(0.5) else 0):
        size = dice.log_between(0.04, 0.3)
        canvas.shine += canvas.oval(dice.around(0.6), dice.around(0.6), size * dice.between(1, 2), size, size)


def dark_blobs(picture: Sheet, dice: Dice) -> list[Ellipse]:
    """The spots that are darkest against their surroundings, at three sizes: where a search would suspect an iris."""
    blobs = []
    for low, high in BLOB_RADII:
        radius = max(picture.shape) * dice.log_between(low, high)
        inner, outer = (cv2.boxFilter(picture, cv2.CV_32F, (2 * round(radius * k) + 1,) * 2) for k in (0.75, 1.5))
        margin = min(round(radius), (min(picture.shape) - 1) // 2)
        x, y = cv2.minMaxLoc((inner - outer)[margin:-margin, margin:-margin])[2]
        blobs.append(Ellipse(x + margin, y + margin, radius, radius, 0.0))
    return blobs[::-1]


def paint_moulded_thing(canvas: Canvas) -> None:
    """Hollows and lumps within one another, softly lit, as in a bowl, a lamp or a blister pack. Often dark inside."""
    dice = canvas.dice
    sizes = [dice.between(1.3, 3.5)] * dice.count(0, 1) + [dice.between(1.05, 1.8)] * dice.count(0, 1) + [1.0]
    for size in sizes + [dice.between(0.2, 0.8) for _ in range(dice.count(0, 2))]:
        wander = dice.between(0, 0.3) * (size != 1)
        u, v = canvas.uv[0] - dice.around(wander), canvas.uv[1] - dice.around(wander)
        turn, squash = dice.between(0, math.pi), dice.one_of((1, 0.9, 1), (2, 0.35, 0.95))
        along, across = u * math.cos(turn) + v * math.sin(turn), (v * math.cos(turn) - u * math.sin(turn)) / squash
        corners = dice.one_of((2, 0, 0), (1, 0.3, 1))
        reach = np.hypot(along, across) * (1 - corners) + np.maximum(np.abs(along), np.abs(across)) * corners
        depth = (size - reach) * squash + canvas.clouds(size * dice.log_between(0.3, 2)) * size * dice.between(0, 0.16)
        dark = dice.chance(0.8 if size == 1 else 0.5 if size < 1 else 0.25)
        level = dice.between(0.03, 0.35) if dark else dice.between(0.35, 1)
        slope = (dice.around(0.3) * along + dice.around(0.3) * across) / size
        shading = np.exp(
            np.clip(slope + canvas.clouds(size * dice.log_between(0.15, 1)) * dice.between(0, 0.35), -2, 1)
        )
        if size <= 1 and dice.chance(0.25):  # filled with crumbs, leaves or the image of a room
            shading *= np.exp(np.clip(canvas.clouds(dice.log_between(0.05, 0.3)) * dice.between(0.2, 0.8), -2, 1))
        canvas.paint(canvas.inside(depth, dice.log_between(0.02, 0.4)), level * shading)
        if dice.chance(0.6):  # a rim that catches the light on one side, and casts a shadow on the other
            rim = bell((depth - dice.around(0.08)) / dice.log_between(0.02, 0.2))
            canvas.shade(rim * np.clip(canvas.clouds(size * dice.between(0.5, 2)) * dice.between(0.2, 0.7), -1, 0.8))
    if dice.chance(0.2):
        _paint_crescent(canvas)


def _paint_crescent(canvas: Canvas) -> None:
    """A handle, a peel or a fold that lies beside the thing as a lid would, with its shadow."""
    dice, (u, v) = canvas.dice, canvas.uv
    turn, radius = dice.between(0, math.tau), dice.between(1.4, 3)
    along, across = u * math.cos(turn) + v * math.sin(turn), v * math.cos(turn) - u * math.sin(turn)
    beyond = np.hypot(along, across + radius - dice.between(0.9, 1.8)) - radius
    thickness = dice.between(0.15, 0.55) * (1 - (along / radius) ** 2) - np.maximum(-across, 0) * 0.5
    canvas.shade(canvas.inside(thickness - np.abs(beyond + 0.25), 0.3) * dice.between(0.1, 0.7))
    canvas.paint(canvas.inside(thickness - np.abs(beyond), 0.05), dice.between(0.3, 1))


def _tone(dice: Dice) -> int:
    return round(255 * dice.one_of((1, 0.02, 0.2), (3, 0.1, 1)))


def _thing(sheet: Sheet, dice: Dice, x: float, y: float, size: float) -> None:
    kind, centre = dice.between(0, 1), (round(x), round(y))
    if kind < 0.27:
        axes = (round(size), round(size * dice.between(0.25, 1)))
        cv2.ellipse(sheet, centre, axes, dice.between(0, 180), 0, 360, _tone(dice), cv2.FILLED)
    elif kind < 0.37:
        _round_thing(sheet, dice, x, y, size)
    elif kind < 0.6:
        angle = dice.between(0, 180) if dice.chance(0.4) else dice.around(3)
        sides = (size * dice.log_between(0.1, 6), size * dice.log_between(0.1, 4))
        cv2.fillPoly(sheet, [_box(x, y, sides, angle)], _tone(dice))
    elif kind < 0.78:
        corners = dice.rng.normal((x, y), size, (dice.count(3, 7), 2))
        cv2.fillPoly(sheet, [corners.astype(np.int32)], _tone(dice))
    elif kind < 0.9:
        axes, start = (round(size * dice.between(1, 3)), round(size * dice.between(0.1, 1.5))), dice.between(0, 360)
        width = max(round(size * dice.log_between(0.02, 0.4)), 1)
        cv2.ellipse(sheet, centre, axes, dice.between(0, 180), start, start + dice.between(60, 250), _tone(dice), width)
    else:
        text = "".join(dice.rng.choice(list(string.ascii_letters + string.digits + "oO0e@689Q"), dice.count(1, 6)))
        font, weight = FONTS[dice.count(0, len(FONTS) - 1)], max(round(size * dice.between(0.05, 0.4)), 1)
        cv2.putText(sheet, text, (round(x - size), round(y + size)), font, size / 11, _tone(dice), weight)


def _round_thing(sheet: Sheet, dice: Dice, x: float, y: float, radius: float) -> None:
    """A wheel, dial, knob, plate or cup: nested discs, perhaps with spokes or marks."""
    squash, angle = dice.one_of((1, 1, 1), (1.2, 0.35, 1)), dice.between(0, 180)
    reach = radius * dice.one_of((2, 1, 1), (1, 1, 2.5))
    for _ in range(dice.count(1, 5)):
        centre = (round(x + dice.around(0.05) * reach), round(y + dice.around(0.05) * reach))
        cv2.ellipse(sheet, centre, (round(reach), round(reach * squash)), angle, 0, 360, _tone(dice), cv2.FILLED)
        if dice.chance(0.25):
            turns = np.linspace(0, math.tau, dice.count(3, 30), endpoint=False) + dice.between(0, 1)
            rim = (np.cos(turns) + 1j * squash * np.sin(turns)) * np.exp(1j * math.radians(angle)) * reach
            ends = rim[:, None] * (dice.between(0, 0.85), 0.95) + complex(*centre)
            spokes = list(np.stack([ends.real, ends.imag], axis=-1).astype(np.int32))
            cv2.polylines(sheet, spokes, False, _tone(dice), max(round(reach * dice.log_between(0.02, 0.2)), 1))
        reach *= dice.between(0.3, 0.93)
    if dice.chance(0.3):
        _dial(sheet, dice, complex(x, y), radius * dice.between(0.45, 0.9))


def _dial(sheet: Sheet, dice: Dice, centre: complex, radius: float) -> None:
    """Pale within a dark rim, as a bright pupil is, but with marks and hands."""
    middle, ink = (round(centre.real), round(centre.imag)), dice.count(5, 90)
    cv2.circle(sheet, middle, round(radius * dice.between(1.1, 1.6)), ink, cv2.FILLED)
    cv2.circle(sheet, middle, round(radius), ink + dice.count(50, 160), cv2.FILLED)
    marks = np.exp(1j * np.arange(12) * math.tau / 12)[:, None] * (dice.between(0.6, 0.85), 0.93)
    hands = np.exp(1j * dice.rng.uniform(0, math.tau, 2))[:, None] * (0, dice.between(0.5, 0.8))
    ends = np.concatenate([marks, hands]) * radius + centre
    lines = list(np.stack([ends.real, ends.imag], axis=-1).astype(np.int32))
    cv2.polylines(sheet, lines, False, ink, max(round(radius * dice.between(0.04, 0.12)), 1))


def _slot(sheet: Sheet, dice: Dice, x: float, y: float, radius: float) -> None:
    """A window, a display or a gap in a shelf: a dark stretch of a bar, which can pass for a squint."""
    angle, height = dice.around(4) if dice.chance(0.7) else dice.between(0, 180), radius * dice.between(0.3, 2)
    darkest, (cos, sin) = dice.count(3, 60), (math.cos(math.radians(angle)), math.sin(math.radians(angle)))
    for _ in range(dice.count(0, 4)):  # its frame
        offset, size = dice.around(0.8) * height, (radius * dice.between(4, 12), height * dice.log_between(0.1, 1.5))
        cv2.fillPoly(sheet, [_box(x - offset * sin, y + offset * cos, size, angle)], _tone(dice))
    for length, tone in ((dice.between(2.5, 9), _tone(dice)), (2, darkest + dice.count(0, 60)), (0.8, darkest)):
        if length == 2 or dice.chance(0.65):
            cv2.fillPoly(sheet, [_box(x + dice.around(0.15) * radius, y, (length * radius, height), angle)], tone)
        height *= dice.one_of((2, 1, 1), (1, 0.6, 1))
    if dice.chance(0.4):  # bars across it
        size, tone = (radius * dice.log_between(0.05, 0.4), height), _tone(dice)
        for offset in np.arange(-1.5, 2) * radius * dice.between(0.6, 2.2):
            cv2.fillPoly(sheet, [_box(x + offset * cos, y + offset * sin, size, angle)], tone)


def _box(x: float, y: float, size: tuple[float, float], angle: float) -> NDArray[np.int32]:
    return cv2.boxPoints(((x, y), size, angle)).astype(np.int32)


def _weathered(canvas: Canvas, tone: Field) -> Field:
    """Shading, relief and texture at every scale."""
    dice = canvas.dice
    if dice.chance(0.5):
        soft = canvas.blurred(tone, dice.log_between(0.03, 0.3))
        tone = tone + np.clip(canvas.clouds(3) + dice.around(1), 0, 1) * (soft - tone)
        tone += (np.roll(soft, (dice.count(-3, 3), dice.count(-3, 3)), (0, 1)) - soft) * dice.between(0, 1.2)
    roughness = dice.log_between(0.02, 0.35)
    texture = sum(canvas.clouds(grain) * grain**0.3 * dice.between(0, 1) for grain in (0.06, 0.18, 0.5, 1.5))
    return np.maximum(tone, 0.01) * np.exp(texture * roughness * np.clip(0.8 + 0.5 * canvas.clouds(2), 0, 2))
