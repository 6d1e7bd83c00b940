"""Image files in, upright arrays out."""

import os
import threading
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from keras_iris.errors import InputError
from keras_iris.files import written_whole

MAX_PIXELS = 250_000_000
IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".j2k", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
_TOO_LARGE = f"has more than the limit of {MAX_PIXELS // 1_000_000} million pixels"
_changing_limit = threading.RLock()


def read_image(path: str | Path) -> NDArray:
    """Read a picture upright, as HxW grey or HxWx3 RGB. Alpha is dropped, and the array may be read-only.

    Files deeper than 8 bits come as uint16 or float32 with their values unscaled.

    Args:
        path: a picture file of at most 250 million pixels.

    Example:
        >>> height, width = read_image("photos/eye.png").shape[:2]
    """
    with open_image(path) as image:
        if _is_deep_colour(image):
            return _read_deep_colour(path)
        ImageOps.exif_transpose(image, in_place=True)
        return pixels_of(image)


def pixels_of(image: Image.Image) -> NDArray:
    if image.mode.startswith("I;16"):
        return np.asarray(image).astype(np.uint16, copy=False)
    if image.mode in ("I", "F"):
        return np.asarray(image).astype(np.float32, copy=False)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    with warnings.catch_warnings(action="ignore") if "transparency" in image.info else nullcontext():
        return np.asarray(image if image.mode == mode else image.convert(mode))


def write_image(path: Path, pixels: NDArray) -> None:
    """Grey, RGB or boolean pixels, in the suffix's format. OpenCV encodes several times faster than Pillow."""
    import cv2

    if pixels.dtype == bool:
        pixels = pixels.view(np.uint8) * np.uint8(255)
    encoded, content = cv2.imencode(
        path.suffix, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    )
    if not encoded:
        raise InputError(f"{path.name} cannot be written at {pixels.shape[1]}x{pixels.shape[0]} pixels")
    with written_whole(path) as partial:
        partial.write_bytes(content.data)


@contextmanager
def open_image(path: str | Path) -> Iterator[ImageFile.ImageFile]:
    """Open a picture without decoding it. Whatever goes wrong with the file inside the block is an InputError."""
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles it if it is tagged as turned.
        with Path(path).open("rb") as file:
            _prepare_for(file.read(12))
            with _pillows_limit_lifted():
                image = Image.open(file)
            pixels = image.width * image.height
            if pixels > MAX_PIXELS:
                raise InputError(f"{path}: {_TOO_LARGE} ({image.width}x{image.height})")
            with image, _pillows_limit_lifted() if pixels > (Image.MAX_IMAGE_PIXELS or pixels) else nullcontext():
                yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: {_TOO_LARGE}") from error
    except UnidentifiedImageError as error:
        cause = "is not an image, or its header is damaged" if Path(path).stat().st_size else "is empty"
        raise InputError(f"{path}: {cause}") from error
    except Exception as error:  # Pillow's decoders raise many types for a damaged file.
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _prepare_for(header: bytes) -> None:
    """pillow-heif's wheels bundle GPL code, so it is loaded only for a file that needs it."""
    if header[4:8] == b"ftyp" and not header[8:].startswith(b"avi"):
        import pillow_heif

        pillow_heif.register_heif_opener()


@contextmanager
def _pillows_limit_lifted() -> Iterator[None]:
    """It would refuse a 200-megapixel phone's pictures. It belongs to the whole process, so it is put back."""
    with _changing_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def find_files(folder: str | Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """The files under a folder, or those with one of these lower-case suffixes. Hidden ones are skipped."""
    found = []
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        target = Path(parent).resolve()
        if target in visited:  # A link back up the tree would never end.
            folders.clear()
            continue
        visited.add(target)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        found += [path for path in paths if suffixes is None or path.suffix.lower() in suffixes]
    return sorted(found)


def _is_deep_colour(image: ImageFile.ImageFile) -> bool:
    if image.mode not in ("RGB", "RGBA") or image.format not in ("PNG", "TIFF", "PPM", "JPEG2000"):
        return False
    if image.format == "JPEG2000":  # It may be: Pillow does not tell its depth.
        return True
    layout = image.tile[0].args
    return ";16" in str(layout) or (image.format == "PPM" and isinstance(layout, tuple) and layout[-1] > 255)


def _read_deep_colour(path: str | Path) -> NDArray:
    """Pillow keeps only the top byte of 16-bit colour, which leaves four levels of a 10-bit picture."""
    import cv2  # Here, because it is slow to import and such files are rare.

    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    if pixels is None:
        raise InputError(f"{path}: cannot be read: its pixel data is damaged or truncated")
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
