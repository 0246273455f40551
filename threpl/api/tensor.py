"""The tensor that Python users hold. Most of its methods are the API's functions, and are only listed here."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, overload

import numpy as np

from threpl.api import (
    absent,
    arguments,
    conversions,
    creation,
    dtypes,
    pointwise,
    printing,
    products,
    ranking,
    rearranging,
    reductions,
    sampling,
    selection,
    subscripts,
    views,
    writing,
)
from threpl.api.arguments import Size, dimension
from threpl.api.broadcasting import Operand, in_place, infix, reflected
from threpl.api.handle import Handle, named, operation, unwrap, wrap
from threpl.api.storage import TypedStorage, UntypedStorage, set_
from threpl.core import exchange
from threpl.core import tensor as core
from threpl.core.dtypes import BOOL, BYTE, CHAR, DOUBLE, FLOAT, HALF, INT, LONG, SHORT, Array, DType, Number, Sizes
from threpl.core.storage import Storage

__all__ = ["Tensor", "unwrap", "wrap"]

# In the class, these words are methods.
_Int = int
_Bool = bool
_Float = float


def _converter(element: DType) -> Callable[[Tensor], Tensor]:
    def method(x: Tensor) -> Tensor:
        return conversions.to(x, dtypes.PUBLIC[element])

    summary = f"The tensor as {element.numpy.name}: itself if it has that dtype, and otherwise a copy."
    return named(method, element.name.lower(), summary)


class Tensor(Handle):
    """A storage seen through an offset, sizes and strides.

    `Tensor(2, 3)` has those sizes and `Tensor([2, 3])` those elements, both in the default dtype.
    """

    __module__ = "threpl"
    __array_priority__ = -1  # above NumPy's scalars, but below its arrays, so that `array += x` stays in place

    def __new__(cls, *arguments: Any) -> Tensor:
        x = super().__new__(cls)
        is_tensor = len(arguments) == 1 and isinstance(arguments[0], Handle)
        x._core = unwrap(arguments[0]) if is_tensor else creation.constructed(dtypes.default(), arguments)
        return x

    # Metadata

    device = arguments.device()
    is_cuda = False

    @property
    def requires_grad(self) -> _Bool:
        return False

    @requires_grad.setter
    def requires_grad(self, wanted: _Bool) -> None:
        arguments.element_type({"requires_grad": wanted})

    @property
    def shape(self) -> Size:
        return Size(self._core.sizes)

    @property
    def ndim(self) -> _Int:
        return len(self._core.sizes)

    @property
    def dtype(self) -> dtypes.dtype:
        return dtypes.PUBLIC[self._core.dtype]

    @property
    def itemsize(self) -> _Int:
        return self._core.dtype.itemsize

    @property
    def nbytes(self) -> _Int:
        return self._core.count * self.itemsize

    def _along(self, values: Sizes, dim: _Int) -> _Int:
        if not values:
            raise IndexError(f"Dimension specified as {dim} but tensor has no dimensions")
        return values[dimension(dim, len(values))]

    @overload
    def size(self, dim: None = None) -> Size: ...
    @overload
    def size(self, dim: _Int) -> _Int: ...
    def size(self, dim: _Int | None = None) -> Size | _Int:
        """The sizes, or that of one dimension."""
        return self.shape if dim is None else self._along(self._core.sizes, dim)

    @overload
    def stride(self, dim: None = None) -> tuple[_Int, ...]: ...
    @overload
    def stride(self, dim: _Int) -> _Int: ...
    def stride(self, dim: _Int | None = None) -> tuple[_Int, ...] | _Int:
        """How many elements of the storage lie between neighbours: in each dimension, or in one."""
        return self._core.strides if dim is None else self._along(self._core.strides, dim)

    def storage_offset(self) -> _Int:
        """Where in the storage the first element is."""
        return self._core.offset

    def dim(self) -> _Int:
        """The number of dimensions."""
        return self.ndim

    def numel(self) -> _Int:
        """The number of elements."""
        return unwrap(self).count

    def element_size(self) -> _Int:
        """The bytes in one element."""
        return self.itemsize

    def is_contiguous(self) -> _Bool:
        """Whether the elements lie in row-major order, with no gaps."""
        return self._core.is_contiguous()

    def is_floating_point(self) -> _Bool:
        """Whether the dtype is a floating one."""
        return unwrap(self).dtype.is_float

    def is_set_to(self, tensor: Tensor) -> _Bool:
        """Whether both are the same view of the same storage."""
        return self._core.same_view(unwrap(tensor))

    def storage(self) -> TypedStorage:
        """The run of elements that this tensor views."""
        return TypedStorage(self._core.storage)

    def untyped_storage(self) -> UntypedStorage:
        """The run of bytes that this tensor views."""
        return UntypedStorage(self._core.storage)

    def data_ptr(self) -> _Int:
        """The address of the first element, or 0 if there is none."""
        return self.storage().data_ptr() + self._core.offset * self.itemsize if self._core.count else 0

    ndimension = dim
    nelement = numel
    layout = printing.layout

    # Views

    @property
    def T(self) -> Tensor:
        """The view with the dimensions in reverse order."""
        return views.permute(self, range(self.ndim)[::-1])

    @property
    def mT(self) -> Tensor:
        """The view with the last two dimensions swapped."""
        if self.ndim == 1:
            raise RuntimeError("mT is only supported on matrices or batches of matrices, but this is a vector")
        return views.transpose(self, -2, -1) if self.ndim else self.detach()

    def detach(self) -> Tensor:
        """Another tensor that is the same view."""
        return wrap(unwrap(self))

    @property
    def data(self) -> Tensor:
        return self.detach()

    @data.setter
    def data(self, source: Tensor) -> None:
        self._core = unwrap(source)

    as_strided = views.as_strided
    as_strided_ = views.in_place(views.as_strided)
    squeeze = views.squeeze
    squeeze_ = views.in_place(views.squeeze)
    t = views.t
    t_ = views.in_place(views.t)
    transpose = views.transpose
    transpose_ = views.in_place(views.transpose)
    unsqueeze = views.unsqueeze
    unsqueeze_ = views.in_place(views.unsqueeze)
    broadcast_to = views.broadcast_to
    chunk = views.chunk
    diagonal = views.diagonal
    expand = views.expand
    expand_as = views.expand_as
    flatten = views.flatten
    movedim = views.movedim
    narrow = views.narrow
    permute = views.permute
    ravel = views.ravel
    reshape = views.reshape
    reshape_as = views.reshape_as
    select = views.select
    split = views.split
    unbind = views.unbind
    unflatten = views.unflatten
    unfold = views.unfold
    view = views.view
    view_as = views.view_as
    swapaxes = views.transpose
    __getitem__ = subscripts.get
    __setitem__ = subscripts.put

    # Copies and conversions

    clone = conversions.clone
    contiguous = conversions.contiguous
    to = conversions.to
    type = conversions.as_type
    type_as = conversions.type_as
    bool = _converter(BOOL)
    byte = _converter(BYTE)
    char = _converter(CHAR)
    short = _converter(SHORT)
    int = _converter(INT)
    long = _converter(LONG)
    half = _converter(HALF)
    float = _converter(FLOAT)
    double = _converter(DOUBLE)

    def cpu(self) -> Tensor:
        """The tensor itself."""
        return self

    @operation
    def item(self) -> Any:
        """The only element, as a Python number."""
        if self._core.count != 1:
            raise RuntimeError(f"a Tensor with {self._core.count} elements cannot be converted to Scalar")
        return self._core.array.item()

    @operation
    def tolist(self) -> Any:
        """Nested lists of Python numbers; for a 0-d tensor, the number."""
        return self._core.array.tolist()

    @operation
    def numpy(self, *, force: _Bool = False) -> Array:
        """A NumPy array on the same memory."""
        return exchange.to_array(self._core)

    def __array__(self, dtype: Any = None, copy: _Bool | None = None) -> Array:
        return np.array(self.numpy(), dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[_Int, _Int]:
        return 1, 0  # DLPack's number for the CPU, and which CPU

    new_full = creation.new_full
    new_ones = creation.new_ones
    new_tensor = creation.new_tensor
    new_zeros = creation.new_zeros
    new_empty = creation.new_zeros
    diag = rearranging.diag
    flip = rearranging.flip
    repeat = rearranging.repeat
    repeat_interleave = rearranging.repeat_interleave
    roll = rearranging.roll
    tile = rearranging.tile
    tril = rearranging.tril
    triu = rearranging.triu

    # Writing and selecting

    copy_ = writing.copy_
    fill_ = writing.fill_
    resize_ = writing.resize_
    resize_as_ = writing.resize_as_
    set_ = set_
    zero_ = writing.zero_
    normal_ = sampling.normal_
    uniform_ = sampling.uniform_
    gather = selection.gather
    index_add = selection.index_add
    index_add_ = selection.index_add_
    index_copy = selection.index_copy
    index_copy_ = selection.index_copy_
    index_fill = selection.index_fill
    index_fill_ = selection.index_fill_
    index_select = selection.index_select
    masked_fill = selection.masked_fill
    masked_fill_ = selection.masked_fill_
    masked_select = selection.masked_select
    nonzero = selection.nonzero
    scatter = selection.scatter
    scatter_ = selection.scatter_
    scatter_add = selection.scatter_add
    scatter_add_ = selection.scatter_add_

    def where(self, condition: Tensor, other: Operand) -> Tensor:
        """This tensor where the condition holds, and `other` elsewhere."""
        return selection.where(condition, self, other)

    # Arithmetic, comparisons and logic

    abs = pointwise.abs
    abs_ = in_place(pointwise.abs)
    acos = pointwise.acos
    acos_ = in_place(pointwise.acos)
    asin = pointwise.asin
    asin_ = in_place(pointwise.asin)
    atan = pointwise.atan
    atan_ = in_place(pointwise.atan)
    ceil = pointwise.ceil
    ceil_ = in_place(pointwise.ceil)
    cos = pointwise.cos
    cos_ = in_place(pointwise.cos)
    cosh = pointwise.cosh
    cosh_ = in_place(pointwise.cosh)
    exp = pointwise.exp
    exp_ = in_place(pointwise.exp)
    expm1 = pointwise.expm1
    expm1_ = in_place(pointwise.expm1)
    floor = pointwise.floor
    floor_ = in_place(pointwise.floor)
    frac = pointwise.frac
    frac_ = in_place(pointwise.frac)
    log = pointwise.log
    log_ = in_place(pointwise.log)
    log10 = pointwise.log10
    log10_ = in_place(pointwise.log10)
    log1p = pointwise.log1p
    log1p_ = in_place(pointwise.log1p)
    log2 = pointwise.log2
    log2_ = in_place(pointwise.log2)
    neg = pointwise.neg
    neg_ = in_place(pointwise.neg)
    reciprocal = pointwise.reciprocal
    reciprocal_ = in_place(pointwise.reciprocal)
    relu = pointwise.relu
    relu_ = in_place(pointwise.relu)
    round = pointwise.round
    round_ = in_place(pointwise.round)
    rsqrt = pointwise.rsqrt
    rsqrt_ = in_place(pointwise.rsqrt)
    sigmoid = pointwise.sigmoid
    sigmoid_ = in_place(pointwise.sigmoid)
    sign = pointwise.sign
    sign_ = in_place(pointwise.sign)
    sin = pointwise.sin
    sin_ = in_place(pointwise.sin)
    sinh = pointwise.sinh
    sinh_ = in_place(pointwise.sinh)
    sqrt = pointwise.sqrt
    sqrt_ = in_place(pointwise.sqrt)
    square = pointwise.square
    square_ = in_place(pointwise.square)
    tan = pointwise.tan
    tan_ = in_place(pointwise.tan)
    tanh = pointwise.tanh
    tanh_ = in_place(pointwise.tanh)
    trunc = pointwise.trunc
    trunc_ = in_place(pointwise.trunc)
    add = pointwise.add
    add_ = in_place(pointwise.add)
    addcdiv = pointwise.addcdiv
    addcdiv_ = in_place(pointwise.addcdiv)
    addcmul = pointwise.addcmul
    addcmul_ = in_place(pointwise.addcmul)
    atan2 = pointwise.atan2
    atan2_ = in_place(pointwise.atan2)
    div = pointwise.div
    div_ = in_place(pointwise.div)
    floor_divide = pointwise.floor_divide
    floor_divide_ = in_place(pointwise.floor_divide)
    fmod = pointwise.fmod
    fmod_ = in_place(pointwise.fmod)
    lerp = pointwise.lerp
    lerp_ = in_place(pointwise.lerp)
    mul = pointwise.mul
    mul_ = in_place(pointwise.mul)
    pow = pointwise.pow
    pow_ = in_place(pointwise.pow)
    remainder = pointwise.remainder
    remainder_ = in_place(pointwise.remainder)
    sub = pointwise.sub
    sub_ = in_place(pointwise.sub)
    eq = pointwise.eq
    eq_ = in_place(pointwise.eq)
    ge = pointwise.ge
    ge_ = in_place(pointwise.ge)
    gt = pointwise.gt
    gt_ = in_place(pointwise.gt)
    le = pointwise.le
    le_ = in_place(pointwise.le)
    lt = pointwise.lt
    lt_ = in_place(pointwise.lt)
    ne = pointwise.ne
    ne_ = in_place(pointwise.ne)
    bitwise_and = pointwise.bitwise_and
    bitwise_and_ = in_place(pointwise.bitwise_and)
    bitwise_left_shift = pointwise.bitwise_left_shift
    bitwise_left_shift_ = in_place(pointwise.bitwise_left_shift)
    bitwise_not = pointwise.bitwise_not
    bitwise_not_ = in_place(pointwise.bitwise_not)
    bitwise_or = pointwise.bitwise_or
    bitwise_or_ = in_place(pointwise.bitwise_or)
    bitwise_right_shift = pointwise.bitwise_right_shift
    bitwise_right_shift_ = in_place(pointwise.bitwise_right_shift)
    bitwise_xor = pointwise.bitwise_xor
    bitwise_xor_ = in_place(pointwise.bitwise_xor)
    logical_and = pointwise.logical_and
    logical_and_ = in_place(pointwise.logical_and)
    logical_not = pointwise.logical_not
    logical_not_ = in_place(pointwise.logical_not)
    logical_or = pointwise.logical_or
    logical_or_ = in_place(pointwise.logical_or)
    logical_xor = pointwise.logical_xor
    logical_xor_ = in_place(pointwise.logical_xor)
    clamp = clip = pointwise.clamp
    clamp_ = clip_ = in_place(pointwise.clamp)
    allclose = pointwise.allclose
    equal = pointwise.equal
    isclose = pointwise.isclose
    isfinite = pointwise.isfinite
    isinf = pointwise.isinf
    isnan = pointwise.isnan
    maximum = pointwise.maximum
    minimum = pointwise.minimum

    __add__ = infix(pointwise.add)
    __radd__ = reflected(pointwise.add)
    __iadd__ = infix(add_)
    __sub__ = infix(pointwise.sub)
    __rsub__ = reflected(pointwise.sub)
    __isub__ = infix(sub_)
    __mul__ = infix(pointwise.mul)
    __rmul__ = reflected(pointwise.mul)
    __imul__ = infix(mul_)
    __truediv__ = infix(pointwise.div)
    __rtruediv__ = reflected(pointwise.div)
    __itruediv__ = infix(div_)
    __floordiv__ = infix(pointwise.floor_divide)
    __rfloordiv__ = reflected(pointwise.floor_divide)
    __ifloordiv__ = infix(floor_divide_)
    __mod__ = infix(pointwise.remainder)
    __rmod__ = reflected(pointwise.remainder)
    __imod__ = infix(remainder_)
    __pow__ = infix(pointwise.pow)
    __rpow__ = reflected(pointwise.pow)
    __ipow__ = infix(pow_)
    __and__ = infix(pointwise.bitwise_and)
    __rand__ = reflected(pointwise.bitwise_and)
    __iand__ = infix(bitwise_and_)
    __or__ = infix(pointwise.bitwise_or)
    __ror__ = reflected(pointwise.bitwise_or)
    __ior__ = infix(bitwise_or_)
    __xor__ = infix(pointwise.bitwise_xor)
    __rxor__ = reflected(pointwise.bitwise_xor)
    __ixor__ = infix(bitwise_xor_)
    __lshift__ = infix(pointwise.bitwise_left_shift)
    __rlshift__ = reflected(pointwise.bitwise_left_shift)
    __ilshift__ = infix(bitwise_left_shift_)
    __rshift__ = infix(pointwise.bitwise_right_shift)
    __rrshift__ = reflected(pointwise.bitwise_right_shift)
    __irshift__ = infix(bitwise_right_shift_)
    __lt__ = infix(pointwise.lt)
    __le__ = infix(pointwise.le)
    __gt__ = infix(pointwise.gt)
    __ge__ = infix(pointwise.ge)
    __eq__: ClassVar[Callable[[Tensor, object], Tensor]] = infix(pointwise.eq)  # type: ignore[assignment]
    __ne__: ClassVar[Callable[[Tensor, object], Tensor]] = infix(pointwise.ne)  # type: ignore[assignment]
    __hash__ = object.__hash__
    __abs__ = pointwise.abs
    __neg__ = pointwise.neg
    __invert__ = pointwise.bitwise_not

    def __pos__(self) -> Tensor:
        return self

    # Products and reductions

    addmm = products.addmm
    addmm_ = in_place(products.addmm)
    addmv = products.addmv
    addmv_ = in_place(products.addmv)
    baddbmm = products.baddbmm
    baddbmm_ = in_place(products.baddbmm)
    bmm = products.bmm
    cross = products.cross
    dot = products.dot
    matmul = products.matmul
    mm = products.mm
    mv = products.mv
    outer = products.outer
    __matmul__ = infix(lambda x, other: products.matmul(x, conversions.as_tensor(other)))
    all = reductions.all
    any = reductions.any
    count_nonzero = reductions.count_nonzero
    cumprod = reductions.cumprod
    cumsum = reductions.cumsum
    dist = reductions.dist
    log_softmax = reductions.log_softmax
    logsumexp = reductions.logsumexp
    mean = reductions.mean
    norm = reductions.norm
    prod = reductions.prod
    softmax = reductions.softmax
    std = reductions.std
    sum = reductions.sum
    trace = reductions.trace
    var = reductions.var
    amax = ranking.amax
    amin = ranking.amin
    argmax = ranking.argmax
    argmin = ranking.argmin
    argsort = ranking.argsort
    kthvalue = ranking.kthvalue
    max = ranking.max
    median = ranking.median
    min = ranking.min
    mode = ranking.mode
    sort = ranking.sort
    topk = ranking.topk

    # Python's protocols

    __repr__ = printing.show

    def __format__(self, spec: str) -> str:
        if self.ndim and spec:
            raise TypeError(f"only a 0-d tensor takes a format such as {spec!r}: use item() or tolist()")
        return repr(self) if self.ndim else format(self.item(), spec)

    def __len__(self) -> _Int:
        if not self.ndim:
            raise TypeError("len() of a 0-d tensor")
        return self._core.sizes[0]

    def __iter__(self) -> Iterator[Tensor]:
        x = self._core
        if not x.sizes:
            raise TypeError("iteration over a 0-d tensor")
        return (wrap(x.select(0, index)) for index in range(x.sizes[0]))

    def __contains__(self, element: Operand) -> _Bool:
        return bool(self.eq(element).any())

    def __bool__(self) -> _Bool:
        if self._core.count != 1:
            amount = "more than one value" if self._core.count else "no values"
            raise RuntimeError(f"Boolean value of Tensor with {amount} is ambiguous: use any() or all()")
        return bool(self.item())

    def _number(self) -> Number:
        if self._core.count != 1:
            raise ValueError("only one element tensors can be converted to Python scalars")
        return self.item()

    def __int__(self) -> _Int:
        return int(self._number())

    def __float__(self) -> _Float:
        return float(self._number())

    def __index__(self) -> _Int:
        if self._core.count != 1 or self.is_floating_point():
            raise TypeError("only integer tensors of a single element can be converted to an index")
        return int(self.item())

    def __getstate__(self) -> tuple[Storage, _Int, Sizes, Sizes, dict[str, Any]]:
        """Tensors that are pickled or deep-copied together still share their storage afterwards."""
        x = self._core
        return x.storage, x.offset, x.sizes, x.strides, vars(self)

    def __setstate__(self, state: tuple[Storage, _Int, Sizes, Sizes, dict[str, Any]]) -> None:
        self._core = core.Tensor(*state[:4])
        vars(self).update(state[4])

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            raise absent.attribute_error("'Tensor' object", name)


Handle._class = Tensor
