"""From a Keras model to a `.tflite` of builtin ops and fixed shapes, with its spec inside."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.lite.python.convert_phase import ConverterError
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.quiet import native_logs_dropped
from keras_iris.recipe import PRECISIONS
from keras_iris.runtime.model_file import attach_spec, sha256
from keras_iris.runtime.spec import ModelSpec

Windows = NDArray[np.float32]
"""Network inputs, (count, size, size, 1)."""


def _traced(model: Any) -> Any:
    # The input's name marks the file as ours, even when its spec has been cut off.
    source = tf.TensorSpec((1, *model.input_shape[1:]), tf.float32, name="keras_iris_window")
    return tf.function(lambda window: model(window, training=False), autograph=False).get_concrete_function(source)


def converter_for(model: Any, precision: str, calibration: Windows | None = None) -> Any:
    if precision not in PRECISIONS:
        raise InputError(f"precision must be one of {', '.join(PRECISIONS)}, not {precision!r}.")
    converter = tf.lite.TFLiteConverter.from_concrete_functions([convert_variables_to_constants_v2(_traced(model))])
    if precision != "float32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if precision == "dynamic":
        # The newer quantiser gives transposed convolutions int8 kernels, which tflite-runtime 2.14 rejects.
        converter.experimental_new_dynamic_range_quantizer = False
    if precision == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if precision == "int8":
        if calibration is None:
            raise InputError("int8 needs training images to calibrate on.")
        converter.representative_dataset = lambda: ([window[None]] for window in calibration)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter


def converted(model: Any, precision: str, calibration: Windows | None = None) -> bytes:
    """The flatbuffer, or an InputError that names the layers which the phone runtimes lack."""
    try:
        with converter_silenced():
            return bytes(converter_for(model, precision, calibration).convert())
    except (ConverterError, RuntimeError) as error:
        lacking = set(re.findall(r"'tf\.(\w+)' op", str(error)))
        places = " ".join(op.name for op in _traced(model).graph.get_operations() if op.type in lacking)
        names = [layer.name for layer in model.layers if re.search(rf"/{re.escape(layer.name)}(_\d+)?/", places)]
        cause = ", ".join(names or lacking) or str(error).strip().splitlines()[0][:200]
        raise InputError(f"This model cannot be converted to {precision} with TFLite's builtin ops: {cause}") from error


def write_tflite(
    model: Any, spec: ModelSpec, parent: Path, path: Path, precision: str, calibration: Windows | None = None
) -> None:
    """`parent` is the float `.keras` file that the result will be validated against."""
    flatbuffer = converted(model, precision, calibration)
    with written_whole(path) as partial:
        partial.write_bytes(flatbuffer)
        attach_spec(partial, replace(spec, precision=precision, parent_sha256=sha256(parent)))


@contextlib.contextmanager
def converter_silenced() -> Iterator[None]:
    with native_logs_dropped(), warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        yield
