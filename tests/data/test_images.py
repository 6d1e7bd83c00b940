import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from keras_iris.data.images import IMAGE_SUFFIXES, find_files, read_image
from keras_iris.errors import InputError
from keras_iris.tones import to_uint8

pillow_heif.register_heif_opener()  # To write such files.
Y, X = np.mgrid[:48, :64]
GREY = (X * 2 + Y * 2).astype(np.uint8)
RGB = np.dstack([X * 3, Y * 4, 200 - X * 2]).astype(np.uint8)


def largest_difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).max()


@pytest.mark.parametrize("name", ["a.png", "a.BMP", "a.tif", "a.pnm", "a.jp2", "œil 目.PNG"])
@pytest.mark.parametrize("pixels", [GREY, RGB], ids=["grey", "rgb"])
def test_lossless_files_come_back_exactly(tmp_path, name, pixels):
    Image.fromarray(pixels).save(tmp_path / name)
    np.testing.assert_array_equal(read_image(tmp_path / name), pixels, strict=True)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "RGB"), ("a.jpg", "CMYK"), ("a.webp", "RGB"), ("a.heic", "RGB"), ("a.png", "RGBA"), ("a.tif", "CMYK")],
)
def test_colour_files_come_back_as_rgb(tmp_path, name, mode):
    Image.fromarray(RGB).convert(mode).save(tmp_path / name, quality=100 if name != "a.tif" else None)
    assert largest_difference(read_image(tmp_path / name), RGB) <= 8


def test_palette_and_grey_alpha(tmp_path):
    Image.fromarray(RGB).quantize().save(tmp_path / "p.png")
    Image.fromarray(GREY).convert("LA").save(tmp_path / "la.png")
    np.testing.assert_array_equal(read_image(tmp_path / "p.png"), cv2.imread(str(tmp_path / "p.png"))[..., ::-1])
    np.testing.assert_array_equal(read_image(tmp_path / "la.png"), GREY)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".heic"])
@pytest.mark.parametrize(
    ("orientation", "stored"), [(2, RGB[:, ::-1]), (3, RGB[::-1, ::-1]), (6, np.rot90(RGB)), (8, np.rot90(RGB, -1))]
)
def test_pictures_are_turned_upright(tmp_path, suffix, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    quality = {} if suffix == ".tif" else {"quality": 100}
    Image.fromarray(stored).save(tmp_path / f"a{suffix}", exif=exif.tobytes(), **quality)
    assert largest_difference(read_image(tmp_path / f"a{suffix}"), RGB) <= 8


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_uncompressed_grey_tiff_is_turned_upright(tmp_path, orientation):
    stored = np.rot90(GREY, {3: 2, 6: 1, 8: -1}[orientation])
    Image.fromarray(stored).save(tmp_path / "a.tif", tiffinfo={0x0112: orientation})
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), GREY)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm", ".jp2"])
@pytest.mark.parametrize("pixels", [GREY, RGB], ids=["grey", "rgb"])
def test_ten_bits_in_a_sixteen_bit_file_survive(tmp_path, suffix, pixels):
    deep = pixels.astype(np.uint16) * 4 + 1
    path = tmp_path / f"a{suffix}"
    cv2.imwrite(str(path), deep[..., ::-1] if deep.ndim == 3 else deep, [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000])
    np.testing.assert_array_equal(read_image(path), deep)


def test_float_tiff(tmp_path):
    Image.fromarray(GREY / np.float32(255)).save(tmp_path / "a.tif")
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), GREY / np.float32(255), strict=True)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".bmp", ".webp", ".pnm"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_file_cut_anywhere_is_refused_by_name(tmp_path, suffix):
    path = tmp_path / f"cut{suffix}"
    random = np.random.default_rng(0)
    Image.fromarray(random.integers(0, 256, (48, 64, 3), np.uint8)).save(path)
    whole = path.read_bytes()
    for length in random.integers(1, len(whole) - 100, 15):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut"):
            read_image(path)


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"hello", "not an image"), (None, "No such file")])
def test_errors_name_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize(("side", "cause"), [(15_000, "truncated"), (16_000, "250 million"), (90_000, "250 million")])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_pixel_limit_is_judged_from_the_header(tmp_path, side, cause):
    Image.fromarray(GREY).save(tmp_path / "a.png")
    data = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    (tmp_path / "a.png").write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:60])
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / "a.png")


def test_to_uint8():
    assert to_uint8(GREY) is GREY
    assert to_uint8(np.array([[100, 300, 1120]], np.uint16)).tolist() == [[0, 50, 255]]
    assert to_uint8(np.full((1, 2), 0.5)).tolist() == [[0, 0]]


def test_find_files(tmp_path):
    for name in ["b/x.JPG", "a/x.png", "a/._x.png", ".cache/y.png", "Thumbs.db", "folder.png/z.tif"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    found = [path.relative_to(tmp_path).as_posix() for path in find_files(tmp_path, IMAGE_SUFFIXES)]
    assert found == ["a/x.png", "b/x.JPG", "folder.png/z.tif"]


def test_reading_leaves_pillows_limit_alone_and_loads_gpl_code_only_for_a_file_that_needs_it(tmp_path):
    for name in ("a.png", "b.heic"):
        Image.fromarray(RGB).save(tmp_path / name)
    program = """
import sys, tempfile
from PIL import Image
tempfile.tempdir, Image.MAX_IMAGE_PIXELS = "/absent", 1000
import keras_iris.cli, keras_iris.batch
keras_iris.Segmenter().segment("a.png")
print(Image.MAX_IMAGE_PIXELS, "pillow_heif" in sys.modules, "av" in sys.modules, keras_iris.read_image("b.heic").shape)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1000 False False (48, 64, 3)\n", "")


def test_one_hot_pixel_does_not_flatten_a_deep_picture():
    deep = GREY.astype(np.uint16) * 4
    deep[5, 5] = 65535
    assert np.ptp(np.percentile(to_uint8(deep), (5, 95))) > 150
