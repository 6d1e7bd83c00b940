"""Giving any Keras model a spec, so that every command takes it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras

from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.runtime.model_file import DEFAULT_MODEL, attach_spec, model_path, read_spec
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.spec import NORMALISATION, ModelSpec


def save_model(
    model: keras.Model,
    path: str | Path,
    outputs: Sequence[str] | None = None,
    normalisation: str | None = None,
    activation: str | None = None,
    like: str | Path | None = None,
) -> ModelSpec:
    """Save a functional or Sequential model with its spec, and give that spec.

    Its input is (batch, size, size, 1) for grey or (batch, size, size, 3) for RGB, and its output is
    (batch, cells, cells, maps). Its pixels must be prepared here as they were in training, so say how.

    Args:
        model: built from Keras's own layers, since the file is loaded in safe mode.
        path: a `.keras` file. One that exists is replaced.
        outputs: the name of each map, among "mask", "exposed_iris", "pupil", "limbus" and "opening".
        normalisation: "0-1", "0-255" or "-1-1" for a model trained elsewhere. The default is "root-standardised",
            which is what `train` and `open_batches` give a new model.
        activation: "logits" or "probabilities". The default goes by whether the last layer is a sigmoid.
        like: for one of our models that Keras has loaded, the file that it came from, whose spec it gets back.

    Example:
        >>> save_model(unet, "own.keras", outputs=("mask",), normalisation="0-1")
    """
    path = Path(path)
    if path.suffix != ".keras":
        raise InputError(f"{path}: the name must end in .keras.")
    if len(getattr(model, "inputs", None) or ()) != 1 or len(model.outputs) != 1:
        raise InputError(
            "The model must be functional or Sequential, starting at keras.Input, with one input and output."
        )
    source, result = (tuple(tensors[0].shape[1:]) for tensors in (model.inputs, model.outputs))
    if like or (outputs is None and len(result) == 1):
        spec = replace(read_spec(model_path(like or DEFAULT_MODEL, ".keras")), provenance={})
        spec = spec if like else replace(spec, architecture=model.name, input_size=source[0])
    else:
        spec = _spec_of(model, source, outputs, normalisation or NORMALISATION, activation)
    try:
        spec.check(source, result)
    except InputError as error:
        raise InputError(f"The model does not fit: {error}.") from error
    with written_whole(path) as partial:
        keras.Model(model.inputs[0], model.outputs[0], name=model.name).save(partial)  # Without optimiser state.
        attach_spec(partial, spec)
        try:
            KerasNetwork.load(partial)
        except InputError as error:
            raise InputError(str(error).replace(str(partial), str(path))) from error
    return spec


def _spec_of(
    model: keras.Model,
    source: tuple[int, ...],
    outputs: Sequence[str] | None,
    normalisation: str,
    activation: str | None,
) -> ModelSpec:
    if len(source) != 3 or not source[0] or source[0] != source[1] or source[2] not in (1, 3):
        raise InputError(f"The model's input must be a square of fixed size with 1 or 3 channels, not {source}.")
    if outputs is None or isinstance(outputs, str):
        raise InputError('Name the model\'s maps, as in outputs=("mask",).')
    last = getattr(model.layers[-1], "activation", None)
    if activation is None and (last is keras.activations.softmax or isinstance(model.layers[-1], keras.layers.Softmax)):
        raise InputError('The model ends in a softmax. Slice off its background, and give activation="probabilities".')
    activation = activation or ("probabilities" if last is keras.activations.sigmoid else "logits")
    colour = "rgb" if source[2] == 3 else "luma"
    return ModelSpec(
        model.name, source[0], tuple(outputs), colour=colour, normalisation=normalisation, activation=activation
    )
