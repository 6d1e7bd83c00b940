"""Starting a network from an older one of the same architecture."""

import keras
import numpy as np

from keras_iris.models.blocks import FINE_GAIN, HEAD


def transplant(donor: keras.Model, model: keras.Model, same_outputs: bool = False) -> None:
    """Copy each layer's weights to the layer of the same name, as far as they reach. Other outputs start afresh."""
    given = {layer.name: layer for layer in donor.layers if same_outputs or HEAD not in layer.name}
    for layer in (layer for layer in model.layers if layer.name in given):
        old = {weight.name: weight.numpy() for weight in given[layer.name].weights}
        if (gain := _held_gain(layer)) and gain != _held_gain(given[layer.name]):
            # With the new gain, this offset keeps the ReLU's bend where it was. The limit wakes dead channels.
            old["beta"] = gain * (old["beta"] / (np.abs(old.pop("gamma", 1)) + 1e-6)).clip(-1.5, 1.5)
        for weight in (weight for weight in layer.weights if weight.name in old):
            values, shared = weight.numpy(), tuple(map(slice, np.minimum(weight.shape, old[weight.name].shape)))
            values[shared] = old[weight.name][shared]
            weight.assign(values)


def _held_gain(layer: keras.Layer) -> float | None:
    """None unless it is a batch norm whose gain is not learned."""
    if not isinstance(layer, keras.layers.BatchNormalization):
        return None
    return 1.0 if not layer.scale else FINE_GAIN if layer.gamma_constraint else None
