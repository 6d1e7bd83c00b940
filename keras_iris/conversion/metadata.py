"""Standard TFLite metadata, which Android Studio and Netron show.

The library that writes it, tflite-support, ends at Python 3.11, so the few tables needed are laid out here by the
numbers that their fields have in metadata_schema.fbs.
"""

from collections.abc import Sequence

import flatbuffers

from keras_iris.conversion.standalone_graph import INPUT, MEANINGS
from keras_iris.runtime.spec import ModelSpec

METADATA_NAME = "TFLITE_METADATA"
NAME, DESCRIPTION = 0, 1
MODEL_VERSION, MODEL_SUBGRAPHS, MODEL_PARSER_VERSION = 2, 3, 7
SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS = 2, 3
TENSOR_CONTENT, CONTENT_KIND, CONTENT_PROPERTIES, FEATURE_KIND = 3, 0, 1, 1


def model_metadata(spec: ModelSpec, outputs: Sequence[str]) -> bytes:
    builder = flatbuffers.Builder()

    def table(fields: dict[int, str | int]) -> int:
        offsets = {slot: builder.CreateString(v) if isinstance(v, str) else v for slot, v in fields.items()}
        builder.StartObject(max(fields, default=-1) + 1)
        for slot, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
        return int(builder.EndObject())

    def vector(tables: list[int]) -> int:
        builder.StartVector(4, len(tables), 4)
        for offset in reversed(tables):
            builder.PrependUOffsetTRelative(offset)
        return int(builder.EndVector())

    def tensor(name: str) -> int:
        properties = table({})
        builder.StartObject(2)
        builder.PrependUint8Slot(CONTENT_KIND, FEATURE_KIND, 0)
        builder.PrependUOffsetTRelativeSlot(CONTENT_PROPERTIES, properties, 0)
        return table({TENSOR_CONTENT: builder.EndObject(), NAME: name, DESCRIPTION: MEANINGS[name]})

    subgraph = table({SUBGRAPH_INPUTS: vector([tensor(INPUT)]), SUBGRAPH_OUTPUTS: vector(list(map(tensor, outputs)))})
    limits = spec.thresholds
    model = {
        NAME: f"keras-iris {spec.architecture}",
        DESCRIPTION: f"Finds the iris of a human eye. Least confidence: {limits.least_confidence}. "
        f"Least pupil_seen: {limits.pupil_seen}.",
        MODEL_VERSION: str(spec.parent_sha256)[:12],
        MODEL_PARSER_VERSION: "1.0.0",
    }
    builder.Finish(table({**model, MODEL_SUBGRAPHS: vector([subgraph])}), b"M001")
    return bytes(builder.Output())
