"""Starting a network from an older one of the same architecture."""

import keras
import numpy as np

from keras_iris.models.blocks import HEAD


def transplant(donor: keras.Model, model: keras.Model) -> None:
    """Copy each layer's weights to the layer of the same name, as far as they reach. The logits start afresh."""
    given = {layer.name: layer.get_weights() for layer in donor.layers if not layer.name.startswith(HEAD)}
    for layer in model.layers:
        if layer.name in given:
            weights = layer.get_weights()
            for new, old in zip(weights, given[layer.name], strict=True):
                shared = tuple(map(slice, np.minimum(new.shape, old.shape)))
                new[shared] = old[shared]
            layer.set_weights(weights)
