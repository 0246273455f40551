"""Misuse raises the exception that PyTorch raises, with the cause in it, and changes nothing."""

import re

import numpy as np
import pytest

import threpl as torch

pytestmark = pytest.mark.python

ERRORS = [
    ("x.t().view(6)", RuntimeError, "Call contiguous() first"),
    ("x.view(4, -1)", RuntimeError, "shape '[4, -1]' is invalid for input of size 6"),
    ("x.view(-2, -3)", RuntimeError, "is invalid for input"),
    ("x.reshape(-1, -1)", RuntimeError, "only one dimension can be inferred"),
    ("x[:0].view(0, -1)", RuntimeError, "could be any size"),
    ("x.view(2, 3.0)", TypeError, "each size must be an integer, but got float"),
    ("x.view(torch.float64)", RuntimeError, "whole numbers of new elements"),
    ("x.size(2)", IndexError, "range of [-2, 1], but got 2"),
    ("x[0, 0].stride(0)", IndexError, "has no dimensions"),
    ("x.narrow(1, 2, 2)", RuntimeError, "2 element(s) from index 2 in dimension 1"),
    ("x.permute(1, -1)", RuntimeError, "multiple times"),
    ("x.permute(0)", RuntimeError, "each of the 2 dimensions"),
    ("x[None].t()", RuntimeError, "self is 3D"),
    ("x.expand(4, 3)", RuntimeError, "only a dimension of size 1 can grow"),
    ("x.as_strided((2, 2), (5, 1))", RuntimeError, "needs 7 elements, and the storage has 6"),
    ("x.as_strided((2,), (-1,), 3)", RuntimeError, "negative"),
    ("x.split([1, 2])", RuntimeError, "of size 2, cannot be split"),
    ("x.split(0)", RuntimeError, "cannot be split"),
    ("x[0, -4]", IndexError, "index -4 is out of bounds for dimension 1 with size 3"),
    ("x[0, [1, 3]] = 0", IndexError, "index 3 is out of bounds for dimension 1 with size 3"),
    ("x[0, 0, 0]", IndexError, "too many indices"),
    ("x[::-1]", ValueError, "flip()"),
    ("x[0.5]", IndexError, "(got float)"),
    ("x[x]", IndexError, "holds float32"),
    ("x[x[0] > 0]", IndexError, "shape of the mask [3]"),
    ("x[[0, 1], [0, 1, 2]]", IndexError, "shape mismatch"),
    ("x[0] = torch.ones(2)", RuntimeError, "[2] cannot be expanded to [3]"),
    ("x[x > 0] = torch.ones(2)", RuntimeError, "shape [2] cannot be broadcast to [5]"),
    ("x[0] = 'a'", TypeError, "must be a number, but got str"),
    ("x.storage()[6]", IndexError, "storage of size 6"),
    ("x + x.t()", RuntimeError, "the shapes are [2, 3] and [3, 2]"),
    ("x + 'a'", TypeError, "unsupported operand"),
    ("x[0] += x.clone()", RuntimeError, "output with shape [3]"),
    ("x[:0, 0].add_(torch.ones(2, 1))", RuntimeError, "output with shape [0]"),
    ("x[:1].expand(2, 3).add_(1)", RuntimeError, "single memory location"),
    ("n /= 2", RuntimeError, "torch.float32 can't be cast to the desired output type torch.int64"),
    ("n //= n", RuntimeError, "ZeroDivisionError"),
    ("n**-1", RuntimeError, "negative integer powers"),
    ("n.add(n, alpha=0.5)", RuntimeError, "alpha must not be a floating point number"),
    ("n.byte().fill_(256)", RuntimeError, "256 cannot be converted to type uint8"),
    ("-(x > 0)", RuntimeError, "use ~"),
    ("1 - (x > 0)", RuntimeError, "use ~ to invert a mask"),
    ("x & x", RuntimeError, "not implemented for torch.float32"),
    ("x @ x", RuntimeError, "the inner sizes 3 and 2 differ"),
    ("x @ n", RuntimeError, "torch.float32 and torch.int64"),
    ("x.mm(x[0])", RuntimeError, "must have 2 and 2 dimensions"),
    ("torch.einsum('ij,jk', x, x)", RuntimeError, "einsum()"),
    ("n.mean()", RuntimeError, "call float() first"),
    ("x[:0].max()", RuntimeError, "without elements"),
    ("x[:0].max(0)", IndexError, "non-zero size"),
    ("x.topk(4)", RuntimeError, "4 of 3 elements"),
    ("x.gather(0, n[None])", RuntimeError, "2 in dimension 0"),
    ("x.scatter_add_(0, n[None], x)", RuntimeError, "2 in dimension 0"),
    ("x.index_select(0, n)", IndexError, "index 2 is out of bounds"),
    ("x.masked_fill_(n, 0)", RuntimeError, "call bool() first"),
    ("torch.cat([x, x.t()])", RuntimeError, "[2, 3] and [3, 2]"),
    ("torch.cat(x)", TypeError, "list or tuple"),
    ("torch.stack([x, x[0]])", RuntimeError, "[3] at entry 1"),
    ("torch.sum([1])", TypeError, "expected a Tensor, but got list"),
    ("x.item()", RuntimeError, "6 elements"),
    ("bool(x)", RuntimeError, "ambiguous"),
    ("float(x)", ValueError, "only one element"),
    ("len(x[0, 0])", TypeError, "0-d"),
    ("f'{x:.2f}'", TypeError, "only a 0-d tensor"),
    ("torch.tensor([[1, 2], [3]])", ValueError, "length 2 at dim 1 (got 1)"),
    ("torch.tensor(['1'])", (TypeError, ValueError), "got str"),
    ("loop = []; loop += [loop, loop]; torch.tensor(loop)", ValueError, "too many dimensions"),
    ("torch.tensor([1, float('nan'), 2], dtype=torch.int32)", RuntimeError, "nan cannot be converted"),
    ("torch.zeros(2, -1)", RuntimeError, "negative dimension"),
    ("torch.zeros(2, dtype=np.float32)", TypeError, "such as threpl.float32"),
    ("torch.zeros(2, dtpye=torch.int8)", TypeError, "'dtpye'"),
    ("torch.zeros(2**30, 2**30)", RuntimeError, "not enough memory"),
    ("torch.arange(3, 0)", RuntimeError, "from 3 to 0 in steps of 1"),
    ("torch.randint(3, 3, (1,))", RuntimeError, "less than high"),
    ("torch.randint(300, (1,), dtype=torch.uint8)", RuntimeError, "out of bounds for torch.uint8"),
    ("torch.LongTensor(x)", TypeError, "but got torch.float32"),
    ("torch.from_numpy(np.ones(2)[::-1])", ValueError, "negative stride"),
    ("torch.from_numpy(np.array(['a']))", TypeError, "astype()"),
]
NOT_HERE = [
    ("x.backward()", AttributeError, "no autograd"),
    ("torch.no_grad()", AttributeError, "no autograd"),
    ("torch.ones(1, requires_grad=True)", NotImplementedError, "no autograd"),
    ("x.requires_grad = True", NotImplementedError, "no autograd"),
    ("torch.nn", AttributeError, "threpl.Session"),
    ("x.cuda()", AttributeError, "on the CPU"),
    ("x.to('cuda:0')", RuntimeError, "on the CPU"),
    ("torch.device('mps')", RuntimeError, "on the CPU"),
    ("torch.cuda.synchronize()", AttributeError, "on the CPU"),
    ("torch.bfloat16", AttributeError, "element types are"),
    ("x.view(6).unfold(0, 2, 1).add_(1)", RuntimeError, "single memory location"),
]


@pytest.mark.parametrize(("code", "kind", "words"), ERRORS + NOT_HERE)
def test_error(code, kind, words):
    x, n = torch.arange(6.0).view(2, 3), torch.arange(3)
    with pytest.raises(kind, match=re.escape(words)):
        exec(code, {"torch": torch, "np": np, "x": x, "n": n})
    assert (x.tolist(), n.tolist()) == ([[0, 1, 2], [3, 4, 5]], [0, 1, 2])
