import time
from types import SimpleNamespace

import pytest

from threpl.bridge.services.runtime.pictures import open_gallery
from threpl.pictures import gallery


class Recorder(gallery.Screen):
    """A screen that keeps what it is given."""

    shares_output = True

    def __init__(self, lua):
        self.drawn, self._lua = [], lua
        self.gallery = open_gallery(lua.session.context, self)

    def draw(self, window, content):
        self.drawn.append(content)

    def last(self, code=""):
        self._lua.run(code)
        self.gallery.settle()
        return self.drawn[-1]

    def chart(self, code=""):
        (chart,) = self.last(code).charts
        return chart


@pytest.fixture
def clock(monkeypatch):
    """The gallery's time, which stands still until a test sets `now`."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now, sleep=time.sleep)
    monkeypatch.setattr(gallery, "time", clock)
    return clock


@pytest.fixture
def screen(lua, clock):
    recorder = Recorder(lua)
    lua.run("require 'gnuplot' require 'itorch' require 'optim' T = torch.Tensor")
    return recorder
