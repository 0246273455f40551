"""Every public name of the tensor API. `threpl` hands them out on first use."""

from math import e, inf, nan, pi

from threpl.api import dtypes as _dtypes
from threpl.api.absent import cuda
from threpl.api.arguments import Size, device
from threpl.api.broadcasting import result_type
from threpl.api.conversions import as_tensor, clone, from_dlpack, from_numpy, tensor
from threpl.api.creation import (
    arange,
    empty,
    empty_like,
    eye,
    full,
    full_like,
    linspace,
    logspace,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from threpl.api.dtypes import (
    dtype,
    float16,
    float32,
    float64,
    get_default_dtype,
    int8,
    int16,
    int32,
    int64,
    promote_types,
    set_default_dtype,
    uint8,
)
from threpl.api.pointwise import (
    abs,
    acos,
    add,
    addcdiv,
    addcmul,
    allclose,
    asin,
    atan,
    atan2,
    bitwise_and,
    bitwise_left_shift,
    bitwise_not,
    bitwise_or,
    bitwise_right_shift,
    bitwise_xor,
    ceil,
    clamp,
    cos,
    cosh,
    div,
    eq,
    equal,
    exp,
    expm1,
    floor,
    floor_divide,
    fmod,
    frac,
    ge,
    gt,
    isclose,
    isfinite,
    isinf,
    isnan,
    le,
    lerp,
    log,
    log1p,
    log2,
    log10,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    lt,
    maximum,
    minimum,
    mul,
    ne,
    neg,
    pow,
    reciprocal,
    relu,
    remainder,
    round,
    rsqrt,
    sigmoid,
    sign,
    sin,
    sinh,
    sqrt,
    square,
    sub,
    tan,
    tanh,
    trunc,
)
from threpl.api.printing import layout, set_printoptions
from threpl.api.products import addmm, addmv, baddbmm, bmm, cross, dot, einsum, matmul, mm, mv, outer
from threpl.api.ranking import amax, amin, argmax, argmin, argsort, kthvalue, max, median, min, mode, sort, topk
from threpl.api.rearranging import cat, diag, flip, hstack, repeat_interleave, roll, stack, tile, tril, triu, vstack
from threpl.api.reductions import (
    all,
    any,
    count_nonzero,
    cumprod,
    cumsum,
    dist,
    log_softmax,
    logsumexp,
    mean,
    norm,
    prod,
    softmax,
    std,
    sum,
    trace,
    var,
)
from threpl.api.sampling import (
    Generator,
    initial_seed,
    manual_seed,
    rand,
    rand_like,
    randint,
    randint_like,
    randn,
    randn_like,
    randperm,
    seed,
)
from threpl.api.selection import (
    gather,
    index_add,
    index_copy,
    index_fill,
    index_select,
    masked_fill,
    masked_select,
    nonzero,
    scatter,
    scatter_add,
    where,
)
from threpl.api.storage import TypedStorage, UntypedStorage
from threpl.api.tensor import Tensor
from threpl.api.typed import (
    BoolTensor,
    ByteTensor,
    CharTensor,
    DoubleTensor,
    FloatTensor,
    HalfTensor,
    IntTensor,
    LongTensor,
    ShortTensor,
    is_tensor,
)
from threpl.api.views import (
    as_strided,
    broadcast_tensors,
    broadcast_to,
    chunk,
    diagonal,
    flatten,
    movedim,
    narrow,
    permute,
    ravel,
    reshape,
    select,
    split,
    squeeze,
    t,
    transpose,
    unbind,
    unflatten,
    unsqueeze,
)

bool = _dtypes.boolean
short, int, long = int16, int32, int64
half, float, double = float16, float32, float64
clip = clamp
concat = cat
swapaxes = transpose
numel = Tensor.numel
is_floating_point = Tensor.is_floating_point

# fmt: off
__all__ = [
    "BoolTensor", "ByteTensor", "CharTensor", "DoubleTensor", "FloatTensor", "Generator", "HalfTensor", "IntTensor",
    "LongTensor", "ShortTensor", "Size", "Tensor", "TypedStorage", "UntypedStorage", "abs", "acos", "add", "addcdiv",
    "addcmul", "addmm", "addmv", "all", "allclose", "amax", "amin", "any", "arange", "argmax", "argmin", "argsort",
    "as_strided", "as_tensor", "asin", "atan", "atan2", "baddbmm", "bitwise_and", "bitwise_left_shift", "bitwise_not",
    "bitwise_or", "bitwise_right_shift", "bitwise_xor", "bmm", "bool", "broadcast_tensors", "broadcast_to", "cat",
    "ceil", "chunk", "clamp", "clip", "clone", "concat", "cos", "cosh", "count_nonzero", "cross", "cuda", "cumprod",
    "cumsum", "device", "diag", "diagonal", "dist", "div", "dot", "double", "dtype", "e", "einsum", "empty",
    "empty_like", "eq", "equal", "exp", "expm1", "eye", "flatten", "flip", "float", "float16", "float32", "float64",
    "floor", "floor_divide", "fmod", "frac", "from_dlpack", "from_numpy", "full", "full_like", "gather", "ge",
    "get_default_dtype", "gt", "half", "hstack", "index_add", "index_copy", "index_fill", "index_select", "inf",
    "initial_seed", "int", "int8", "int16", "int32", "int64", "is_floating_point", "is_tensor", "isclose", "isfinite",
    "isinf", "isnan", "kthvalue", "layout", "le", "lerp", "linspace", "log", "log1p", "log2", "log10", "log_softmax",
    "logical_and", "logical_not", "logical_or", "logical_xor", "logspace", "logsumexp", "long", "lt", "manual_seed",
    "masked_fill", "masked_select", "matmul", "max", "maximum", "mean", "median", "min", "minimum", "mm", "mode",
    "movedim", "mul", "mv", "nan", "narrow", "ne", "neg", "nonzero", "norm", "numel", "ones", "ones_like", "outer",
    "permute", "pi", "pow", "prod", "promote_types", "rand", "rand_like", "randint", "randint_like", "randn",
    "randn_like", "randperm", "ravel", "reciprocal", "relu", "remainder", "repeat_interleave", "reshape",
    "result_type", "roll", "round", "rsqrt", "scatter", "scatter_add", "seed", "select", "set_default_dtype",
    "set_printoptions", "short", "sigmoid", "sign", "sin", "sinh", "softmax", "sort", "split", "sqrt", "square",
    "squeeze", "stack", "std", "sub", "sum", "swapaxes", "t", "tan", "tanh", "tensor", "tile", "topk", "trace",
    "transpose", "tril", "triu", "trunc", "uint8", "unbind", "unflatten", "unsqueeze", "var", "vstack", "where",
    "zeros", "zeros_like",
]
# fmt: on
