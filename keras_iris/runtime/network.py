"""What stands between a window and its logits: LiteRT, tflite-runtime, Keras, or a phone's own interpreter."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from keras_iris.errors import InputError
from keras_iris.quiet import load_keras, native_logs_dropped
from keras_iris.runtime.model_file import is_tflite, model_path, read_spec
from keras_iris.runtime.spec import ModelSpec


class Network(Protocol):
    """Anything that runs a model. Give one to `Segmenter` to use an interpreter of your own."""

    spec: ModelSpec

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        """From a (size, size) window, or (size, size, 3) for RGB, to the model's output without its batch axis."""


@dataclass(frozen=True)
class TensorFormat:
    """How an interpreter stores real numbers. A scale of 0 means as floats."""

    dtype: DTypeLike
    scale: float
    zero_point: int

    def encode(self, values: NDArray[np.float32]) -> NDArray:
        if not self.scale:
            return values.astype(self.dtype)
        steps = values * np.float32(1 / self.scale)
        steps += self.zero_point
        return np.rint(steps, out=steps).clip(-128, 127, out=steps).astype(self.dtype)

    def decode(self, stored: NDArray) -> NDArray[np.float32]:
        values = stored.astype(np.float32)
        if self.scale:
            values -= self.zero_point
            values *= self.scale
        return values


class TFLiteNetwork:
    """It pickles with the file's content, so another process gets the same model whatever has become of the file."""

    def __init__(self, path: Path, reference_kernels: bool = False) -> None:
        """Reference kernels are slow, but give the same bits on every processor."""
        self.__setstate__((network_spec(path), (path, reference_kernels, path.read_bytes())))

    def __getstate__(self) -> tuple[ModelSpec, tuple[Path, bool, bytes]]:
        return self.spec, self._file

    def __setstate__(self, state: tuple[ModelSpec, tuple[Path, bool, bytes]]) -> None:
        self.spec, self._file = state
        path, self.interpreter = self._file[0], open_interpreter(*self._file)
        sources, results = self.interpreter.get_input_details(), self.interpreter.get_output_details()
        hold_to_spec(path, self.spec, *([tensor["shape"].tolist() for tensor in side] for side in (sources, results)))
        (source,), (result,) = sources, results
        self._source, self._result = source["index"], result["index"]
        self._source_format = TensorFormat(source["dtype"], *source["quantization"])
        self._result_format = TensorFormat(result["dtype"], *result["quantization"])
        self._busy = threading.Lock()

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        encoded = np.atleast_3d(self._source_format.encode(window))[None]
        with self._busy:
            self.interpreter.set_tensor(self._source, encoded)
            self.interpreter.invoke()
            stored = self.interpreter.get_tensor(self._result)
        return self._result_format.decode(stored[0])


class KerasNetwork:
    def __init__(self, model: Any, spec: ModelSpec) -> None:
        self.model, self.spec = model, spec

    @classmethod
    def load(cls, path: Path) -> "KerasNetwork":
        spec = read_spec(path)
        if is_tflite(path):
            raise InputError(f"{path}: this needs the float model, a .keras file.")
        load_keras()
        import keras

        try:
            model = keras.saving.load_model(path, compile=False, safe_mode=True)
        except (ValueError, TypeError, OSError, KeyError) as error:
            raise InputError(f"{path}: Keras cannot load it: {str(error).splitlines()[0]}") from error
        hold_to_spec(path, spec, *([tensor.shape for tensor in side] for side in (model.inputs, model.outputs)))
        return cls(model, spec)

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        # Twice over: on some processors oneDNN gives a batch of one to a reference kernel, 100 times slower.
        return np.asarray(self.model.predict_on_batch(np.stack([np.atleast_3d(window)] * 2))[0], np.float32)


def open_network(model: str | Path) -> Network:
    path = model_path(model)
    return TFLiteNetwork(path) if is_tflite(path) else KerasNetwork.load(path)


def network_spec(path: Path) -> ModelSpec:
    """The spec of a file that gives logits."""
    spec = read_spec(path)
    if spec.standalone:
        raise InputError(f"{path}: is a standalone file, for use without keras-iris. Give the model.tflite beside it.")
    return spec


def open_interpreter(path: Path, reference_kernels: bool = False, content: bytes = b"") -> Any:
    module = _interpreter_module()
    kernels = module.OpResolverType.BUILTIN_REF if reference_kernels else module.OpResolverType.AUTO
    try:
        with native_logs_dropped():
            interpreter = module.Interpreter(
                model_content=content or path.read_bytes(), num_threads=1, experimental_op_resolver_type=kernels
            )
            interpreter.allocate_tensors()
    except (ValueError, RuntimeError) as error:
        raise InputError(f"{path}: the interpreter cannot load it: {str(error).splitlines()[0]}") from error
    return interpreter


def hold_to_spec(path: Path, spec: ModelSpec, inputs: list[Sequence[int]], outputs: list[Sequence[int]]) -> None:
    if len(inputs) != 1 or len(outputs) != 1:
        raise InputError(f"{path}: has {len(inputs)} inputs and {len(outputs)} outputs, but must have one of each.")
    try:
        spec.check(tuple(inputs[0][1:]), tuple(outputs[0][1:]))
    except InputError as error:
        raise InputError(f"{path}: {error}.") from error


def _interpreter_module() -> Any:
    try:
        from ai_edge_litert import interpreter
    except ImportError:
        try:
            from tflite_runtime import interpreter  # type: ignore[no-redef]
        except ImportError as error:
            raise InputError("Running a .tflite model needs ai-edge-litert or tflite-runtime; install one.") from error
    return interpreter
