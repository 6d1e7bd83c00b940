"""What is inside a converted model: the layers that int8 hurts most, and the ops that a delegate would not take."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from keras_iris.conversion.convert import Windows, converter_for, converter_silenced
from keras_iris.runtime.network import open_interpreter

WORST_LAYERS, PROBE_WINDOWS = 5, 24
GPU_OPS = frozenset(
    {"ADD", "AVERAGE_POOL_2D", "CONCATENATION", "CONV_2D", "DEPTHWISE_CONV_2D", "EXP", "FULLY_CONNECTED", "LOGISTIC"}
    | {"MAX_POOL_2D", "MAXIMUM", "MINIMUM", "MUL", "PAD", "PRELU", "RELU", "RELU6", "RESHAPE", "RESIZE_BILINEAR"}
    | {"SOFTMAX", "STRIDED_SLICE", "SUB", "TRANSPOSE_CONV", "QUANTIZE", "DEQUANTIZE"}
)
"""From the GPU delegate's documentation. TensorFlow 2.22's own check passes any op, even a 3-D convolution."""


def noisiest_layers(model: Any, calibration: Windows, held_out: Windows) -> list[dict[str, Any]]:
    """By TensorFlow's QuantizationDebugger, for plain int8.

    `error` is the RMS error as a share of the layer's typical value, since no layer's units matter to the next.
    `steps` is the same error in int8 steps: rounding alone gives 0.29.
    """
    probes = held_out[:: max(len(held_out) // PROBE_WINDOWS, 1)]
    table = io.StringIO()
    with converter_silenced():
        debugger = tf.lite.experimental.QuantizationDebugger(
            converter=converter_for(model, "int8", calibration),
            debug_dataset=lambda: ([w[None]] for w in probes),
            debug_options=tf.lite.experimental.QuantizationDebugOptions(layer_direct_compare_metrics={"size": _size}),
        )
        debugger.run()
        debugger.layer_statistics_dump(table)
    layers = []
    for row in csv.DictReader(io.StringIO(table.getvalue())):
        error = float(row["mean_squared_error"]) ** 0.5
        # A fused tensor's name lists every part, each as model/layer/op.
        name = re.sub(r"_\d+$", "", [*row["tensor_name"].split(";")[0].split("/")[:2]][-1])
        name = model.layers[-1].name if name == "Identity" else name
        share, steps = (error / max(float(row[unit]), 1e-12) for unit in ("size", "scale"))
        layers.append({"layer": name, "op": row["op_name"], "error": share, "steps": steps})
    return sorted(layers, key=lambda layer: -layer["error"])[:WORST_LAYERS]


def _size(values: NDArray, *_quantised: Any) -> float:
    """The median, which rare peaks do not move, of what is not zero."""
    return float(np.median(np.abs(values[values != 0]))) if values.any() else 0.0


def undelegated_ops(path: Path) -> dict[str, list[str]]:
    nodes = open_interpreter(path)._get_ops_details()
    return {"xnnpack": _left_by_xnnpack(nodes), "gpu": sorted({n["op_name"] for n in nodes} - GPU_OPS - {"DELEGATE"})}


def _left_by_xnnpack(nodes: list[dict[str, Any]]) -> list[str]:
    """The delegate has taken the ops that lie between the inputs and outputs of the nodes that it added."""
    ops = [node for node in nodes if node["op_name"] != "DELEGATE"]
    maker = {tensor: op for op in ops for tensor in op["outputs"]}
    taken = set()
    for delegate in nodes[len(ops) :]:
        wanted = list(delegate["outputs"])
        while wanted:
            tensor = wanted.pop()
            if tensor in maker and tensor not in delegate["inputs"] and maker[tensor]["index"] not in taken:
                taken.add(maker[tensor]["index"])
                wanted += list(maker[tensor]["inputs"])
    return sorted({op["op_name"] for op in ops if op["index"] not in taken})
