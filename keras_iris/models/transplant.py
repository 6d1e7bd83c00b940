"""Starting a network from an older one of the same architecture."""

import keras
import numpy as np

from keras_iris.models.blocks import HEAD


def transplant(donor: keras.Model, model: keras.Model, same_outputs: bool = False) -> None:
    """Copy each layer's weights to the layer of the same name, as far as they reach. Other outputs start afresh."""
    given = {layer.name: layer.get_weights() for layer in donor.layers if same_outputs or HEAD not in layer.name}
    for layer in model.layers:
        if layer.name in given:
            weights = layer.get_weights()
            for new, old in zip(weights, given[layer.name], strict=True):
                shared = tuple(map(slice, np.minimum(new.shape, old.shape)))
                new[shared] = old[shared]
            layer.set_weights(weights)
