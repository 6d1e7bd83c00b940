"""Which layers quantisation-aware training can take, known without the slow import of tfmot."""

import keras

_CONVOLUTION = ("kernel_size", "strides", "padding", "activation", "use_bias")
_POOLING = ("pool_size", "strides", "padding")
QAT_SETTINGS = {
    "Conv2D": ("filters", "dilation_rate", *_CONVOLUTION),
    "Conv2DTranspose": ("filters", *_CONVOLUTION),
    "DepthwiseConv2D": ("depth_multiplier", "dilation_rate", *_CONVOLUTION),
    "SeparableConv2D": ("filters", "depth_multiplier", "dilation_rate", *_CONVOLUTION),
    "BatchNormalization": ("epsilon", "center", "scale"),
    "ReLU": ("max_value", "negative_slope"),
    "Activation": ("activation",),
    "MaxPooling2D": _POOLING,
    "AveragePooling2D": _POOLING,
    "UpSampling2D": ("size", "interpolation"),
    "ZeroPadding2D": ("padding",),
    "Cropping2D": ("cropping",),
    "Rescaling": ("scale", "offset"),
    "Add": (),
    "Multiply": (),
    "Concatenate": ("axis",),
    "Reshape": ("target_shape",),
    "Dropout": (),
    "SpatialDropout2D": (),
}
"""The layers that quantisation-aware training knows, with the settings that carry over to `tf_keras`."""


def qat_obstacle(model: keras.Model) -> str | None:
    for step in model.operations[1:]:
        if type(step).__name__ not in QAT_SETTINGS:
            return f"Quantisation-aware training does not know {step.name}, a {type(step).__name__} layer."
    return None
