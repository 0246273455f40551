"""Matrix products, LAPACK and convolutions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from threpl.bridge.signatures import FLOATING, FUNCTION, METHOD, Form, Operation, operation
from threpl.core import convolution, linalg, products
from threpl.core.shortcuts import ANY_SIZE, Shortcut
from threpl.core.tensor import Tensor
from threpl.core.torch7 import results
from threpl.core.torch7.adaptors import adaptor
from threpl.core.torch7.results import stored

_Function = Callable[..., Any]


def _direct(name: str, is_batch: bool = False) -> Shortcut | None:
    """A batch is worth the trip to NumPy."""
    return None if is_batch else Shortcut(f"memory.algebra.{name}", ANY_SIZE)


def _product(name: str, summary: str, function: _Function, is_batch: bool = False) -> Operation:
    form = Form("res:into, a:Tensor, b:Tensor", results.product(function), shortcut=_direct(name, is_batch))
    return operation(name, summary, form)


def _added_product(name: str, product: str, function: _Function, is_batch: bool = False) -> Operation:
    run, shortcut = results.added_product(function), _direct(name, is_batch)
    return operation(
        name,
        f"beta * x + alpha * {product}.",
        Form("res:out, beta:real=1, x:Tensor, alpha:real=1, a:Tensor, b:Tensor", run, (FUNCTION,), shortcut),
        # A method's lone number scales the product.
        Form("res:target, _beta:real=1, x:self, alpha:real=1, a:Tensor, b:Tensor", run, (METHOD,), shortcut),
        Form("res:target, beta:real, x:self, alpha:real, a:Tensor, b:Tensor", run, (METHOD,), shortcut),
    )


def _lapack(name: str, summary: str, signature: str, function: _Function, layouts: str) -> Operation:
    return operation(name, summary, Form(signature, stored(function, layouts)), types=FLOATING, styles=[FUNCTION])


@adaptor
def _hiding_residuals(solve: _Function) -> _Function:
    """They stay in X's storage, below the rows that it shows."""
    store = stored(solve, "cc")

    def run(x: Tensor, factors: Tensor, b: Tensor, a: Tensor) -> tuple[Tensor, Tensor]:
        x, factors = store(x, factors, b, a)
        return x.narrow(0, 0, a.sizes[1]), factors

    return run


def _convolution(name: str, rank: int, flip: bool) -> Operation:
    summary = (
        f"{rank}D {'convolution' if flip else 'cross-correlation'} over the valid ('V') or full ('F') region. "
        f"A {rank + 1}D kernel goes plane by plane, and a {rank + 2}D one sums over the input planes."
    )
    run = stored(partial(convolution.convolve, rank=rank, flip=flip))
    return operation(name, summary, Form("res:out, x:Tensor, kernel:Tensor, region:V|F=V", run))


_TRIANGLE = "triangle:U|L=U"

OPERATIONS = [
    operation(
        "dot",
        "The sum of the products of matching elements.",
        Form("x:Tensor, y:Tensor", results.pairing(products.dot), shortcut=_direct("dot")),
    ),
    _product("mv", "A matrix times a vector.", products.matrix_vector),
    _product("mm", "A matrix times a matrix.", products.matrix_matrix),
    _product("bmm", "The matrix products of two batches of matrices.", products.batched, is_batch=True),
    _product("ger", "The outer product of two vectors.", products.outer),
    _added_product("addmv", "the matrix a times the vector b", products.matrix_vector),
    _added_product("addmm", "the matrix product of a and b", products.matrix_matrix),
    _added_product("addr", "the outer product of a and b", products.outer),
    _added_product("addbmm", "the sum of the matrix products of two batches", products.batched_sum, is_batch=True),
    _added_product("baddbmm", "the matrix products of two batches", products.batched, is_batch=True),
    operation(
        "cross",
        "Cross products along a dimension: by default, the first of size 3.",
        Form("res:out, x:Tensor, y:Tensor, dim:index=nil", stored(products.cross)),
    ),
    operation(
        "match",
        "The matrix of squared distances between the rows of x and the rows of y, times a gain.",
        Form("res:into, x:Tensor, y:Tensor, gain:real=1", stored(products.squared_distances)),
    ),
    _lapack(
        "gesv",
        "Solves A X = B. Gives X and the LU factors of A.",
        "X:out, LU:out, B:Tensor, A:Tensor",
        linalg.solve,
        "cc",
    ),
    _lapack(
        "trtrs",
        "Solves A X = B for a triangular A. Gives X and a copy of A.",
        f"X:out, copy:out, B:Tensor, A:Tensor, {_TRIANGLE}, transpose:N|T=N, diagonal:N|U=N",
        linalg.solve_triangular,
        "cc",
    ),
    operation(
        "gels",
        "The least-squares, or least-norm, solution of A X = B. Gives X and the QR factors of A.",
        Form("X:out, QR:out, B:Tensor, A:Tensor", _hiding_residuals(linalg.least_squares)),
        types=FLOATING,
        styles=[FUNCTION],
    ),
    _lapack(
        "symeig",
        "The eigenvalues of a symmetric matrix in ascending order and, with 'V', its eigenvectors.",
        f"values:out, vectors:out, A:Tensor, wanted:N|V=N, {_TRIANGLE}",
        linalg.symmetric_eigen,
        "rc",
    ),
    _lapack(
        "eig",
        "The eigenvalues of a matrix, as rows of real and imaginary parts, and with 'V' its eigenvectors.",
        "values:out, vectors:out, A:Tensor, wanted:N|V=N",
        linalg.eigen,
        "rc",
    ),
    _lapack(
        "svd",
        "U, S and V such that A = U diag(S) V'. 'S' gives the thin form, 'A' the full one.",
        "U:out, S:out, V:out, A:Tensor, extent:S|A=S",
        linalg.singular_values,
        "crr",
    ),
    _lapack("inverse", "The inverse of a square matrix.", "res:out, A:Tensor", linalg.inverse, "c"),
    _lapack(
        "potrf",
        "The Cholesky factor of a positive definite matrix.",
        f"res:out, A:Tensor, {_TRIANGLE}",
        linalg.cholesky,
        "c",
    ),
    _lapack(
        "potrs",
        "Solves A X = B, given the Cholesky factor of A.",
        f"X:out, B:Tensor, factor:Tensor, {_TRIANGLE}",
        linalg.cholesky_solve,
        "c",
    ),
    _lapack(
        "potri",
        "The inverse of a matrix, given its Cholesky factor.",
        f"res:out, factor:Tensor, {_TRIANGLE}",
        linalg.cholesky_inverse,
        "c",
    ),
    _lapack(
        "pstrf",
        "The Cholesky factor with complete pivoting, and the pivots.",
        f"res:out, pivots:outPivots, A:Tensor, {_TRIANGLE}, tolerance:real=-1",
        linalg.pivoted_cholesky,
        "cr",
    ),
    _lapack("qr", "An orthogonal Q and a triangular R such that A = Q R.", "Q:out, R:out, A:Tensor", linalg.qr, "cr"),
    _lapack(
        "geqrf",
        "The QR factorisation in LAPACK's packed form, and the scales of its reflectors.",
        "packed:out, tau:out, A:Tensor",
        linalg.reflectors,
        "cr",
    ),
    _lapack(
        "orgqr",
        "The matrix Q, from the results of geqrf.",
        "Q:out, packed:Tensor, tau:Tensor",
        linalg.q_from_reflectors,
        "c",
    ),
    _lapack(
        "ormqr",
        "C multiplied by Q, from the results of geqrf.",
        "res:out, packed:Tensor, tau:Tensor, C:Tensor, side:L|R=L, transpose:N|T=N",
        linalg.multiply_by_q,
        "c",
    ),
    _convolution("conv2", 2, flip=True),
    _convolution("xcorr2", 2, flip=False),
    _convolution("conv3", 3, flip=True),
    _convolution("xcorr3", 3, flip=False),
]
