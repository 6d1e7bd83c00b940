"""Starting a network from an older one of the same architecture."""

import keras
import numpy as np

from keras_iris.models.blocks import HEAD


def transplant(donor: keras.Model, model: keras.Model, same_outputs: bool = False) -> None:
    """Copy each layer's weights to the layer of the same name, as far as they reach. Other outputs start afresh."""
    given = {layer.name: layer for layer in donor.layers if same_outputs or HEAD not in layer.name}
    for layer in (layer for layer in model.layers if layer.name in given):
        old = {weight.name: weight.numpy() for weight in given[layer.name].weights}
        if "gamma" in old and not getattr(layer, "scale", True):
            # Without the gain, this offset keeps the ReLU's bend where it was. The limit wakes dead channels.
            old["beta"] = (old["beta"] / (np.abs(old["gamma"]) + 1e-6)).clip(-1.5, 1.5)
        for weight in (weight for weight in layer.weights if weight.name in old):
            values, shared = weight.numpy(), tuple(map(slice, np.minimum(weight.shape, old[weight.name].shape)))
            values[shared] = old[weight.name][shared]
            weight.assign(values)
