import numpy as np

from keras_iris import open_dataset
from keras_iris.conversion.calibration import calibration_windows
from keras_iris.conversion.qat import train_aware
from keras_iris.models.architectures import write_model
from keras_iris.progress import SILENT
from keras_iris.recipe import Quantisation
from keras_iris.runtime.model_file import model_path
from keras_iris.runtime.network import KerasNetwork
from keras_iris.workflow import export


def with_rare_peaks(model):
    """Make a layer faint, but for rare peaks in one channel that nothing reads, as a dead filter can leave.

    Float hardly changes, but plain int8 spends its whole range on the peaks.
    """
    norm, reader = model.get_layer("encoder0_b_norm"), model.get_layer("encoder0_c_conv")
    gamma, beta, mean, variance = norm.get_weights()
    (kernel,) = reader.get_weights()
    idlest = abs(kernel).sum(axis=(0, 1, 3)).argmin()
    gain = np.where(np.arange(len(beta)) == idlest, 30, 1 / 300)
    beta, kernel = beta / 300, kernel * 300
    beta[idlest], kernel[:, :, idlest] = -30 * 4 * gamma[idlest], 0
    norm.set_weights([gamma, beta, mean, (variance + norm.epsilon) / gain**2 - norm.epsilon])
    reader.set_weights([kernel])


def test_qat_wins_back_what_plain_int8_loses(rendered_set, tmp_path):
    network = KerasNetwork.load(model_path("irunet-mobile", ".keras"))
    with_rare_peaks(network.model)
    parent = tmp_path / "peaky.keras"
    write_model(network.model, network.spec, parent)
    plain, aware = (
        export(parent, tmp_path / qat, [rendered_set], Quantisation(calibration_images=40, qat=qat, qat_steps=60))
        for qat in ("never", "auto")
    )
    assert not plain.passed
    assert plain.figures["noisiest_layers"][0]["layer"].startswith("encoder0_b")
    (before,), (after,) = plain.figures["models"], aware.figures["models"]
    assert after["quantisation_aware"]
    assert before["metrics"]["mask_iou"]["difference"] < -0.1
    assert after["metrics"]["mask_iou"]["difference"] > -0.02
    assert after["undelegated_ops"] == {"xnnpack": [], "gpu": []}


def test_training_takes_the_twin_nearer_to_float_than_its_ranges_alone_do(rendered_set):
    network = KerasNetwork.load(model_path("irunet-mobile", ".keras"))
    windows = calibration_windows(network, open_dataset(rendered_set).samples[:4])
    wanted = np.tanh(network.model.predict_on_batch(windows) / 2)

    def error(steps):
        # Ranges from faint windows clip the real ones, which only learning can make up for.
        twin = train_aware(network, windows * 0.1, lambda step: windows, steps, SILENT)
        return np.abs(np.tanh(twin(windows).numpy() / 2) - wanted).mean()

    assert error(80) < 0.75 * error(1)
