"""Quantisation-aware training. tfmot rejects Keras 3 models, so this trains a twin built on `tf_keras`."""

import os
import re
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from keras_iris.conversion.convert import Windows
from keras_iris.conversion.qat_layers import QAT_SETTINGS, qat_obstacle
from keras_iris.conversion.standalone_graph import TENSORFLOW
from keras_iris.errors import InputError
from keras_iris.models.blocks import HEAD
from keras_iris.progress import Progress
from keras_iris.runtime.feeding import as_logits
from keras_iris.runtime.network import KerasNetwork

# Importing tfmot sets this, which must not outlive the import.
_legacy_setting = os.environ.get("TF_USE_LEGACY_KERAS")
try:
    import tensorflow_model_optimization as tfmot
    import tf_keras
    from tensorflow_model_optimization.python.core.quantization.keras.default_8bit.default_8bit_quantizers import (
        Default8BitConvWeightsQuantizer,
    )
finally:
    os.environ.pop("TF_USE_LEGACY_KERAS", None)
    if _legacy_setting is not None:
        os.environ["TF_USE_LEGACY_KERAS"] = _legacy_setting

toolkit = tfmot.quantization.keras
LEARNING_RATE = 1e-5
"""At higher rates the kernels drift from float by more than they win back."""
HEADROOM = 4.0
"""A layer's range ends at this many times its 99th percentile. Rare peaks would waste most of the 256 steps."""
LOGIT_LIMIT = 12.0
SCORE_WEIGHT = 0.02
"""Of each score's cross-entropy, beside the mean of the maps'."""
CONVOLUTIONS = ("Conv2D", "DepthwiseConv2D", "Conv2DTranspose", "SeparableConv2D")
SCALE_KEEPERS = (
    "Activation",
    "MaxPooling2D",
    "AveragePooling2D",
    "UpSampling2D",
    "ZeroPadding2D",
    "Cropping2D",
    "Reshape",
)
"""These keep their input's scale, or have a fixed one."""


class HeldRange(toolkit.quantizers.MovingAverageQuantizer):  # type: ignore[name-defined]
    """Keeps the range that it is given. A moving one would follow every peak."""

    def __call__(self, inputs: Any, training: bool, weights: dict[str, Any], **options: Any) -> Any:
        return super().__call__(inputs, False, weights, **options)


class Rounding(toolkit.QuantizeConfig):  # type: ignore[name-defined]
    """What one layer rounds. tfmot's own scheme has no Multiply, and rounds depthwise kernels per tensor."""

    def __init__(self, kernel: bool, output: bool) -> None:
        self.kernel, self.output = kernel, output

    def get_weights_and_quantizers(self, layer: Any) -> list[tuple[Any, Any]]:
        return [(layer.kernel, Default8BitConvWeightsQuantizer())] if self.kernel else []

    def set_quantize_weights(self, layer: Any, weights: list[Any]) -> None:
        if self.kernel:
            layer.kernel = weights[0]

    def get_output_quantizers(self, layer: Any) -> list[Any]:
        return [HeldRange(8, per_axis=False, symmetric=False, narrow_range=False)] if self.output else []

    def get_activations_and_quantizers(self, layer: Any) -> list[Any]:
        return []

    def set_quantize_activations(self, layer: Any, activations: list[Any]) -> None:
        """Activations are layers of their own here, so their outputs are what is rounded."""

    def get_config(self) -> dict[str, bool]:
        return {"kernel": self.kernel, "output": self.output}


def train_aware(
    network: KerasNetwork, calibration: Windows, batch: Callable[[int], Windows], steps: int, progress: Progress
) -> Any:
    """A twin that rounds as int8 will, taught to give the float model's answers. So it needs no labels."""
    model, scores = network.model, len(network.spec.scores)
    weights = np.ones(model.output_shape[1:], np.float32)
    weights /= weights.size
    weights.reshape(-1)[weights.size - scores :] = SCORE_WEIGHT
    student = _rounding_twin(model, kernels=True)
    _set_ranges(student, model, calibration)
    optimiser = tf_keras.optimizers.Adam(tf_keras.optimizers.schedules.CosineDecay(LEARNING_RATE, steps))

    @tf.function(autograph=False)
    def step(windows: Windows) -> None:
        wanted = tf.sigmoid(as_logits(model(windows, training=False), network.spec, TENSORFLOW))
        with tf.GradientTape() as tape:
            logits = as_logits(student(windows, training=True), network.spec, TENSORFLOW)
            errors = tf.nn.sigmoid_cross_entropy_with_logits(wanted, logits)
            loss = tf.reduce_sum(tf.reduce_mean(errors, axis=0) * weights)
        optimiser.apply_gradients(
            zip(tape.gradient(loss, student.trainable_variables), student.trainable_variables, strict=True)
        )

    for index in progress.track("Quantisation-aware training", range(steps), steps):
        step(batch(index))
    # The converter rounds the kernels to the same steps, but it widens those of a nearly dead channel. Held to the
    # student's, that channel's bias would overflow.
    result = _rounding_twin(model, kernels=False)
    for taught, layer in zip(student.layers, result.layers, strict=True):
        learned = {_short_name(weight): weight for weight in taught.weights}
        for weight in layer.weights:
            weight.assign(learned[_short_name(weight)])
    return result


def _short_name(weight: Any) -> str:
    """Without its layer's name, which `tf_keras` numbers afresh in each twin."""
    return re.sub(r"^.*/(quantize_layer(_\d+)?)?", "", weight.name)


def _rounding_twin(model: keras.Model, kernels: bool) -> Any:
    with toolkit.quantize_scope({"Rounding": Rounding}):
        return toolkit.quantize_apply(legacy_twin(model, annotated=True, kernels=kernels))


def legacy_twin(model: keras.Model, annotated: bool = False, kernels: bool = True) -> Any:
    """The same flat graph and weights on `tf_keras`, with batch norm frozen."""
    if obstacle := qat_obstacle(model):
        raise InputError(obstacle)
    source = tf_keras.Input(model.input_shape[1:])
    tensors = {id(model.input): source}
    fused = {
        id(layer.input)
        for layer in model.layers
        if isinstance(layer, keras.layers.BatchNormalization | keras.layers.ReLU)
    }
    for layer in model.layers[1:]:
        kind, config = type(layer).__name__, layer.get_config()
        if "Dropout" in kind:
            tensors[id(layer.output)] = tensors[id(layer.input)]
            continue
        settings = {name: config[name] for name in QAT_SETTINGS[kind]}
        twin = getattr(tf_keras.layers, kind)(name=layer.name, trainable=kind in CONVOLUTIONS, **settings)
        inputs = keras.tree.map_structure(lambda tensor: tensors[id(tensor)], layer.input)
        tensors[id(layer.output)] = twin(inputs)
        twin.set_weights(layer.get_weights())
        if annotated:
            # TFLite fuses batch norm and ReLU into what precedes them.
            rounds = id(layer.output) not in fused and kind not in SCALE_KEEPERS
            wrapped = toolkit.quantize_annotate_layer(twin, Rounding(kernels and kind == "Conv2D", rounds))
            wrapped.trainable = kind in CONVOLUTIONS
            tensors[id(layer.output)] = wrapped(inputs)
    return tf_keras.Model(source, tensors[id(model.output)])


def _set_ranges(student: Any, model: keras.Model, calibration: Windows) -> None:
    """From the float model's activations on the calibration windows."""
    ranges = {
        wrapper.layer.name: wrapper._output_quantizer_vars
        for wrapper in student.layers
        if isinstance(wrapper, toolkit.QuantizeWrapperV2) and wrapper._output_quantizers
    }
    probe = keras.Model(model.input, {name: model.get_layer(name).output for name in ranges})
    windows = calibration[:: max(len(calibration) // 48, 1)]
    for name, values in probe.predict(windows, batch_size=8, verbose=0).items():
        typical = np.percentile(np.abs(values[values != 0]), 99) if values.any() else 0.0
        low, high = max(values.min(), -HEADROOM * typical), min(values.max(), HEADROOM * typical)
        if name.startswith(HEAD):
            low, high = -LOGIT_LIMIT, LOGIT_LIMIT  # One range for all, so that joining them rounds nothing again.
        ranges[name]["min_var"].assign(min(low, 0.0))
        ranges[name]["max_var"].assign(max(high, 1e-3))
