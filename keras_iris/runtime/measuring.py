"""From the network's look at a close window to an Eye."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse, ellipses_from_maps, scan_field
from keras_iris.boundary.maps import ellipse_from_map
from keras_iris.boundary.refinement import rays_across, refined
from keras_iris.boundary.sampling import at_points
from keras_iris.runtime.eye import Eye
from keras_iris.runtime.look import Look
from keras_iris.runtime.regions import Maps, expected_iou, iris_logits, region_logits
from keras_iris.runtime.spec import ModelSpec
from keras_iris.runtime.window import around_pupil
from keras_iris.tones import to_grey

BoundaryMethod = Literal["maps", "scan-and-cluster"]
SMALLEST_RADIUS = 3.0
"""In pixels. A smaller iris has no outline to measure."""
RAY_REACH = 0.09
"""The pupil's edge is sought this many limbus radii either way: two cells of the shipped models' maps."""
MOST_REFINEMENTS, SETTLED = 3, 0.1
"""It is sought again while a round changes the radius by this share of that reach."""
STEADY_REACH = 0.7
"""Of that reach, for video's last round. Shorter rays meet fewer glints and lashes."""
SCAN_STIFFNESS = (None, 0.03)
"""The exposed iris shows most of the pupil's edge, which so may fit a stiff ellipse, but too little of the limbus."""


@dataclass(frozen=True, eq=False)
class Outlines:
    """Enough of a measurement to tell whether it is an eye, and whether the window framed it."""

    pupil: Ellipse | None
    site: Ellipse
    """As `Eye.site`."""
    confidence: float
    look: Look


def find_outlines(look: Look, spec: ModelSpec, boundary: BoundaryMethod) -> Outlines | None:
    if boundary == "scan-and-cluster" or not spec.completes_outlines:
        look = look.within_picture()
    if not math.prod(look.maps_shape):
        return None
    # Edges are sought along rows, which must run from corner to corner of the eye, or they end on the lids.
    sideways = look.turn % 2
    maps = {name: logits.T for name, logits in look.maps.items()} if sideways else look.maps
    if not spec.shows_iris:
        pupil = ellipse_from_map(maps["pupil"])
        ellipses: tuple[Ellipse | None, Ellipse] | None = (pupil, around_pupil(pupil)) if pupil else None
    elif boundary == "maps":
        ellipses = ellipses_from_maps(maps.get("pupil"), maps["limbus"] - spec.thresholds.limbus_logit)
    else:
        ellipses = _scanned(maps, spec)
    if ellipses is None or ellipses[1].a * look.step < SMALLEST_RADIUS:
        return None
    pupil, site = ellipses
    if sideways:
        pupil, site = pupil and pupil.transposed(), site.transposed()
    confidence = look.scores["open"] * look.scores["quality"] if look.scores else float(expected_iou(maps, spec))
    return Outlines(pupil and look.in_picture(pupil), look.in_picture(site), confidence, look)


def finish_eye(outlines: Outlines, image: NDArray, spec: ModelSpec, whole_eye: Look | None, steady: bool) -> Eye:
    """Refine the pupil, and keep the maps that the regions are made from. `whole_eye` is a look at the opening."""
    look, pupil, pupil_share = outlines.look, outlines.pupil, None
    if pupil:
        reach = min(max(RAY_REACH * outlines.site.a, 1.5), 0.6 * pupil.radius)
        uncovered = _uncovered(look, spec, *rays_across(pupil, reach)[:, -1])
        for _ in range(MOST_REFINEMENTS):
            before, pupil = pupil, _on_edge(pupil, reach, image, uncovered)
            # One round goes only part of the way to a blurred edge.
            if abs(pupil.radius - before.radius) < SETTLED * reach:
                break
        if steady:  # The last round keeps a trace of the network's own jitter.
            pupil = _on_edge(pupil, STEADY_REACH * reach, image, uncovered)
        pupil_share = float(uncovered.sum()) / len(uncovered) if "opening" in look.maps else None
    if look.scores.get("pupil_seen", 1) < spec.thresholds.pupil_seen:
        pupil = None
    regions = replace(look, maps=region_logits(look.maps, spec))
    openness = look.scores.get("openness")
    limbus = outlines.site if spec.shows_iris else None
    return Eye(pupil, limbus, outlines.site, outlines.confidence, openness, pupil_share, regions, whole_eye)


def _scanned(maps: Maps, spec: ModelSpec) -> tuple[Ellipse | None, Ellipse] | None:
    # Lashes and glints dent a mask, so it is refitted twice. The exposed iris is steadier with one round.
    if "exposed_iris" in maps:
        found = scan_field(maps["exposed_iris"], SCAN_STIFFNESS, rounds=1)
    else:
        found = scan_field(iris_logits(maps, spec))
    return (found.pupil, found.limbus) if found else None


def _on_edge(pupil: Ellipse, reach: float, image: NDArray, uncovered: NDArray) -> Ellipse:
    return refined(pupil, reach, to_grey(at_points(image, *rays_across(pupil, reach))), uncovered)


def _uncovered(look: Look, spec: ModelSpec, x: NDArray, y: NDArray) -> NDArray:
    """From 0 to 1, how sure it is that each point lies between the lids and in the picture."""
    height, width = look.picture_shape
    inside = np.maximum(np.abs(x - (width - 1) / 2) - width / 2, np.abs(y - (height - 1) / 2) - height / 2) < 0
    if "opening" not in look.maps and not spec.shows_iris:
        return inside * 1.0
    shown = look.maps["opening"] if "opening" in look.maps else iris_logits(look.maps, spec)
    logits = at_points(shown, (x - look.x) / look.step, (y - look.y) / look.step)
    return (np.tanh(logits / 2) + 1) / 2 * inside
