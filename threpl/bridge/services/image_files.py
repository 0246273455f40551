"""PNG, JPEG, PPM and PGM, in files and in byte tensors. A source is a file's name or such a tensor."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from threpl.bridge.services import Refusal
from threpl.core.dtypes import Array
from threpl.core.tensor import Tensor
from threpl.formats.atomic import replacing

# By their first bytes, as in Torch7: many a downloaded .jpg is a PNG.
_SIGNATURES = {b"\x89P": "PNG", b"\xff\xd8": "JPEG", b"P2": "PPM", b"P3": "PPM", b"P5": "PPM", b"P6": "PPM"}
_PLAIN_MODES = {"1": "L", "P": "RGB", "CMYK": "RGB"}
_WIDE_GREY_ALPHA = "LA;16B"


def _contents(source: str | Array) -> bytes:
    if not isinstance(source, str):
        return source.tobytes()
    with open(source, "rb") as file:
        return file.read()


@contextmanager
def _opened(source: str | Array, data: bytes) -> Iterator[Any]:
    name = source if isinstance(source, str) else "the tensor"
    kind = _SIGNATURES.get(data[:2])
    if kind is None:
        reason = "it is not a PNG, JPEG, PPM or PGM image" if data else "it is empty"
        raise Refusal(f"unable to determine image type for {name}: {reason}")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield Image.open(io.BytesIO(data), formats=[kind])
    except UnidentifiedImageError:
        raise Refusal(f"cannot read {name}: its {kind} header is damaged") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Refusal(f"cannot read {name} as {kind}: {error}") from None


def _layout(picture: Any) -> str:
    """How a PNG's samples are stored."""
    return picture.tile[0][3] if picture.format == "PNG" and picture.tile else ""


def _decoded_as(data: bytes, layout: str) -> Array:
    picture: Any = Image.open(io.BytesIO(data))
    tile = picture.tile[0]
    picture.tile = [tile._replace(args=layout) if hasattr(tile, "_replace") else (*tile[:3], layout)]
    return np.asarray(picture, np.int32).transpose(2, 0, 1)


def _samples(picture: Any, data: bytes) -> Array:
    # Pillow keeps only the high byte of 16-bit colour, so it is asked again for the other bytes.
    layout = _layout(picture)
    if layout == _WIDE_GREY_ALPHA:
        halves = _decoded_as(data, "RGBA")
        return halves[::2] << 8 | halves[1::2]
    if layout in ("RGB;16B", "RGBA;16B"):
        return _decoded_as(data, layout) << 8 | _decoded_as(data, layout[:-1] + "L")
    if picture.mode in _PLAIN_MODES:
        picture = picture.convert(_PLAIN_MODES[picture.mode])
    dtype = np.int32 if picture.mode.startswith("I") else np.uint8
    return np.stack([np.asarray(band, dtype) for band in picture.split()])


def decode(source: str | Array, as_bytes: bool) -> tuple[Tensor, int]:
    """Planes x height x width whole numbers, and the number that stands for white."""
    data = _contents(source)
    with _opened(source, data) as picture:
        samples = _samples(picture, data)
    if as_bytes and samples.dtype != np.uint8:
        samples = (samples >> 8).astype(np.uint8)
    return Tensor.adopt(samples), 255 if samples.dtype == np.uint8 else 65535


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
