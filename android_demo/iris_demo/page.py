"""What the browser app's worker calls. Pixels and tensors cross as bytes. `Any` stands for a JavaScript object."""

import csv
import io
import json
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_demo import self_test
from iris_demo.analysis import Analyser
from iris_demo.tensors import tensors_of
from keras_iris import InputError, Segmenter, matching
from keras_iris.drawing import COLOURS, MASK_OPACITY
from keras_iris.matching.picture import draw_comparison
from keras_iris.measures import unwrap
from keras_iris.measures.rows import MAIN_COLUMNS, MORE_COLUMNS, as_cell, eye_row
from keras_iris.runtime.model_file import is_tflite
from keras_iris.runtime.network import hold_to_spec, network_spec

COLUMNS = ("source", "time", "eye", "state", *MAIN_COLUMNS, *MORE_COLUMNS)
BENCHMARK_ROUNDS = 30
Reply = tuple[str, bytes]
"""JSON, and pixels that go with it."""


class BrowserNetwork:
    """litert.js's runner behind the runtime's `Network` protocol."""

    def __init__(self, path: Path) -> None:
        self.spec = network_spec(path)
        if not is_tflite(path):
            raise InputError(f"{path}: this needs a converted model, a .tflite file.")
        inputs, outputs = tensors_of(path.read_bytes())
        hold_to_spec(path, self.spec, [shape for shape, _ in inputs], [shape for shape, _ in outputs])
        ((source_shape, self._source),), ((result_shape, self._result),) = inputs, outputs
        self.path = path
        self.window = np.empty(source_shape[1:], self._source.dtype)
        self.logits = np.empty(result_shape[1:], self._result.dtype)
        self.invoke: Any = None
        """Set by the worker: it reads `window` and fills `logits`, in place."""

    @classmethod
    def from_bytes(cls, name: str, content: Any) -> "BrowserNetwork":
        """Into Python's own file system, which lives only in the page's memory."""
        path = Path(tempfile.mkdtemp()) / (Path(name).name or "model.tflite")
        path.write_bytes(content.to_bytes())
        try:
            return cls(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        self.window[:] = np.atleast_3d(self._source.encode(window))
        self.invoke()
        return self._result.decode(self.logits)


class Page:
    def __init__(self, network: BrowserNetwork) -> None:
        self.network = network
        self._analysers = {False: Analyser(network, None), True: Analyser(network, network.spec.boundaries[-1])}

    def about(self) -> Reply:
        spec = self.network.spec
        model = f"{self.network.path.name} ({spec.architecture}, {spec.precision})"
        return json.dumps({"model": model, "colours": COLOURS, "opacity": MASK_OPACITY}), b""

    def analyse(self, picture: Any, scan_and_cluster: bool, live: bool, restart: bool) -> Reply:
        """The pixels are each eye's mask in turn, within its box."""
        analyser, pixels = self._analysers[scan_and_cluster], _pixels(picture)
        if restart:
            analyser.forget()
        analysis = analyser.frame(pixels) if live else analyser.still(pixels)
        eyes, masks = [], []
        for sighting in analysis.sightings:
            entry: dict[str, Any] = {"row": {"eye": sighting.number, "state": sighting.state}}
            if eye := sighting.eye:
                rows, columns = eye.mask_box
                entry |= {"pupil": eye.pupil and asdict(eye.pupil), "limbus": eye.limbus and asdict(eye.limbus)}
                entry["box"] = [columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start]
                entry["row"] |= eye_row(eye.to_json(), scale=picture.scale)
                masks.append(eye.iris[rows, columns].tobytes())
            eyes.append(entry)
        times = sum(analysis.milliseconds.values())
        return json.dumps({"eyes": eyes, "boundary": analysis.boundary, "milliseconds": times}), b"".join(masks)

    def table(self, rows: str) -> Reply:
        text = io.StringIO()
        table = csv.DictWriter(text, COLUMNS)
        table.writeheader()
        table.writerows({**row, "source": as_cell(row["source"])} for row in json.loads(rows))
        return json.dumps(text.getvalue()), b""

    def compare(self, first: Any, second: Any) -> Reply:
        """The codes live only as long as this call."""
        codes, strips = [], []
        for which, pixels in (("first", _pixels(first)), ("second", _pixels(second))):
            try:
                eye = matching.only_eye(Segmenter(self.network).segment_all(pixels))
                codes.append(matching.encode(pixels, eye))
            except InputError as error:
                return json.dumps({"verdict": "cannot tell", "detail": f"In the {which} picture: {error}"}), b""
            strips.append(unwrap(pixels, eye))
        found = matching.compare(*codes)
        drawn = draw_comparison(*strips, found)
        reply = {"verdict": found.verdict, "detail": found.detail, "width": drawn.shape[1]}
        return json.dumps(reply), np.pad(drawn, ((0, 0), (0, 0), (0, 1)), constant_values=255).tobytes()

    def check_device(self, samples: Any) -> Reply:
        """`samples` holds the self-test's pictures, decoded, by name."""
        pictures = {name: _pixels(getattr(samples, name)) for name in self_test.SAMPLE_NAMES}
        if self_test.has_results_for(self.network.path):
            verdict = self_test.run(lambda _: self.network, lambda path: pictures[path.stem], self.network.path)
            outcome, report = "passed" if verdict.passed else "failed", verdict.report
        else:
            outcome = "not compared"
            report = "The desktop's results for this model are not here. To have them, build with: make web MODEL=FILE"
        return json.dumps({"outcome": outcome, "report": report, "times": self._benchmark(pictures["open"])}), b""

    def _benchmark(self, picture: NDArray) -> dict[str, float]:
        """Mean milliseconds, with the mask made, on that picture at twice its size in a 640x480 frame."""
        frame = np.pad(picture.repeat(2, axis=0).repeat(2, axis=1), ((0, 480), (0, 640)), mode="edge")[
            :480, :640
        ].copy()
        analyser, window = Analyser(self.network, None), np.zeros(self.network.window.shape, np.float32)
        analyser.frame(frame)
        jobs = {
            "Network pass": lambda: self.network(window),
            "Tracked 640x480 frame": lambda: analyser.frame(frame),
            "Still 640x480 picture": lambda: analyser.still(frame),
        }
        times = {}
        for name, job in jobs.items():
            job()
            began = time.perf_counter()
            for _ in range(BENCHMARK_ROUNDS):
                job()
            times[name] = 1000 * (time.perf_counter() - began) / BENCHMARK_ROUNDS
        return times


def _pixels(picture: Any) -> NDArray[np.uint8]:
    pixels = np.empty((picture.height, picture.width), np.uint8)
    picture.grey.assign_to(pixels)
    return pixels
