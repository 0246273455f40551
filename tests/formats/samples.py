"""Pieces of binary `.t7` files, laid out by hand, and the files that Torch7 wrote."""

import struct
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent.parent / "conformance" / "t7" / "data"


def text(data):
    return struct.pack("<i", len(data)) + data


def number(value):
    return struct.pack("<id", 1, value)


def string(data):
    return struct.pack("<i", 2) + text(data)


def table(identity, *items):
    return struct.pack("<iii", 3, identity, len(items) // 2) + b"".join(items)


def function(identity, code):
    return struct.pack("<ii", 8, identity) + text(code) + table(identity + 1)


def instance(identity, name):
    return struct.pack("<ii", 4, identity) + text(b"V 1") + text(name)


def vector(tensor=b"torch.FloatTensor", storage=b"torch.FloatStorage", size=2, stride=1, offset=1, count=2):
    geometry = struct.pack("<iqqq", 1, size, stride, offset)
    return instance(1, tensor) + geometry + instance(2, storage) + struct.pack("<q2f", count, 1, 2)
