"""What the app's Java calls. Pixels and tensors cross as bytes. The `Any` arguments are Java objects."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_demo import self_test
from iris_demo.analysis import Analyser
from keras_iris.drawing import draw_overlay
from keras_iris.runtime.network import TensorFormat, hold_to_spec, network_spec

OWN_MODEL = Path(__file__).parent / "own-model.tflite"
"""Gradle puts the file of its irisModel property here."""


class JavaNetwork:
    """Java's `LiteRtNetwork` behind the runtime's `Network` protocol."""

    def __init__(self, path: Path, host: Any) -> None:
        self.spec = network_spec(path)
        self._interpreter = host.openNetwork(str(path))
        hold_to_spec(path, self.spec, [list(self._interpreter.input.shape)], [list(self._interpreter.output.shape)])
        self._source, self._result = _format(self._interpreter.input), _format(self._interpreter.output)
        self._result_shape = tuple(self._interpreter.output.shape)[1:]

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        stored = self._interpreter.run(self._source.encode(window).tobytes())
        return self._result.decode(np.frombuffer(stored, self._result.dtype).reshape(self._result_shape))


@dataclass(frozen=True)
class Finding:
    """The fields of Java's `Finding`."""

    rgba: bytes
    width: int
    height: int
    report: str


class Bridge:
    def __init__(self, host: Any) -> None:
        self._host = host
        self._model = OWN_MODEL if OWN_MODEL.exists() else self_test.MODEL
        self._networks: dict[Path, JavaNetwork] = {}
        network = self._network(self._model)
        # With no method named, a model that gives only a mask uses Scan-and-Cluster; the report says which ran.
        self._by_maps, self._by_scan = Analyser(network, None), Analyser(network, network.spec.boundaries[-1])

    def opening_picture(self) -> str:
        return str(self_test.SAMPLES / "open.png")

    def analyse(self, picture: Any, scan_and_cluster: bool, live: bool) -> Finding:
        pixels = upright_pixels(picture)
        analyser = self._by_scan if scan_and_cluster else self._by_maps
        analysis = analyser.frame(pixels) if live else analyser.still(pixels)
        height, width = analysis.mask.shape
        heading = f"{self._model.stem}, {analysis.boundary}, {width} x {height}"
        rgba = np.full((height, width, 4), 255, np.uint8)
        rgba[..., :3] = draw_overlay(pixels, analysis.eyes)
        return Finding(
            rgba.tobytes(),
            width,
            height,
            "\n".join([analysis.describe_eyes(), heading, analysis.describe_times()]),
        )

    def self_test(self) -> str:
        report = self_test.run(self._network, lambda path: upright_pixels(self._host.decode(str(path)))).report
        if self._model == OWN_MODEL:
            report += "\n\nNOT TESTED: your own model, which the main screen uses."
        return report

    def _network(self, path: Path) -> JavaNetwork:
        if path not in self._networks:
            self._networks[path] = JavaNetwork(path, self._host)
        return self._networks[path]


def upright_pixels(picture: Any) -> NDArray[np.uint8]:
    """A view of Java's `Picture`. Strides, because a camera pads every row but the last."""
    rows = np.ndarray(
        (picture.height, picture.width, picture.channels),
        np.uint8,
        np.frombuffer(picture.bytes, np.uint8),
        strides=(picture.rowBytes, picture.channels, 1),
    )
    return np.rot90(rows, -picture.clockwiseDegrees // 90)


def _format(tensor: Any) -> TensorFormat:
    return TensorFormat(np.dtype(str(tensor.dataType).lower()), float(tensor.scale), int(tensor.zeroPoint))
