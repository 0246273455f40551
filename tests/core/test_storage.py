"""Storages on files, and on each other."""

import numpy as np
import pytest

from threpl.core.dtypes import BYTE
from threpl.core.storage import Storage, map_file

pytestmark = pytest.mark.python


def test_a_private_mapping_survives_the_truncation_of_its_file(tmp_path):
    path = tmp_path / "cells"
    path.write_bytes(b"\x07" * 10_000)
    storage = map_file(BYTE, str(path), shared=False, count=9_000)
    path.write_bytes(b"")
    storage.data[0] = 1
    assert (len(storage), storage.data[-1], path.read_bytes()) == (9_000, 7, b"")


def test_a_window_follows_its_storage():
    whole = Storage(np.arange(6.0))
    inner = whole.window(1, 4).window(1, 2)
    whole.resize(1000)
    inner.data[0] = 9
    assert whole.data[:4].tolist() == [0, 1, 9, 3]
    whole.resize(3)
    assert inner.data.tolist() == [9]
