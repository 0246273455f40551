"""Geometry: views, subscripts, and the strides of copies."""

import random
from math import prod

import numpy as np
import pytest

import threpl as torch

pytestmark = pytest.mark.python


def block():
    return torch.arange(60).view(3, 4, 5)


@pytest.mark.parametrize(
    ("code", "sizes", "strides", "offset"),
    [
        ("x[2, -1]", (5,), (1,), 55),
        ("x[1, 2, 3]", (), (), 33),
        ("x[::2, ..., 1::3]", (2, 4, 2), (40, 5, 3), 1),
        ("x[:, None, 3:1]", (3, 1, 0, 5), (20, 20, 5, 1), 15),
        ("x[torch.tensor(1), np.int32(2)]", (5,), (1,), 30),
        ("x.narrow(-1, -3, 2)", (3, 4, 2), (20, 5, 1), 2),
        ("x.select(1, -2)", (3, 5), (20, 1), 10),
        ("x.mT", (3, 5, 4), (20, 1, 5), 0),
        ("x[0].T", (5, 4), (1, 5), 0),
        ("x.movedim((0, 1), (2, 0))", (4, 5, 3), (5, 1, 20), 0),
        ("x[..., :4].view(12, 2, 2)", (12, 2, 2), (5, 2, 1), 0),
        ("x.permute(2, 0, 1).view(5, 1, -1)", (5, 1, 12), (1, 60, 5), 0),
        ("x[..., 1:].flatten(0, 1)", (12, 4), (5, 1), 1),
        ("x.unflatten(1, (2, -1))", (3, 2, 2, 5), (20, 10, 5, 1), 0),
        ("x[:1, :1].squeeze()", (5,), (1,), 0),
        ("x[:1, :1].squeeze((0, 2))", (1, 5), (5, 1), 0),
        ("x.unsqueeze(-2)", (3, 4, 1, 5), (20, 5, 5, 1), 0),
        ("x[:1, :, :1].expand(2, 1, -1, 7)", (2, 1, 4, 7), (0, 20, 5, 0), 0),
        ("x.unfold(2, 3, 2)", (3, 4, 2, 3), (20, 5, 2, 1), 0),
        ("x[1, 1, 1].unfold(0, 1, 1)", (1,), (1,), 26),
        ("x.diagonal(-1, 1, 2)", (3, 3), (20, 6), 5),
        ("x[1].as_strided((2, 3), (1, 7))", (2, 3), (1, 7), 20),
        ("x.split(3, 2)[1]", (3, 4, 2), (20, 5, 1), 3),
        ("x.split([1, 0, 3], 1)[2]", (3, 3, 5), (20, 5, 1), 5),
        ("x.chunk(4, 2)[-1]", (3, 4, 1), (20, 5, 1), 4),
        ("x.unbind(1)[3]", (3, 5), (20, 1), 15),
        ("x[1].view(torch.int16)", (4, 20), (20, 1), 80),
        ("x[0].t_().unsqueeze_(0)", (1, 5, 4), (5, 1, 5), 0),
        ("x.new_empty(0).set_(x.storage(), 4, (2, 2), (9, 1))", (2, 2), (9, 1), 4),
    ],
)
def test_a_view_has_this_geometry_on_the_same_memory(code, sizes, strides, offset):
    x = block()
    view = eval(code)
    assert (view.shape, view.stride(), view.storage_offset()) == (sizes, strides, offset)
    assert view.untyped_storage().data_ptr() == x.data_ptr()


@pytest.mark.parametrize(
    ("code", "strides"),
    [
        ("x.clone()", (1, 20, 5)),
        ("x.double()", (1, 20, 5)),
        ("x[::2].clone()", (1, 12, 3)),
        ("torch.ones_like(x)", (1, 20, 5)),
        ("x + 1", (1, 20, 5)),
        ("x[:, :1] < x", (1, 20, 5)),
        ("2**x", (12, 4, 1)),
        ("x.contiguous() + x", (12, 4, 1)),
        ("x.contiguous()", (12, 4, 1)),
        ("x.reshape(15, 4)", (4, 1)),
        ("x.scatter(0, torch.zeros(1, 1, 1).long(), 1)", (12, 4, 1)),
    ],
)
def test_a_copy_has_these_strides(code, strides):
    x = block().permute(2, 0, 1)
    result = eval(code)
    assert result.stride() == strides
    assert result.data_ptr() != x.data_ptr()


def random_step(rng, x, array):
    dim = rng.randrange(x.ndim)
    choice = rng.randrange(4)
    if choice == 0:
        order = rng.sample(range(x.ndim), x.ndim)
        return x.permute(order), array.transpose(order)
    if choice == 1:
        key = (slice(None),) * dim + (slice(rng.randrange(x.size(dim)), None, rng.choice([1, 1, 2])),)
        return x[key], array[key]
    if choice == 2:
        return x.unsqueeze(dim), np.expand_dims(array, dim)
    sizes = []
    while (rest := x.numel() // prod(sizes)) > 1 or not sizes:
        sizes.append(rng.choice([n for n in range(1, rest + 1) if rest % n == 0]))
    reshaped = array.reshape(sizes)
    if np.shares_memory(reshaped, array):
        return x.view(sizes), reshaped
    with pytest.raises(RuntimeError, match="size and stride"):
        x.view(sizes)
    return x.reshape(sizes), reshaped


def test_random_chains_of_views_agree_with_numpy():
    rng = random.Random(7)
    for _ in range(300):
        x, array = torch.arange(144).view(4, 6, 6), np.arange(144).reshape(4, 6, 6)
        for _ in range(6):
            x, array = random_step(rng, x, array)
            assert x.tolist() == array.tolist()
            assert x.is_contiguous() == array.flags.c_contiguous


MASK = np.arange(12).reshape(3, 4) % 5 == 0
KEYS = [
    np.s_[[2, 0, -1]],
    np.s_[:, [0, 3], [1, 4]],
    np.s_[[0, 2], :, [1, 4]],
    np.s_[np.array([[0], [2]]), np.array([1, 3]), 1::2],
    np.s_[..., None, [4]],
    np.s_[MASK],
    np.s_[MASK, 1:3],
    np.s_[:, [True, False, False, True]],
    np.s_[True],
    np.s_[1:, 2],
    np.s_[[]],
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_subscripts_read_and_write_as_numpy_does(key):
    x, array = block(), np.arange(60).reshape(3, 4, 5)
    assert (x[key].shape, x[key].tolist()) == (array[key].shape, array[key].tolist())
    x[key] = -x[key]
    array[key] = -array[key]
    assert x.tolist() == array.tolist()
    x[key] = array[key] = 7
    assert x.tolist() == array.tolist()


def test_integers_select_before_lists_pick():
    assert block()[0, :, [1, 2]].tolist() == [[1, 2], [6, 7], [11, 12], [16, 17]]


@pytest.mark.filterwarnings("ignore")
def test_a_byte_tensor_is_a_mask_and_a_list_of_lists_is_a_tuple():
    x = torch.arange(6).view(3, 2)
    assert x[torch.ByteTensor([0, 1, 1])].tolist() == [[2, 3], [4, 5]]
    assert x[[[0, 2], [1, 0]]].tolist() == [1, 4]


def test_picking_copies():
    x = torch.zeros(3)
    x[[0, 1]].fill_(1)
    x[x == 0].fill_(1)
    x[True].fill_(1)
    assert x.tolist() == [0, 0, 0]


def test_assignment_broadcasts_and_converts():
    x = torch.zeros(2, 3, dtype=torch.int32)
    x[:] = torch.tensor([[[1.9, -2.9, 3.0]]])
    x[1, 1:] += 10
    x[x < 0] = torch.tensor([0], dtype=torch.int32)
    assert x.tolist() == [[1, 0, 3], [1, 8, 13]]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("x[1:] = x[:-1]", [0, 0, 1, 2, 3, 4]),
        ("x[::2] = x[:3]", [0, 1, 1, 3, 2, 5]),
        ("x[[1, 2, 3]] = x[:3]", [0, 0, 1, 2, 4, 5]),
        ("x[1:] += x[:-1]", [0, 1, 3, 5, 7, 9]),
    ],
)
def test_an_overlapping_source_is_read_before_it_is_written(statement, expected):
    x = torch.arange(6)
    exec(statement)
    assert x.tolist() == expected


def test_writing_to_a_storage_changes_its_views():
    x = torch.zeros(2, 2, dtype=torch.int16)
    column, cells = x[:, 1], x.storage()
    cells[3] = 258
    assert (column.tolist(), len(cells), cells[-1], cells.dtype) == ([0, 258], 4, 258, torch.int16)
    assert sorted(x.untyped_storage().tolist()[6:]) == [1, 2]
    assert (x.untyped_storage().nbytes(), column.data_ptr() - x.data_ptr()) == (8, 2)


def test_resizing_keeps_the_storage_shared():
    x = torch.arange(3)
    tail = x[1:]
    assert x.resize_(2, 3).tolist() == [[0, 1, 2], [0, 0, 0]]
    x[0, 2] = 9
    assert tail.tolist() == [1, 9]


def test_operations_that_change_nothing_give_the_tensor_itself():
    x = torch.ones(2, 2)
    assert all(same is x for same in (x.contiguous(), x.float(), x.to("cpu"), x.type(torch.FloatTensor), +x))
    assert torch.as_tensor(x) is x
    assert x.to(torch.float32, copy=True) is not x


def test_a_size_is_a_tuple():
    size = block().size()
    assert size == (3, 4, 5)
    assert repr((size[1:], size[2:] + size[:1])) == "(torch.Size([4, 5]), torch.Size([5, 3]))"
    assert (size[-1], size.numel()) == (5, 60)
