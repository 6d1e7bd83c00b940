"""What the pixels of a mask file mean: one region in black and white, or a class for each value or colour."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ImageOps

from keras_iris.data.classes import Role, compose
from keras_iris.data.images import open_image
from keras_iris.errors import InputError
from keras_iris.labels import Coverage, Labels
from keras_iris.text_files import parsing

BACKGROUND = ("0", "#000000")
_JPEG_NOISE = 48
_SAME_TONE = 14
"""In the flat parts of a JPEG, one class stays this near its own tone."""
_MOST_CLASSES = 16
_WIDER_THAN_AN_EDGE = np.ones((5, 5), np.uint8)


@dataclass(frozen=True)
class MaskPixels:
    """A mask file's content: HxW values, which index `palette` if it has one, or HxWx3 colours."""

    values: NDArray
    palette: NDArray | None = None
    is_lossy: bool = False

    @property
    def is_blended(self) -> bool:
        """Whether JPEG or resizing has left shades that are no class of their own."""
        return self.palette is None and (self.is_lossy or len(self.classes()[1]) > _MOST_CLASSES)

    def main_classes(self, listed: Collection[str]) -> list[tuple[str, ...]]:
        """The names of its classes. If it is blended, those of its flat areas, or the listed ones near them."""
        codes, names = self.classes()
        if not self.is_blended:
            return list(names.values())
        noise = _JPEG_NOISE if self.values.ndim == 3 else _SAME_TONE  # JPEG keeps colour more coarsely than grey.
        smooth = cv2.medianBlur(self.values, 5)
        codes, names = MaskPixels(smooth).classes()
        flat = np.atleast_3d(_spread(smooth, 5)).max(axis=2) <= noise
        used, counts = np.unique(codes[flat], return_counts=True)
        found = distinct_tones(names[used[index]][0] for index in np.argsort(-counts) if counts[index] > 3)
        return [(next((key for key in listed if _is_shade_of(key, name)), name),) for name in found]

    def classes(self) -> tuple[NDArray, dict[int, tuple[str, ...]]]:
        """A code for each pixel, and for each code in use the names it goes by: its number, its colour or both."""
        if self.values.ndim == 3:
            codes = self.values.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
            return codes, {code: (f"#{code:06x}",) for code in np.unique(codes).tolist()}
        used = np.flatnonzero(np.bincount(self.values.ravel())).tolist()
        if self.palette is not None:
            return self.values, {code: (str(code), f"#{self.palette[code].tobytes().hex()}") for code in used}
        return self.values, {code: (str(code), "#" + f"{code:02x}" * 3) for code in used}

    def as_region(self) -> Coverage | None:
        """The one region that it shows, or None if it holds several classes. Soft edges are kept."""
        if self.values.ndim == 3:
            return None
        grey, top = self.values, int(self.values.max())
        if top in (0, 1, 255, 65535) and np.count_nonzero(grey == top) in (np.count_nonzero(grey), grey.size):
            return (grey > 0).view(np.uint8) * np.uint8(255)
        if self.palette is not None or not 255 - _JPEG_NOISE <= top <= 255:
            return None
        between = (grey > _JPEG_NOISE) & (grey < 255 - _JPEG_NOISE)
        middle_class = between & (_spread(grey, 3) <= _JPEG_NOISE // 4)
        faint_class = (grey > 0) & (grey <= _JPEG_NOISE) & (_spread(grey, 9) == 0)  # Wider than a JPEG's blocks.
        light_class = (grey >= 255 - _JPEG_NOISE) & (
            (grey < top - _SAME_TONE) & (_spread(grey, 3) <= _JPEG_NOISE // 4)
            if self.is_lossy
            else (grey < top - 3) & (_spread(grey, 5) == 0)
        )
        if any(map(_has_area, (middle_class, faint_class, light_class))):
            return None
        return np.where(between, grey, (grey > 127) * 255).astype(np.uint8)


@dataclass(frozen=True)
class RegionFile:
    """A black and white file that shows one region."""

    path: Path
    role: Role
    inverted: bool = False

    def regions(self) -> dict[Role, Coverage]:
        pixels = read_mask(self.path)
        region = pixels.as_region()
        if region is None:
            names = [names[0] for names in pixels.classes()[1].values()]
            raise InputError(f"{self.path} should be black and white but has unknown classes: {_some(names)}")
        return {self.role: ~region if self.inverted else region}


@dataclass(frozen=True)
class ClassFile:
    """A file in which each value or colour is a class."""

    path: Path
    roles: tuple[tuple[str, Role], ...]

    def regions(self) -> dict[Role, Coverage]:
        pixels = read_mask(self.path)
        listed = dict(self.roles)
        if pixels.is_lossy and pixels.values.ndim == 2:
            pixels = _nearest_greys(pixels, listed, self.path)
        codes, names = pixels.classes()
        roles = {code: _role_of(aliases, listed) for code, aliases in names.items()}
        if unknown := [code for code, role in roles.items() if role is None]:
            if pixels.values.ndim == 2 or _has_area(np.isin(codes, unknown) & _is_far(pixels.values, listed)):
                raise InputError(
                    f"{self.path} has an unknown class: {_some([names[code][0] for code in unknown])}; "
                    "give its meaning under [classes] in a description"
                )
            roles |= {code: _role_of_nearest_colour(code, listed) for code in unknown}  # Blended edges.
        return {
            role: np.isin(codes, [code for code in roles if roles[code] == role]).view(np.uint8) * np.uint8(255)
            for role in set(listed.values()) - {"ignore"}
        }


@dataclass(frozen=True)
class MaskFiles:
    """All the mask files of one picture."""

    files: tuple[RegionFile | ClassFile, ...]
    finished: bool = False
    """The iris mask is known to leave out the pupil, so it stays exactly as published."""

    def labels(self, height: int, width: int, exposed: bool) -> Labels:
        regions: dict[Role, Coverage] = {}
        for file in self.files:
            for role, region in file.regions().items():
                if region.shape != (height, width):
                    raise InputError(
                        f"size mismatch: the image is {width}x{height} "
                        f"but {file.path} is {region.shape[1]}x{region.shape[0]}"
                    )
                regions[role] = region
        return compose(regions, exposed, self.finished)


def read_mask(path: Path) -> MaskPixels:
    """Read a mask file. One that shows only greys comes as grey values, however it was stored."""
    if path.suffix.lower() == ".npy":
        return MaskPixels(_read_array(path))
    with open_image(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        is_lossy = image.format in ("JPEG", "MPO")
        if image.mode == "P":
            palette = np.zeros((256, 3), np.uint8)
            colours = np.array(image.getpalette(), np.uint8).reshape(-1, 3)
            palette[: len(colours)] = colours
            indices = np.asarray(image)
            used = palette[np.flatnonzero(np.bincount(indices.ravel()))]
            return MaskPixels(palette[indices, 0]) if _is_grey(used) else MaskPixels(indices, palette)
        if image.mode in ("L", "F") or image.mode.startswith("I"):
            return MaskPixels(_whole_numbers(np.asarray(image), path), is_lossy=is_lossy)
        rgba = np.asarray(image.convert("RGBA"))
    rgb, alpha = rgba[..., :3], rgba[..., 3]
    is_unused = alpha.max() <= 127 and (rgb != rgb[0, 0]).any()  # Some programs save all of it as transparent.
    if alpha.min() < 255 and not is_unused:  # Painted on a transparent layer, perhaps in black.
        rgb = rgb * (alpha[..., None] > 127)
        if not rgb.any():
            return MaskPixels(alpha)
    return MaskPixels(np.ascontiguousarray(rgb[..., 0] if _is_grey(rgb) else rgb), is_lossy=is_lossy)


def distinct_tones(names: Iterable[str]) -> list[str]:
    """Of these values or colours, each that is not merely a shade of an earlier one, or of the background."""
    kept: list[str] = []
    for name in names:
        if not any(_is_shade_of(name, other) for other in (BACKGROUND[0], *kept)):
            kept.append(name)
    return kept


def _tone(name: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(name[1:])) if name[0] == "#" else (int(name),) * 3


def _is_shade_of(name: str, other: str) -> bool:
    noise = _JPEG_NOISE if "#" in name + other else _SAME_TONE
    return max(abs(a - b) for a, b in zip(_tone(name), _tone(other), strict=True)) <= noise


def _nearest_greys(pixels: MaskPixels, listed: Mapping[str, Role], path: Path) -> MaskPixels:
    """Undo JPEG's noise in a grey class map. An area near no listed class keeps its value, and so is refused."""
    levels = np.array(sorted({0, *(_tone(name)[0] for name in listed if len(set(_tone(name))) == 1)}))
    if np.diff(levels).min(initial=255) <= _SAME_TONE:
        raise InputError(f"{path}: JPEG cannot keep classes as near as {_some([*map(str, levels)])} apart; use PNG")
    smooth = cv2.medianBlur(pixels.values, 3)
    nearest = levels[np.abs(np.arange(256)[:, None] - levels).argmin(axis=1)][smooth]
    strange = np.abs(nearest - smooth) > _SAME_TONE
    return MaskPixels(
        (np.where(strange, np.median(smooth[strange]), nearest) if _has_area(strange) else nearest).astype(np.uint8)
    )


def _read_array(path: Path) -> NDArray:
    with parsing(path, "NumPy data"), path.open("rb") as file:
        values = np.squeeze(np.lib.format.read_array(file))
    if values.ndim != 2 or not values.size or values.dtype.kind not in "biuf":
        raise InputError(f"{path}: a mask must be an HxW array of numbers, not {values.dtype} of shape {values.shape}")
    return _whole_numbers(np.where(values == -1, 255, values), path)  # Labelme's "ignore", as its PNG files have it.


def _whole_numbers(values: NDArray, path: Path) -> NDArray:
    if values.dtype == np.uint8:
        return values
    if not (values.min() >= 0 and values.max() <= 65535) or np.any(values != np.rint(values)):
        raise InputError(f"{path}: a mask's values must be whole numbers from 0 to 65535")
    return values.astype(np.uint8 if values.max() <= 255 else np.uint16)


def _role_of(aliases: tuple[str, ...], listed: Mapping[str, Role]) -> Role | None:
    background: Role | None = "ignore" if aliases[0] in BACKGROUND else None
    return next((listed[name] for name in aliases if name in listed), background)


def _colours(listed: Mapping[str, Role]) -> dict[bytes, Role]:
    colours = {bytes.fromhex(name[1:]): role for name, role in listed.items() if name[0] == "#"}
    return {bytes(3): "ignore", **colours}


def _role_of_nearest_colour(code: int, listed: Mapping[str, Role]) -> Role:
    colours, rgb = _colours(listed), code.to_bytes(3)
    return colours[min(colours, key=lambda colour: sum((a - b) ** 2 for a, b in zip(colour, rgb, strict=True)))]


def _is_far(rgb: NDArray, listed: Mapping[str, Role]) -> NDArray:
    distances = [np.abs(rgb.astype(np.int16) - list(colour)).max(axis=2) for colour in _colours(listed)]
    return np.min(distances, axis=0) > _JPEG_NOISE


def _is_grey(rgb: NDArray) -> bool:
    return bool(np.array_equal(rgb[..., 0], rgb[..., 1]) and np.array_equal(rgb[..., 0], rgb[..., 2]))


def _spread(grey: NDArray, size: int) -> NDArray:
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((size, size), np.uint8))


def _has_area(pixels: NDArray) -> bool:
    return bool(cv2.erode(pixels.view(np.uint8), _WIDER_THAN_AN_EDGE).any())


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
