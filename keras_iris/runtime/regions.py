"""From a network's maps to the regions of an eye. `xp` is NumPy, or stands for it in a standalone file's graph."""

from typing import Any

import numpy as np

from keras_iris.runtime.spec import ModelSpec

Maps = dict[str, Any]


def iris_logits(maps: Maps, spec: ModelSpec) -> Any:
    """The mask or, where the model has none, its nearest map."""
    if "mask" in maps:
        return maps["mask"] - spec.thresholds.mask_logit
    return next(maps[name] for name in ("exposed_iris", "limbus", "pupil") if name in maps)


def region_logits(maps: Maps, spec: ModelSpec, xp: Any = np) -> Maps:
    """The exposed iris is kept between the two filled maps, and the mask within that. "iris" stands in for both."""
    if not spec.shows_iris:
        return {"iris": maps["pupil"]}
    bound = maps.get("exposed_iris", mask := iris_logits(maps, spec))
    if "limbus" in maps:
        bound = xp.minimum(bound, maps["limbus"] - spec.thresholds.rim_logit)
    if "pupil" in maps:
        bound = xp.minimum(bound, -maps["pupil"])
    if "mask" in maps and "exposed_iris" in maps:
        return {"mask": xp.minimum(mask, bound), "exposed_iris": bound}
    return {"mask" if "mask" in maps else "exposed_iris" if "exposed_iris" in maps else "iris": bound}


def expected_iou(maps: Maps, spec: ModelSpec, xp: Any = np) -> Any:
    """The confidence of a model without scores: the IoU that its probabilities foretell, of the mask and the limbus."""
    expected = []
    for logits in (iris_logits(maps, spec), maps.get("limbus")):
        if logits is not None:
            probability, inside = (xp.tanh(logits * 0.5) + 1) * 0.5, xp.clip(logits * 1e4, 0, 1)
            found = xp.sum(probability * inside)
            expected.append(found / (xp.sum(inside) + xp.sum(probability) - found + 1e-3))
    return xp.sqrt(expected[0] * expected[-1])
