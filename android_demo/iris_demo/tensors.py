"""The shape and the number format of a `.tflite` file's input and output, which LiteRT.js does not tell."""

import struct

import numpy as np

from keras_iris.runtime.network import TensorFormat

Tensor = tuple[list[int], TensorFormat]
# The fields' numbers in the TFLite schema.
SUBGRAPHS, TENSORS, INPUTS, OUTPUTS, SHAPE, TYPE, QUANTISATION, SCALE, ZERO_POINT = 2, 0, 1, 2, 0, 1, 4, 2, 3
TYPES = {0: np.float32, 9: np.int8}


class _Table:
    def __init__(self, content: bytes, pointer: int) -> None:
        self.content = content
        self.start = pointer + self._read("I", pointer)

    def byte(self, field: int) -> int:
        return self.content[place] if (place := self._place(field)) else 0

    def table(self, field: int, index: int | None = None) -> "_Table | None":
        place = self._place(field)
        return _Table(self.content, place if index is None else self._first(place) + 4 * index) if place else None

    def numbers(self, field: int, kind: str) -> list:
        if not (place := self._place(field)):
            return []
        return list(
            struct.unpack_from(f"<{self._read('I', self._first(place) - 4)}{kind}", self.content, self._first(place))
        )

    def _first(self, place: int) -> int:
        return place + self._read("I", place) + 4

    def _place(self, field: int) -> int:
        layout = self.start - self._read("i", self.start)
        offset = self._read("H", layout + 4 + 2 * field) if 4 + 2 * field < self._read("H", layout) else 0
        return offset and self.start + offset

    def _read(self, kind: str, place: int) -> int:
        return struct.unpack_from(f"<{kind}", self.content, place)[0]


def tensors_of(content: bytes) -> tuple[list[Tensor], list[Tensor]]:
    """The inputs and the outputs."""
    graph = _Table(content, 0).table(SUBGRAPHS, 0)

    def described(index: int) -> Tensor:
        tensor = graph.table(TENSORS, index)
        steps = tensor.table(QUANTISATION)
        scale, zero = (steps.numbers(SCALE, "f"), steps.numbers(ZERO_POINT, "q")) if steps else ([], [])
        return tensor.numbers(SHAPE, "i"), TensorFormat(TYPES[tensor.byte(TYPE)], (scale or [0.0])[0], (zero or [0])[0])

    return [described(i) for i in graph.numbers(INPUTS, "i")], [described(i) for i in graph.numbers(OUTPUTS, "i")]
