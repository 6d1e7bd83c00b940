"""Layers that both architectures use."""

from collections.abc import Sequence

from keras import KerasTensor, constraints, initializers, layers

HEAD = "logits"
"""The start of the last layers' names. They stay float32 under mixed precision."""
SCORE_WIDTH = 96
FINE_GAIN = 1.5
"""Makes int8's steps finer against the signal. A lower top would too, but TFLite fuses only a ReLU that stops at 6."""


def conv_unit(
    x: KerasTensor, width: int, name: str, kernel: int = 3, dilation: int = 1, fine: bool = False
) -> KerasTensor:
    x = layers.Conv2D(width, kernel, padding="same", dilation_rate=dilation, use_bias=False, name=f"{name}_conv")(x)
    return bounded(x, name, fine)


def bounded(x: KerasTensor, name: str, fine: bool) -> KerasTensor:
    """Batch norm, and a ReLU that stops at six deviations (four, if `fine`), so that no peak wastes int8's steps.

    The norm's gain is not learned. Weight decay would shrink it, until no peak came near the ReLU's top.
    """
    x = layers.BatchNormalization(
        momentum=0.95,
        scale=fine,
        gamma_initializer=initializers.Constant(FINE_GAIN),
        gamma_constraint=constraints.MinMaxNorm(FINE_GAIN, FINE_GAIN, axis=()),
        name=f"{name}_norm",
    )(x)
    return layers.ReLU(6.0, name=f"{name}_relu")(x)


def logits_head(x: KerasTensor, outputs: int, upsample: bool) -> KerasTensor:
    """It starts out saying "background"."""
    options = {"bias_initializer": initializers.Constant(-2.0), "padding": "same", "dtype": "float32"}
    if not upsample:
        return layers.Conv2D(outputs, 1, name=HEAD, **options)(x)
    # A 6x6 transposed convolution of stride 2, in a form that XNNPACK runs several times faster with so few outputs:
    # each cell gives two pixels of an even row and two of an odd one, and a reshape puts them in place.
    rows = [layers.Conv2D(2 * outputs, 3, name=f"{HEAD}_{name}", **options)(x) for name in ("even", "odd")]
    both = layers.Concatenate(axis=2, name=f"{HEAD}_rows", dtype="float32")(rows)
    return layers.Reshape((2 * x.shape[1], 2 * x.shape[2], outputs), name=HEAD, dtype="float32")(both)


def with_scores(maps: KerasTensor, features: Sequence[KerasTensor], scores: int) -> KerasTensor:
    """One row of logits: the maps, then numbers that speak of the whole window, from the peaks of these features."""
    if not scores:
        return maps
    peaks = []
    for level, x in enumerate(features):
        x = conv_unit(x, min(x.shape[-1], SCORE_WIDTH), f"scores{level}", kernel=1)
        peaks.append(layers.MaxPooling2D(x.shape[1], name=f"scores{level}_peak")(x) if x.shape[1] > 1 else x)
    x = layers.Conv2D(SCORE_WIDTH, 1, name="scores_mix")(layers.Concatenate(name="scores_join")(peaks))
    x = layers.Conv2D(scores, 1, name=f"{HEAD}_scores", dtype="float32")(layers.ReLU(6.0, name="scores_relu")(x))
    rows = [layers.Reshape((-1,), name=f"{HEAD}_row{i}", dtype="float32")(part) for i, part in enumerate((maps, x))]
    return layers.Concatenate(name=f"{HEAD}_all", dtype="float32")(rows)
