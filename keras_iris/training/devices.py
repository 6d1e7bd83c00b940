"""GPUs, mixed precision and `tf.distribute`: the only part of training that imports TensorFlow."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import keras
from joblib import cpu_count

MOST_FEED_PROCESSES = 16


@dataclass(frozen=True)
class Devices:
    description: str
    accelerated: bool
    scope: Callable[[], Any] = contextlib.nullcontext
    """Build and compile the model inside this context."""
    loss_scaler: type[keras.optimizers.LossScaleOptimizer] = keras.optimizers.LossScaleOptimizer

    @property
    def policy(self) -> str:
        return "mixed_float16" if self.accelerated else "float32"

    @property
    def feed_processes(self) -> int:
        """A CPU is slower than its feed, and needs its cores for itself."""
        return min(cpu_count(), MOST_FEED_PROCESSES) if self.accelerated else 1

    def scaled(self, optimiser: keras.Optimizer) -> keras.Optimizer:
        """In float16, small gradients vanish unless the loss is scaled up."""
        return self.loss_scaler(optimiser) if self.accelerated else optimiser


class MirroredLossScaler(keras.optimizers.LossScaleOptimizer):
    """Keras looks for an overflow only on the first replica, so one on any other is passed to it."""

    def apply(self, grads: Sequence[Any], trainable_variables: Any = None) -> None:
        import tensorflow as tf

        overflows = tf.distribute.get_replica_context().all_reduce("sum", tf.cast(~self.check_finite(grads), "float32"))
        first, *rest = grads
        super().apply([tf.where(overflows > 0, float("nan"), first), *rest], trainable_variables)


def find_devices() -> Devices:
    """Every GPU that the backend sees, or else the CPU."""
    if keras.backend.backend() != "tensorflow":
        first = keras.distribution.list_devices()[0]
        return Devices(f"{first} through {keras.backend.backend()}", not first.startswith("cpu"))
    import tensorflow as tf

    gpus = [device.name for device in tf.config.list_logical_devices("GPU")]
    if len(gpus) > 1:
        return mirrored(gpus, accelerated=True)
    return Devices("one GPU, in mixed precision" if gpus else "the CPU", bool(gpus))


def mirrored(names: Sequence[str], accelerated: bool) -> Devices:
    import tensorflow as tf

    scope = tf.distribute.MirroredStrategy(list(names)).scope
    return Devices(f"{len(names)} mirrored devices", accelerated, scope, MirroredLossScaler)
