"""IRUNet: Li et al., Sensors 21:1434 (2021), section 3.1."""

from dataclasses import dataclass

import keras
from keras import KerasTensor, layers

from keras_iris.models.blocks import bounded, conv_unit, logits_head, with_scores


@dataclass(frozen=True)
class IRUNetPreset:
    input_size: int
    patch_stem: bool
    """Start from 4x4 patches and end at half the input's size, rather than work at full resolution."""
    widths: tuple[int, ...]
    """One interleaved residual block each, with pooling after it."""
    bottleneck_width: int
    dilation_rates: tuple[int, ...]
    fine_encoder: bool = False
    """Clip more of the encoder's peaks, for finer steps in int8."""


PRESETS = {
    "irunet": IRUNetPreset(400, False, (64, 128, 256), 256, (6, 12, 18)),
    "irunet-mobile": IRUNetPreset(128, True, (32, 48, 96), 96, (1, 2, 3), fine_encoder=True),
}


def build_irunet(preset: IRUNetPreset, outputs: int, scores: int) -> keras.Model:
    """A flat functional model from a standardised grey window to the logits of its maps and scores."""
    window = keras.Input((preset.input_size, preset.input_size, 1), name="window")
    x = _stem(window, preset)
    skips = []
    for level, width in enumerate(preset.widths):
        x = _interleaved_residual_block(x, width, f"encoder{level}", preset.fine_encoder)
        skips.append(x)
        x = layers.MaxPooling2D(name=f"encoder{level}_pool")(x)
    x = _aspp_attention(x, preset.bottleneck_width, preset.dilation_rates)
    stages = [x]
    for level, skip in reversed(list(enumerate(skips))):
        stages.append(_decoder_stage(stages[-1], skip, f"decoder{level}"))
    maps = logits_head(stages[-1], outputs, upsample=preset.patch_stem)
    return keras.Model(window, with_scores(maps, stages[:3], scores), name="irunet")


def _stem(x: KerasTensor, preset: IRUNetPreset) -> KerasTensor:
    if preset.patch_stem:
        patches = layers.Conv2D(preset.widths[0], 4, strides=4, use_bias=False, name="stem")(x)
        return bounded(patches, "stem", preset.fine_encoder)
    return conv_unit(x, preset.widths[0], "stem", fine=preset.fine_encoder)


def _interleaved_residual_block(x: KerasTensor, width: int, name: str, fine: bool) -> KerasTensor:
    """Figure 3: three convolutions, with the first one's features added to the last one's."""
    first = conv_unit(x, width, f"{name}_a", fine=fine)
    second = conv_unit(first, width, f"{name}_b", fine=fine)
    third = conv_unit(second, width, f"{name}_c", fine=fine)
    return layers.Add(name=f"{name}_sum")([first, third])


def _aspp_attention(x: KerasTensor, width: int, rates: tuple[int, ...]) -> KerasTensor:
    """Figure 4: dilated convolutions gather context, which then gates the features."""
    x = conv_unit(x, width, "aspp_in")
    branches = [conv_unit(x, width // 2, f"aspp_rate{rate}", dilation=rate) for rate in rates]
    context = conv_unit(layers.Concatenate(name="aspp_join")(branches), width, "aspp_context", kernel=1)
    gate = layers.Activation("sigmoid", name="aspp_gate")(layers.Conv2D(width, 1, name="aspp_score")(context))
    return layers.Add(name="aspp_out")([layers.Multiply(name="aspp_gated")([x, gate]), context])


def _decoder_stage(x: KerasTensor, skip: KerasTensor, name: str) -> KerasTensor:
    """A transposed convolution, then the "process layer" that fuses it with the encoder's features."""
    width = skip.shape[-1]
    x = layers.Conv2DTranspose(width, 2, strides=2, name=f"{name}_up")(x)
    return conv_unit(layers.Add(name=f"{name}_join")([x, skip]), width, name)
