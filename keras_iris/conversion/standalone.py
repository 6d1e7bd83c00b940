"""A `.tflite` that needs none of our code: the int8 network, bit for bit, between float ops."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

from keras_iris.conversion.convert import converter_silenced
from keras_iris.conversion.metadata import METADATA_NAME, model_metadata
from keras_iris.conversion.standalone_graph import INPUT, MEANINGS, TENSORFLOW, standalone_outputs
from keras_iris.files import written_whole
from keras_iris.runtime.model_file import attach_spec, read_spec
from keras_iris.tones import standardise

SIGNATURE = "serving_default"


def write_standalone(int8: Path, path: Path) -> None:
    """The three parts are converted apart and then joined, as the converter would quantise across them."""
    spec, model = read_spec(int8), flatbuffer_utils.read_model_from_bytearray(bytearray(int8.read_bytes()))
    (graph,) = model.subgraphs
    (window,), (logits,) = map(int, graph.inputs), map(int, graph.outputs)
    before = _converted(lambda pixels: {"window": standardise(pixels, TENSORFLOW)}, graph.tensors[window].shape)
    after = _converted(lambda row: standalone_outputs(row[0], spec, TENSORFLOW), graph.tensors[logits].shape)
    first_ops, pixels, prepared = _graft(before, model)
    last_ops, real_logits, outputs = _graft(after, model)
    graph.operators = [
        *first_ops,
        _operator(model, schema.BuiltinOperator.QUANTIZE, 1, prepared["window"], window),
        *graph.operators,
        _operator(model, schema.BuiltinOperator.DEQUANTIZE, 2, logits, real_logits),
        *last_ops,
    ]
    outputs = {name: outputs[name] for name in MEANINGS if name in outputs}
    _sign(model, {INPUT: pixels}, outputs)
    model.metadata, model.metadataBuffer = (
        [_filled(schema.MetadataT(), name=METADATA_NAME, buffer=len(model.buffers))],
        None,
    )
    model.buffers.append(_filled(schema.BufferT(), data=list(model_metadata(spec, list(outputs)))))
    with written_whole(path) as partial:
        partial.write_bytes(flatbuffer_utils.convert_object_to_bytearray(model))
        attach_spec(partial, replace(spec, standalone=True))


def _converted(function: Callable[[Any], dict[str, Any]], shape: Any) -> Any:
    module = tf.Module()
    module.run = tf.function(function, [tf.TensorSpec(shape, tf.float32)], autograph=False)
    with converter_silenced():
        content = tf.lite.TFLiteConverter.from_concrete_functions(
            [module.run.get_concrete_function()], module
        ).convert()
    return flatbuffer_utils.read_model_from_bytearray(bytearray(content))


def _graft(part: Any, model: Any) -> tuple[list[Any], int, dict[str, int]]:
    """Move the part's tensors into the model. Gives its ops, its input and its outputs, renumbered to suit."""
    (source,), (target,), (signature,) = part.subgraphs, model.subgraphs, part.signatureDefs
    first = len(target.tensors)
    for tensor in source.tensors:
        tensor.buffer += len(model.buffers)
    for operator in source.operators:
        operator.opcodeIndex += len(model.operatorCodes)
        operator.inputs = [int(index) + first if index >= 0 else -1 for index in operator.inputs]
        operator.outputs = [int(index) + first for index in operator.outputs]
    target.tensors += source.tensors
    model.buffers += part.buffers
    model.operatorCodes += part.operatorCodes
    outputs = {entry.name.decode(): entry.tensorIndex + first for entry in signature.outputs}
    return source.operators, int(source.inputs[0]) + first, outputs


def _operator(model: Any, code: int, version: int, source: int, result: int) -> Any:
    model.operatorCodes.append(
        _filled(schema.OperatorCodeT(), builtinCode=code, deprecatedBuiltinCode=code, version=version)
    )
    return _filled(schema.OperatorT(), opcodeIndex=len(model.operatorCodes) - 1, inputs=[source], outputs=[result])


def _sign(model: Any, inputs: dict[str, int], outputs: dict[str, int]) -> None:
    (graph,) = model.subgraphs
    graph.inputs, graph.outputs = list(inputs.values()), list(outputs.values())
    for name, index in (inputs | outputs).items():
        graph.tensors[index].name = name
    sides = {
        side: [_filled(schema.TensorMapT(), name=name, tensorIndex=index) for name, index in tensors.items()]
        for side, tensors in (("inputs", inputs), ("outputs", outputs))
    }
    model.signatureDefs = [_filled(schema.SignatureDefT(), signatureKey=SIGNATURE, subgraphIndex=0, **sides)]


def _filled(table: Any, **fields: Any) -> Any:
    vars(table).update(fields)
    return table
