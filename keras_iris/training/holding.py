"""Fine-tuning without forgetting: what the labels leave open is held to the starting model (Li and Hoiem, 2016)."""

from collections.abc import Callable

import keras
from keras import ops

from keras_iris.runtime.feeding import as_logits
from keras_iris.runtime.spec import ModelSpec
from keras_iris.training.losses import Tensor, cross_entropy, maps_and_scores, segmentation_loss

MAP_WEIGHT, SCORE_WEIGHT = 12.0, 0.1
"""Of the mean cross-entropy over the maps' cells, and of each score's."""


def beside(model: keras.Model, start: keras.Model) -> keras.Model:
    """Gives both models' outputs, stacked. Only `model` learns."""
    start.trainable, start.name = False, "start"
    window = keras.Input(model.input_shape[1:])
    return keras.Model(window, ops.stack([model(window, training=False), start(window, training=False)], axis=1))


def holding_loss(spec: ModelSpec) -> Callable[[Tensor, Tensor], Tensor]:
    """For the outputs of `beside`."""
    taught = segmentation_loss(spec)

    def loss(target: Tensor, both: Tensor) -> Tensor:
        output, earlier = ops.unstack(both, axis=1)
        truth, wanted = maps_and_scores(spec, target)
        maps, scores = maps_and_scores(spec, as_logits(output, spec, ops))
        old_maps, old_scores = maps_and_scores(spec, ops.stop_gradient(ops.sigmoid(as_logits(earlier, spec, ops))))
        on_maps = cross_entropy(_nested(spec, old_maps, truth), maps, ops.cast(truth < 0, "float32"))
        on_scores = cross_entropy(old_scores, scores, ops.cast(wanted < 0, "float32"))
        held = MAP_WEIGHT * ops.mean(on_maps, axis=(1, 2)) + SCORE_WEIGHT * ops.sum(on_scores, axis=1)
        return taught(target, output) + held

    return loss


def _nested(spec: ModelSpec, old: Tensor, truth: Tensor) -> Tensor:
    """The runtime keeps the mask within the other regions, so these must make room for the iris as it is labelled."""
    maps, labels = (dict(zip(spec.outputs, ops.unstack(values, axis=1), strict=True)) for values in (old, truth))
    for inner in {"mask", "exposed_iris"} & maps.keys():
        iris = ops.relu(labels[inner])
        for name in {"exposed_iris", "limbus", "opening"} & maps.keys():
            maps[name] = ops.maximum(maps[name], iris)
        if "pupil" in maps:
            maps["pupil"] = ops.minimum(maps["pupil"], 1 - iris)
    return ops.stack(list(maps.values()), axis=1)
