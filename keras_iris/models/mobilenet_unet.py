"""The KartalOI network: a U-Net on MobileNetV2. Khiarak et al. (2023), section 4.1."""

from dataclasses import dataclass

import keras
from keras import layers

from keras_iris.models.blocks import logits_head, with_scores
from keras_iris.models.mobilenet_encoder import encode, inverted_residual


@dataclass(frozen=True)
class MobileNetPreset:
    input_size: int
    frozen_stages: int
    """Of the encoder's seven, counted from the input."""
    expansions: tuple[int, ...]
    """One decoder stage each, from stride 16 up. With four, the maps have the input's size; with three, half."""
    kernel: int
    """Of the transposed convolutions between stages."""


PRESETS = {
    "kartaloi": MobileNetPreset(224, 0, (6, 6, 6, 6), 4),
    "mobilenet-unet": MobileNetPreset(128, 3, (3, 4, 3), 2),
}


def build_mobilenet_unet(preset: MobileNetPreset, outputs: int, scores: int) -> keras.Model:
    """A flat functional model. Its encoder is random until `load_encoder` fills it."""
    window = keras.Input((preset.input_size, preset.input_size, 1), name="window")
    # A standardised grey window has about the mean and deviation that ImageNet's normalisation gives.
    *skips, x = encode(layers.Concatenate(name="rgb")([window] * 3), preset.frozen_stages)
    stages = [x]
    for level, (expansion, skip) in enumerate(zip(preset.expansions, reversed(skips), strict=False)):
        width, name = skip.shape[-1], f"decoder{level}"
        x = layers.Conv2DTranspose(width, preset.kernel, strides=2, padding="same", name=f"{name}_up")(x)
        x = inverted_residual(layers.Concatenate(name=f"{name}_join")([x, skip]), width, expansion, name)
        stages.append(x)
    return keras.Model(
        window, with_scores(logits_head(x, outputs, upsample=True), stages[:3], scores), name="mobilenet_unet"
    )
