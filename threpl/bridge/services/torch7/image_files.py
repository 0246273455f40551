"""PNG, JPEG, PPM and PGM, in files and in byte tensors. A source is a file's name or such a tensor."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from PIL import Image, JpegImagePlugin, PngImagePlugin, PpmImagePlugin

from threpl.bridge.services import Refusal
from threpl.core.dtypes import Array
from threpl.core.tensor import Tensor
from threpl.formats.atomic import replacing

# By their first bytes, as in Torch7: many a downloaded .jpg is a PNG.
# `Image.open` would apply Pillow's own limit of pixels, which a program that embeds threpl may rely on.
_READERS: dict[bytes, Any] = {b"\x89P": PngImagePlugin.PngImageFile, b"\xff\xd8": JpegImagePlugin.JpegImageFile}
_READERS |= dict.fromkeys((b"P2", b"P3", b"P5", b"P6"), PpmImagePlugin.PpmImageFile)
_START_OF_SCAN, _END_OF_JPEG = b"\xff\xda", b"\xff\xd9"
_MOST_PIXELS = 2**30
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_PLAIN_MODES = {"1": "L", "P": "RGB", "CMYK": "RGB"}
_WIDE_GREY_ALPHA = "LA;16B"


def _without_metadata(png: bytes) -> bytes:
    """Profiles and text change no pixel, but Pillow refuses a file if they are large or damaged."""
    kept, at = [png[:8]], 8
    while at + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if kind in _PIXEL_CHUNKS:
            kept.append(png[at : at + length + 12])
        at += length + 12
    return b"".join(kept)


def _contents(source: str | Array) -> bytes:
    if isinstance(source, str):
        with open(source, "rb") as file:
            data = file.read()
    else:
        data = source.tobytes()
    return _without_metadata(data) if data.startswith(b"\x89P") else data


@contextmanager
def _opened(source: str | Array, data: bytes) -> Iterator[Any]:
    name = source if isinstance(source, str) else "the tensor"
    reader = _READERS.get(data[:2])
    if reader is None:
        reason = "it is not a PNG, JPEG, PPM or PGM image" if data else "it is empty"
        raise Refusal(f"unable to determine image type for {name}: {reason}")
    picture = None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            picture = reader(io.BytesIO(data))
            yield picture
    except (OSError, SyntaxError, ValueError) as error:
        if picture is None:
            raise Refusal(f"cannot read {name}: its {reader.format} header is damaged") from None
        raise Refusal(f"cannot read {name} as {reader.format}: {error}") from None


def _layout(picture: Any) -> str:
    """How a PNG's samples are stored."""
    return picture.tile[0][3] if picture.format == "PNG" and picture.tile else ""


def _decoded_as(data: bytes, layout: str) -> Array:
    picture: Any = PngImagePlugin.PngImageFile(io.BytesIO(data))
    tile = picture.tile[0]
    picture.tile = [tile._replace(args=layout) if hasattr(tile, "_replace") else (*tile[:3], layout)]
    return np.asarray(picture, np.int32).transpose(2, 0, 1)


def has_16_bits(picture: Any) -> bool:
    return picture.mode.startswith("I") or _layout(picture).endswith(";16B")


def samples(picture: Any, data: bytes) -> Array:
    # Pillow keeps only the high byte of 16-bit colour, so it is asked again for the other bytes.
    layout = _layout(picture)
    if layout == _WIDE_GREY_ALPHA:
        halves = _decoded_as(data, "RGBA")
        return halves[::2] << 8 | halves[1::2]
    if layout in ("RGB;16B", "RGBA;16B"):
        return _decoded_as(data, layout) << 8 | _decoded_as(data, layout[:-1] + "L")
    if picture.mode in _PLAIN_MODES:
        picture = picture.convert(_PLAIN_MODES[picture.mode])
    if picture.mode == "RGB":  # the usual case, which Pillow can pack a plane at a time
        packed = bytearray().join([picture.tobytes("raw", band) for band in "RGB"])
        return np.frombuffer(packed, np.uint8).reshape(3, picture.height, picture.width)
    dtype = np.int32 if picture.mode.startswith("I") else np.uint8
    return np.stack([np.asarray(band, dtype) for band in picture.split()])


def decode(source: str | Array, as_bytes: bool) -> tuple[Tensor, int, bool]:
    """Planes x height x width whole numbers, the number that stands for white, and whether a JPEG ends too soon."""
    data = _contents(source)
    is_cut = data.startswith(b"\xff\xd8") and data.rfind(_END_OF_JPEG) < data.rfind(_START_OF_SCAN)
    data += _END_OF_JPEG * is_cut  # as libjpeg does for Torch7: large datasets have such files
    with _opened(source, data) as picture:
        if picture.width * picture.height > _MOST_PIXELS:
            raise ValueError(f"it is {picture.width}x{picture.height}, and the limit is {_MOST_PIXELS:,} pixels")
        planes = samples(picture, data)
    if as_bytes and planes.dtype != np.uint8:
        planes = (planes >> 8).astype(np.uint8)
    return Tensor.adopt(planes), 255 if planes.dtype == np.uint8 else 65535, is_cut


def measure(path: str) -> tuple[int, int, int]:
    """The sizes that `decode` would give."""
    with _opened(path, _contents(path)) as picture:
        mode = "LA" if _layout(picture) == _WIDE_GREY_ALPHA else _PLAIN_MODES.get(picture.mode, picture.mode)
        return Image.getmodebands(mode), picture.height, picture.width


def _encoded(planes: Array, kind: str, quality: int) -> bytes:
    if not 0 <= quality <= 100:
        raise Refusal(f"quality should be between 0 and 100, got {quality}")
    if kind == "JPEG" and max(planes.shape) > 65500:
        raise Refusal("a JPEG cannot be more than 65500 pixels wide or high")
    pixels = planes[0] if len(planes) == 1 else planes.transpose(1, 2, 0)
    buffer = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(buffer, kind, quality=quality)
    return buffer.getvalue()


def compress(planes: Array, kind: str, quality: int = 75) -> Tensor:
    return Tensor.adopt(np.frombuffer(_encoded(planes, kind, quality), np.uint8).copy())


def save(path: str, planes: Array, kind: str) -> None:
    data = _encoded(planes, kind, 75)
    with replacing(path) as file:
        file.write(data)
