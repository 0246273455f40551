"""`repr`, which is PyTorch's to the character, and `layout`."""

from math import inf, nan

import pytest

import threpl as torch
from threpl import tensor

pytestmark = pytest.mark.python


@pytest.fixture(autouse=True)
def default_options():
    yield
    torch.set_printoptions(profile="default")


@pytest.mark.parametrize(
    ("x", "text"),
    [
        (tensor(-7), "tensor(-7)"),
        (tensor([True, False]), "tensor([ True, False])"),
        (tensor([-0.0, 250.0, nan]), "tensor([ -0., 250.,  nan])"),
        (tensor([0.0, -inf]), "tensor([0., -inf])"),
        (tensor([0.125, -inf, 10]), "tensor([ 0.1250,    -inf, 10.0000])"),
        (tensor([1.0, -2000.0]), "tensor([ 1.0000e+00, -2.0000e+03])"),
        (tensor(3e8), "tensor(3.0000e+08)"),
        (tensor(5e-5).half(), "tensor(5.0008e-05, dtype=torch.float16)"),
        (tensor([]).long(), "tensor([], dtype=torch.int64)"),
        (torch.zeros(2, 0).bool(), "tensor([], size=(2, 0), dtype=torch.bool)"),
        (torch.arange(4).view(2, 1, 2), "tensor([[[0, 1]],\n\n        [[2, 3]]])"),
        (torch.ones(19), f"tensor([{'1., ' * 17}1.,\n        1.])"),
        (torch.ones(14).double(), f"tensor([{'1., ' * 13}1.],\n       dtype=torch.float64)"),
        (torch.arange(1001).view(1, -1), "tensor([[   0,    1,    2,  ...,  998,  999, 1000]])"),
        (
            torch.ones(5).storage(),
            " 1.0\n" * 5 + "[torch.storage.TypedStorage(dtype=torch.float32, device=cpu) of size 5]",
        ),
        (torch.ones(1, 1).min(0), "torch.return_types.min(\nvalues=tensor([1.]),\nindices=tensor([0]))"),
    ],
    ids=lambda value: "",
)
def test_repr(x, text):
    assert repr(x) == str(x) == text


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"precision": 1}, "tensor([[0.5, 1.0, 1.5],\n        [2.0, 2.5, 3.0],\n        [3.5, 4.0, 4.5]])"),
        (
            {"threshold": 8, "edgeitems": 1},
            "tensor([[0.5000,  ..., 1.5000],\n        ...,\n        [3.5000,  ..., 4.5000]])",
        ),
        ({"threshold": 8, "edgeitems": 0}, "tensor([...], size=(3, 3))"),
    ],
)
def test_options(options, text):
    torch.set_printoptions(**options)
    assert repr(torch.arange(1, 10).view(3, 3) / 2) == text


def test_notation_and_width_can_be_forced():
    torch.set_printoptions(profile="short", sci_mode=False, linewidth=20)
    assert repr(tensor([1e-6, 5e4])) == "tensor([    0.00,\n        50000.00])"


def test_only_the_elements_shown_decide_the_notation():
    x = torch.ones(2000)
    x[1000] = 1e-9
    assert repr(x) == "tensor([1., 1., 1.,  ..., 1., 1., 1.])"


def test_a_refused_option_changes_none():
    with pytest.raises(ValueError, match="edgeitems cannot be negative"):
        torch.set_printoptions(precision=1, edgeitems=-1)
    assert repr(tensor(0.25)) == "tensor(0.2500)"


def test_a_number_formats_as_one():
    assert f"{tensor(2.5)} {tensor(2.5):.2f} {tensor(7):03d} {tensor([7])}" == "2.5 2.50 007 tensor([7])"


def test_layout_counts_from_0_and_names_the_callers_variables():
    grid = torch.arange(6).view(2, 3)
    column, cells = grid[:, 1], grid.storage()
    picture = column.layout()
    assert repr(picture) == picture == torch.layout(column)
    assert "offset 1   sizes 2   strides 3" in picture
    assert picture.endswith("cells: the storage itself\n  grid: 2x3 at offset 0, 2 cells in common")
    assert f"of the {len(cells)} cells" in picture
