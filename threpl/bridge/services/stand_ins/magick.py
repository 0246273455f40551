"""The work of `graphicsmagick.Image`, on planes of floats from 0 to 1: grey or RGB, and then perhaps alpha."""

import io
import os
import struct
import zlib
from typing import Any

import numpy as np
from PIL import Image, PngImagePlugin, UnidentifiedImageError

from threpl.bridge.quirks import LuaTable
from threpl.bridge.services import Refusal
from threpl.bridge.services.torch7 import image_files
from threpl.core.dtypes import Array
from threpl.core.tensor import Tensor
from threpl.formats.atomic import replacing

_PNG_COLOURS = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of planes
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def _planes(picture: Any) -> Tensor:
    mode = ("L" if picture.mode in ("1", "L", "LA") else "RGB") + "A" * picture.has_transparency_data
    return Tensor.adopt(np.array(picture.convert(mode).split(), np.float32) / 255)


def _picture(x: Array) -> Any:
    pixels = np.rint(np.clip(x, 0, 1) * 255).astype(np.uint8)
    return Image.fromarray(pixels[0] if len(x) == 1 else np.ascontiguousarray(pixels.transpose(1, 2, 0)))


def decode(data: bytes, name: str) -> tuple[Tensor, dict[str, Any]]:
    try:
        picture = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM"))
        is_deep = image_files.has_16_bits(picture)
        planes = (
            Tensor.adopt(image_files.samples(picture, data).astype(np.float32) / 65535) if is_deep else _planes(picture)
        )
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        reason = "it is not a picture" if isinstance(error, UnidentifiedImageError) else error
        raise Refusal(f"error loading image {name}: {reason}") from None
    settings = {"format": picture.format, "depth": 16 if is_deep else 8, "colorspace": "RGB"}
    settings["gamma"] = picture.info.get("gamma", 0)
    return planes, settings | {"profile": (picture.mode != "CMYK" and picture.info.get("icc_profile")) or None}


def read(path: str) -> tuple[Tensor, dict[str, Any]]:
    with open(path, "rb") as file:
        return decode(file.read(), path)


def _gamma(settings: LuaTable) -> bytes:
    return struct.pack(">I", round(settings[b"gamma"] * 1e5))


def _deep_png(x: Array, settings: LuaTable) -> bytes:
    """Pillow writes no colour of 16 bits."""
    count, height, width = x.shape
    rows = np.rint(np.clip(x, 0, 1) * 65535).transpose(1, 2, 0).astype(">u2", order="C")
    chunks = {
        b"IHDR": struct.pack(">IIBB3x", width, height, 16, _PNG_COLOURS[count]),
        b"gAMA": _gamma(settings) if settings[b"gamma"] else None,
        b"iCCP": settings[b"profile"] and b"icc\0\0" + zlib.compress(settings[b"profile"]),
        b"IDAT": zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)),
        b"IEND": b"",
    }
    buffer = io.BytesIO()
    buffer.write(b"\x89PNG\r\n\x1a\n")
    for name, data in chunks.items():
        if data is not None:
            PngImagePlugin.putchunk(buffer, name, data)
    return buffer.getvalue()


def encode(x: Array, settings: LuaTable, kind: str, quality: int = 75) -> bytes:
    kind = Image.registered_extensions().get(f".{kind.lower()}", "")
    if kind not in Image.SAVE:
        raise Refusal("the picture needs a format, such as image:format('PNG')")
    if settings[b"depth"] > 8 and kind == "PNG":
        return _deep_png(x, settings)
    if settings[b"depth"] > 8 and kind in ("TIFF", "PPM"):  # the other formats have no more than 8
        raise Refusal("threpl's graphicsmagick.Image writes 16 bits only as PNG: save that, or call depth(8)")
    options: dict[str, Any] = {"quality": quality, "icc_profile": settings[b"profile"]}
    if factors := settings[b"samplingFactors"]:
        options["subsampling"] = 0 if factors[1] == 1 else 2
    if settings[b"gamma"]:
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add(b"gAMA", _gamma(settings))
    buffer = io.BytesIO()
    _picture(x[: 3 if len(x) > 2 else 1] if kind == "JPEG" else x).save(buffer, kind, **options)
    return buffer.getvalue()


def save(path: str, x: Array, settings: LuaTable, quality: int) -> None:
    data = encode(x, settings, os.path.splitext(path)[1][1:] or settings[b"format"].decode(), quality)
    with replacing(path) as file:
        file.write(data)


def channels(x: Array, letters: str) -> Tensor:
    rgb = x[:3] if len(x) > 2 else x[[0, 0, 0]]
    planes = dict(zip("RGB", rgb), A=np.ones_like(x[0]) if len(x) % 2 else x[-1])
    if "I" in letters:
        planes["I"] = np.tensordot(_LUMA, rgb, 1) if len(x) > 2 else x[0]
    if not letters or not set(letters) <= planes.keys():
        raise Refusal(f"the colours {letters} are not supported: use the letters R, G, B, A and I")
    return Tensor.adopt(np.array([planes[letter] for letter in letters]))


def resize(x: Array, width: int, height: int, kind: str = "Undefined", blur: float = 1) -> Tensor:
    from threpl.kernels import magick_filters

    if kind == "Undefined":  # Lanczos would ring where there is alpha, and when it enlarges
        kind = "Mitchell" if not len(x) % 2 or width * height > x[0].size else "Lanczos"
    if kind not in magick_filters.FILTERS or min(width, height) < 1:
        raise Refusal(f"cannot resize to {width}x{height} with the filter {kind}")
    return Tensor.adopt(magick_filters.resized(x, width, height, kind, blur))


def reprofile(x: Array, old: bytes, new: bytes) -> Tensor:
    from PIL import ImageCms

    try:
        return _planes(ImageCms.profileToProfile(_picture(x), io.BytesIO(old), io.BytesIO(new)))
    except ImageCms.PyCMSError:  # such as a grey profile and a colour one, between which there is nothing to convert
        return Tensor.adopt(x.copy())


def sharpen(x: Array, sigma: float, amount: float, threshold: float) -> None:
    from scipy import ndimage

    detail = x - ndimage.gaussian_filter(x, (0, sigma, sigma), mode="nearest")
    np.clip(x + amount * detail * (np.abs(2 * detail) >= threshold), 0, 1, out=x)
