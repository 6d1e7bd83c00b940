"""What a standalone file computes after the network, from the runtime's parts, in NumPy or TensorFlow."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import tensorflow as tf

from keras_iris.boundary.maps import ellipse_numbers, moments
from keras_iris.runtime.feeding import as_logits
from keras_iris.runtime.regions import expected_iou, region_logits
from keras_iris.runtime.spec import NORMALISATION, ModelSpec

NUMPY = SimpleNamespace(**{**vars(np), "atan2": np.arctan2})
TENSORFLOW = SimpleNamespace(
    **{name: getattr(tf, name) for name in ("atan2", "matmul", "minimum", "reshape", "sqrt", "stack", "tanh")},
    log=tf.math.log,
    clip=tf.clip_by_value,
    max=tf.reduce_max,
    min=tf.reduce_min,
    sum=tf.reduce_sum,
)
INPUT = "pixels"
MEANINGS = {
    INPUT: "A square of grey levels on any scale. It measures best on one of 2.8 limbus radii about the iris.",
    "pupil": "cx, cy, a and b as shares of the square's side, from its top left corner; then the angle in degrees.",
    "limbus": "The iris's outer outline, in the same form as the pupil.",
    "confidence": "From 0 to 1. Under the model's least confidence, there is no open eye in the square.",
    "mask": "For each cell of a grid over the square, the probability that it is usable iris texture.",
    "exposed_iris": "The same for the iris between the lids, with lashes and reflections left in.",
    "pupil_seen": "From 0 to 1. Under the model's threshold, the pupil is only a guess.",
    "openness": "The gap between the lids in iris diameters, up to 1.",
}
FAINT_PEAK = 2.5
"""A map whose logits peak below this is raised to it, so that even a faint iris can aim the next square."""


def can_stand_alone(spec: ModelSpec) -> bool:
    """It takes grey levels on any scale, which only a model that standardises them can use."""
    return {"mask", "pupil", "limbus"} <= set(spec.outputs) and (spec.colour, spec.normalisation) == (
        "luma",
        NORMALISATION,
    )


def standalone_outputs(logits: Any, spec: ModelSpec, xp: Any) -> dict[str, Any]:
    """From one window's logits. `xp` is NUMPY or TENSORFLOW."""
    cells, depth = spec.cells(tuple(logits.shape)), len(spec.outputs)
    row = xp.reshape(as_logits(logits, spec, xp), (-1,))
    grid = xp.reshape(row[: cells * cells * depth], (cells, cells, depth))
    maps = {name: grid[:, :, channel] for channel, name in enumerate(spec.outputs)}
    scores = {name: _probability(row[cells * cells * depth + i], xp) for i, name in enumerate(spec.scores)}
    numbers = {"confidence": scores["open"] * scores["quality"] if scores else expected_iou(maps, spec, xp)}
    numbers |= {name: scores[name] for name in ("pupil_seen", "openness") if scores}
    fields = {"pupil": maps["pupil"], "limbus": maps["limbus"] - spec.thresholds.limbus_logit}
    regions = region_logits(maps, spec, xp)
    return {
        **{name: _ellipse(field, cells, xp) for name, field in fields.items()},
        **{name: xp.reshape(number, (1, 1)) for name, number in numbers.items()},
        **{
            name: xp.reshape(_probability(field, xp), (1, cells, cells, 1))
            for name, field in regions.items()
            if name in MEANINGS
        },
    }


def _ellipse(field: Any, cells: int, xp: Any) -> Any:
    field = field - xp.minimum(xp.max(field) - FAINT_PEAK, 0.0)
    cx, cy, a, b, angle, _ = ellipse_numbers(moments(field, xp), xp)
    return xp.reshape(xp.stack([(cx + 0.5) / cells, (cy + 0.5) / cells, a / cells, b / cells, angle]), (1, 5))


def _probability(logits: Any, xp: Any) -> Any:
    return (xp.tanh(logits * 0.5) + 1) * 0.5
