"""Quantisation-aware training. tfmot rejects Keras 3 models, so this trains a twin built on `tf_keras`."""

import os
from collections.abc import Callable
from typing import Any
from unittest import mock

import keras
import numpy as np
import tensorflow as tf

from keras_iris.conversion.convert import Windows
from keras_iris.errors import InputError
from keras_iris.models.blocks import HEAD
from keras_iris.progress import Progress

# Importing tfmot sets TF_USE_LEGACY_KERAS, which must not outlive the import.
with mock.patch.dict(os.environ):
    import tensorflow_model_optimization as tfmot
    import tf_keras
    from tensorflow_model_optimization.python.core.quantization.keras.default_8bit.default_8bit_quantizers import (
        Default8BitConvWeightsQuantizer,
    )

toolkit = tfmot.quantization.keras
LEARNING_RATE = 3e-5
HEADROOM = 4.0
"""A layer's range ends at this many times its 99th percentile. Rare peaks would waste most of the 256 steps."""
LOGIT_LIMIT = 12.0
CONVOLUTIONS = ("Conv2D", "DepthwiseConv2D", "Conv2DTranspose")
SETTINGS = {
    "Conv2D": ("filters", "kernel_size", "strides", "padding", "dilation_rate", "activation", "use_bias"),
    "Conv2DTranspose": ("filters", "kernel_size", "strides", "padding", "activation", "use_bias"),
    "DepthwiseConv2D": ("kernel_size", "strides", "padding", "depth_multiplier", "activation", "use_bias"),
    "BatchNormalization": ("epsilon",),
    "ReLU": ("max_value",),
    "Activation": ("activation",),
    "MaxPooling2D": ("pool_size", "strides", "padding"),
    "ZeroPadding2D": ("padding",),
    "Add": (),
    "Multiply": (),
    "Concatenate": ("axis",),
    "Reshape": ("target_shape",),
}
SCALE_KEEPERS = ("Activation", "MaxPooling2D", "ZeroPadding2D", "Reshape")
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
    model: keras.Model, calibration: Windows, batch: Callable[[int], Windows], steps: int, progress: Progress
) -> Any:
    """A twin that rounds as int8 will, taught to give the float model's maps. So it needs no labels."""
    with toolkit.quantize_scope({"Rounding": Rounding}):
        student = toolkit.quantize_apply(legacy_twin(model, annotated=True))
    _set_ranges(student, model, calibration)
    optimiser = tf_keras.optimizers.Adam(tf_keras.optimizers.schedules.CosineDecay(LEARNING_RATE, steps))

    @tf.function(autograph=False)
    def step(windows: Windows) -> None:
        wanted = tf.sigmoid(model(windows, training=False))
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(wanted, student(windows, training=True)))
        optimiser.apply_gradients(
            zip(tape.gradient(loss, student.trainable_variables), student.trainable_variables, strict=True)
        )

    for index in progress.track("Quantisation-aware training", range(steps), steps):
        step(batch(index))
    return student


def legacy_twin(model: keras.Model, annotated: bool = False) -> Any:
    """The same flat graph and weights on `tf_keras`, with batch norm frozen."""
    source = tf_keras.Input(model.input_shape[1:])
    tensors = {id(model.input): source}
    fused = {
        id(layer.input)
        for layer in model.layers
        if isinstance(layer, keras.layers.BatchNormalization | keras.layers.ReLU)
    }
    for layer in model.layers[1:]:
        kind, config = type(layer).__name__, layer.get_config()
        if kind not in SETTINGS:
            raise InputError(f"Quantisation-aware training does not know {layer.name}, a {kind} layer.")
        settings = {name: config[name] for name in SETTINGS[kind]}
        twin = getattr(tf_keras.layers, kind)(name=layer.name, trainable=kind in CONVOLUTIONS, **settings)
        inputs = keras.tree.map_structure(lambda tensor: tensors[id(tensor)], layer.input)
        tensors[id(layer.output)] = twin(inputs)
        twin.set_weights(layer.get_weights())
        if annotated:
            # TFLite fuses batch norm and ReLU into what precedes them.
            rounds = id(layer.output) not in fused and kind not in SCALE_KEEPERS
            wrapped = toolkit.quantize_annotate_layer(twin, Rounding(kind == "Conv2D", rounds))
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
        limit = LOGIT_LIMIT if name.startswith(HEAD) else HEADROOM * typical
        low, high = max(values.min(), -limit), min(values.max(), limit)
        ranges[name]["min_var"].assign(min(low, 0.0))
        ranges[name]["max_var"].assign(max(high, 1e-3))
