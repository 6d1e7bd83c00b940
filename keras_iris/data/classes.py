"""What a set's classes mean, and how regions of those meanings become labels."""

import re
from collections.abc import Mapping
from typing import Literal, get_args

import cv2
import numpy as np

from keras_iris.labels import Coverage, Labels

Role = Literal["iris", "pupil", "limbus", "opening", "sclera", "occlusion", "ignore"]
ROLES: tuple[Role, ...] = get_args(Role)
TARGETS: tuple[Role, ...] = ("iris", "pupil", "limbus")
OPTIONAL: frozenset[Role] = frozenset({"sclera", "occlusion"})
"""A picture may lack these though others in its set have them."""

# "eye" and "eyelid" are left out: either may be the opening between the lids, or what surrounds it.
_NAMES: dict[Role, str] = {
    "iris": "iris irises irismask visibleiris",
    "pupil": "pupil pupils pupilellipse pupilmask pupiledge pupilboundary innerboundary irisinner",
    "limbus": "limbus limbusellipse limbusmask irisedge irisboundary outerboundary irisouter",
    "opening": "opening eyeopening palpebralfissure",
    "sclera": "sclera",
    "occlusion": "occlusion eyelash eyelashes lash lashes glint glints reflection reflections specular",
    "ignore": "background ignore skin caruncle eyebrow",
}
_ROLE_OF_NAME = {name: role for role, names in _NAMES.items() for name in names.split()}


def plain(name: str) -> str:
    """Drop the case, spaces and punctuation by which spellings of one name differ."""
    return re.sub(r"[\W_]+", "", name.casefold())


def role_of_name(name: str) -> Role | None:
    """The meaning of a class name that can mean only one thing, with or without "left" or "right"."""
    return _ROLE_OF_NAME.get(re.sub("^(left|right)|(left|right)$", "", plain(name)))


def compose(regions: Mapping[Role, Coverage], exposed: bool = False, as_published: bool = False) -> Labels:
    """The iris is cut to the lids' opening and loses the pupil. The mask also loses whatever lies over it.

    Args:
        regions: by what each means.
        exposed: the set's iris regions leave lashes and reflections in, so they are the exposed iris.
        as_published: the iris regions are known to need no cutting.
    """
    iris = regions.get("iris")
    if iris is None and "pupil" in regions and "opening" in regions:
        iris = regions.get("limbus")
    if iris is not None and not as_published:
        iris = np.minimum(
            np.minimum(iris, regions.get("opening", iris)), ~regions["pupil"] if "pupil" in regions else iris
        )
    mask = None if exposed else iris
    if iris is not None and "occlusion" in regions:
        mask = np.minimum(iris, ~regions["occlusion"])
    opening = regions["opening"] if "opening" in regions else _opening_from_sclera(regions)
    return Labels(mask, regions.get("pupil"), regions.get("limbus"), iris if exposed else None, opening)


def _opening_from_sclera(regions: Mapping[Role, Coverage]) -> Coverage | None:
    """Sclera, iris and pupil together. Outlines run on under the lids, so they count only among the rest."""
    if "sclera" not in regions or not ("iris" in regions or "limbus" in regions):
        return None
    opening = np.maximum(regions["sclera"], regions.get("iris", regions["sclera"]))
    hull = np.zeros_like(opening)
    if (points := cv2.findNonZero(opening)) is not None:
        cv2.fillConvexPoly(hull, cv2.convexHull(points), (255,))
    for role in ("pupil", "limbus"):
        if role in regions:
            opening = np.maximum(opening, np.minimum(regions[role], hull))
    return opening
