"""A run's history as a picture and as TensorBoard logs."""

from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure
from tensorboard.summary import Writer

from keras_iris.files import written_whole
from keras_iris.training.fit import Round


def draw_curves(history: list[Round], path: Path) -> None:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    losses, overlap = figure.subplots(1, 2)
    steps = [entry.step for entry in history]
    losses.plot(steps, [entry.loss for entry in history], ".-", label="training (augmented)")
    losses.plot(steps, [entry.validation_loss for entry in history], ".-", label="validation")
    losses.set(xlabel="step", ylabel="loss")
    losses.legend()
    overlap.plot(steps, [entry.validation_iou for entry in history], ".-", color="C1")
    overlap.set(xlabel="step", ylabel="validation IoU of the maps")
    with written_whole(path) as partial:
        figure.savefig(partial, dpi=100)


def log_round(entry: Round, folder: Path) -> None:
    writer = Writer(str(folder))
    for tag, value in asdict(entry).items():
        if tag != "step":
            writer.add_scalar(tag, value, entry.step)
    writer.close()
