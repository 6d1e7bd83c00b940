"""Every architecture by name, and the float model file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras

from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.models import irunet, mobilenet_unet
from keras_iris.models.blocks import HEAD
from keras_iris.models.mobilenet_encoder import imagenet_weights, load_encoder
from keras_iris.runtime.model_file import attach_spec
from keras_iris.runtime.spec import MAPS, SCORES, ModelSpec

ARCHITECTURES = (*irunet.PRESETS, *mobilenet_unet.PRESETS)


def build_model(
    architecture: str,
    outputs: Sequence[str] = MAPS,
    scores: Sequence[str] = SCORES,
    input_size: int | None = None,
    encoder_weights: Path | None = None,
) -> keras.Model:
    """An untrained network.

    Args:
        architecture: "irunet-mobile", "irunet", "mobilenet-unet" or "kartaloi".
        outputs: the names of its maps.
        scores: the names of the scores that follow them: all, or none.
        input_size: the side of its window, if not the architecture's own.
        encoder_weights: a local copy of MobileNetV2's ImageNet weights, which are otherwise downloaded.
    """
    if architecture in irunet.PRESETS:
        preset = irunet.PRESETS[architecture]
        size = _checked_size(input_size or preset.input_size, 32 if preset.patch_stem else 8)
        return irunet.build_irunet(replace(preset, input_size=size), len(outputs), len(scores))
    if architecture in mobilenet_unet.PRESETS:
        mobile = mobilenet_unet.PRESETS[architecture]
        size = _checked_size(input_size or mobile.input_size, 32)
        model = mobilenet_unet.build_mobilenet_unet(replace(mobile, input_size=size), len(outputs), len(scores))
        load_encoder(model, imagenet_weights(encoder_weights))
        return model
    raise InputError(f"architecture must be one of {', '.join(ARCHITECTURES)}, not {architecture!r}.")


def with_policy(model: keras.Model, policy: str) -> keras.Model:
    """An uncompiled copy that computes under this dtype policy. The logits stay float32."""

    def copied(layer: keras.Layer) -> keras.Layer:
        dtype = "float32" if layer.name.startswith(HEAD) else policy
        return type(layer).from_config(
            layer.get_config() | ({} if isinstance(layer, keras.Model) else {"dtype": dtype})
        )

    copy = keras.models.clone_model(keras.Model(model.input, model.output), clone_function=copied)
    copy.set_weights(model.get_weights())
    return copy


def write_model(model: keras.Model, spec: ModelSpec, path: Path) -> None:
    """In float32, without optimiser state, with its spec inside."""
    with written_whole(path) as partial:
        with_policy(model, "float32").save(partial)
        attach_spec(partial, spec)


def _checked_size(size: int, stride: int) -> int:
    if size < stride or size % stride:
        raise InputError(f"input_size must be a multiple of {stride} for this architecture, not {size}.")
    return size
