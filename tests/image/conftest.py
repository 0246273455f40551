import pytest


@pytest.fixture
def image(lua):
    """A session with the package, a 2x3 picture `x`, and a random colour picture `rgb`."""
    lua.run("require 'image' torch.manualSeed(1) x, rgb = torch.range(1, 6):view(2, 3), torch.rand(3, 8, 9)")
    return lua
