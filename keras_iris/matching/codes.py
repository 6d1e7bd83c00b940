"""An iris code, and a file of them."""

import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keras_iris.errors import InputError

FORMAT_VERSION = 1
ROWS, COLUMNS, WAVELENGTH, BANDWIDTH, WEAKEST_SHARE = 16, 256, 20, 0.5, 0.2
SETTINGS = f"log-Gabor {ROWS}x{COLUMNS}, wavelength {WAVELENGTH}, bandwidth {BANDWIDTH}, weakest {WEAKEST_SHARE}"
PACKED_SHAPE = (2, COLUMNS, 2 * ROWS // 8)


@dataclass(frozen=True, eq=False)
class Code:
    """The texture of one iris, in 2 kB.

    Attributes:
        packed: the signs of its filtered strip, then which of them count, eight to a byte.
        settings: those that made it. Only codes with the same ones can be compared.
    """

    packed: NDArray[np.uint8]
    settings: str = SETTINGS


def save_codes(path: str | Path, codes: Mapping[str, Code]) -> None:
    """Write a new file that only its owner may read, since codes are biometric data.

    Args:
        path: must not exist.
        codes: by any names.
    """
    require_comparable(codes.values())
    packed = np.array([code.packed for code in codes.values()], np.uint8).reshape(-1, *PACKED_SHAPE)
    try:
        Path(path).touch(0o600, exist_ok=False)
    except FileExistsError as error:
        raise InputError(f"{path} exists. Give a new name, so that nothing is overwritten.") from error
    with Path(path).open("wb") as file:
        np.savez(
            file, format_version=FORMAT_VERSION, settings=SETTINGS, names=np.array(list(codes), str), packed=packed
        )


def load_codes(path: str | Path) -> dict[str, Code]:
    """The codes in a file, by their names.

    Args:
        path: a file from `save_codes` or `keras-iris match --save`.
    """
    try:
        with np.load(path) as stored:
            if (version := int(stored["format_version"])) <= FORMAT_VERSION:
                codes = (
                    Code(packed, settings) for settings in [str(stored["settings"])] for packed in stored["packed"]
                )
                return dict(zip(stored["names"].tolist(), codes, strict=True))
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: is not a file of iris codes, or is damaged or absent.") from error
    raise InputError(f"{path}: code format {version} is newer than this release reads. Upgrade keras-iris.")


def require_comparable(codes: Iterable[Code]) -> None:
    for code in codes:
        if not isinstance(code, Code):
            raise InputError(f"Codes must come from encode or load_codes, but one is {type(code).__name__}.")
        if code.settings != SETTINGS or code.packed.shape != PACKED_SHAPE:
            raise InputError(f"A code made with '{code.settings}' cannot be compared with those of '{SETTINGS}'.")
