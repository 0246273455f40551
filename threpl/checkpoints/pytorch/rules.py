"""What each class of Torch7 becomes. A name without `nn.` before it is defined in `parts/`."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from threpl.checkpoints import layers
from threpl.checkpoints.pytorch import containers
from threpl.checkpoints.pytorch.calls import Call, Code
from threpl.checkpoints.pytorch.declarations import Declaration, declarations
from threpl.checkpoints.pytorch.saved import NoRule, Saved
from threpl.checkpoints.pytorch.sharing import entry_of, forked, is_shared, merged
from threpl.core.dtypes import Array
from threpl.core.tensor import Tensor
from threpl.formats.layers import recurrent
from threpl.formats.t7.values import Record

Rule = Callable[[Saved], Call]


def _brief(values: tuple[int, ...], default: Any = None) -> Any:
    """One number where all are equal, and None where they are PyTorch's default."""
    return None if values == default or set(values) == {default} else values[0] if len(set(values)) == 1 else values


def _unless(value: Any, default: Any) -> Any:
    return None if value == default else value


def _plain(function: str, *fields: str) -> Rule:
    return lambda s: Call(function, *map(s.number, fields))


def _activation(function: str, *fields: str) -> Rule:
    def rule(s: Saved) -> Call:
        numbers, settles = list(map(s.number, fields)), function in ("nn.ReLU", "nn.ReLU6", "nn.Hardtanh")
        return s.in_place(Call(function, *numbers), Call(function, *numbers, inplace=True), settles=settles)

    return rule


def _apply(function: str, *fields: str) -> Rule:
    return lambda s: Call("Apply", Code(function), *map(s.number, fields))


def _identity(s: Saved) -> Call:
    return Call("nn.Identity").giving(s.sharing)


def _weighted(s: Saved, call: Call, weight: Array, outputs: int) -> Call:
    call.options |= {} if s.has("bias") else {"bias": False}
    return call.with_parameters(weight=weight, bias=s.array_if_any("bias", outputs))


def _linear(s: Saved, function: str = "nn.Linear") -> Call:
    outputs, *inputs = s.array("weight").shape
    return _weighted(s, Call(function, *inputs, outputs), s.array("weight"), outputs)


def _convolution(axes: str, is_full: bool = False) -> Rule:
    def rule(s: Saved) -> Call:
        inputs, outputs, groups = s.whole("nInputPlane"), s.whole("nOutputPlane"), s.whole("groups", 1)
        call = Call(
            f"nn.Conv{'Transpose' * is_full}{len(axes)}d", inputs, outputs, _brief(kernel := s.along("k", axes)),
            stride=_brief(s.along("d", axes, 1), 1),
            padding=_brief(s.along("pad", axes, 0), 0),
            output_padding=_brief(s.along("adj", axes, 0), 0) if is_full else None,
            dilation=_brief(s.along("dilation", axes, 1), 1),
            groups=_unless(groups, 1),
        )  # fmt: skip
        first, second = (inputs, outputs) if is_full else (outputs, inputs)
        return _weighted(s, call, s.array("weight", first, second // groups, *kernel), outputs)

    return rule


def _temporal(s: Saved) -> Call:
    axis, inputs = "W" if s["kH"] is None else "H", s.whole("inputFrameSize")  # cudnn's runs down a picture
    weight = s.array("weight", s.whole("outputFrameSize"), s.whole(f"k{axis}"), inputs).transpose(0, 2, 1)
    settings = {"stride": _unless(s.whole(f"d{axis}", 1), 1), "padding": s.optional(f"pad{axis}")}
    return _weighted(
        s, Call("TemporalConvolution", inputs, len(weight), weight.shape[2], **settings), weight, len(weight)
    )


def _connected(s: Saved, is_full: bool | None = None) -> Call:
    pairs = s.array("connTable", -1, 2).astype(np.int64) - 1
    weight, outputs = s.array("weight", len(pairs), *s.along("k", "HW")), s.whole("nOutputPlane")
    options = {"stride": _brief(s.along("d", "HW"), 1), "is_full": is_full}
    call = Call("ConvolutionMap", s.whole("nInputPlane"), outputs, weight.shape, **options)
    return call.with_parameters(weight=weight, bias=s.array("bias", outputs)).with_buffers(connections=pairs)


def _pooling(s: Saved, function: str, axes: str, **options: Any) -> Call:
    kernel = s.along("k", axes)
    stride, padding = _brief(s.along("d", axes), kernel), _brief(s.along("pad", axes, 0), 0)
    return Call(
        function, _brief(kernel), stride=stride, padding=padding, ceil_mode=s.flag("ceil_mode") or None, **options
    )


def _maximum(axes: str) -> Rule:
    def rule(s: Saved) -> Call:
        function = "UnpooledMaxPool2d" if id(s.record) in s.translator.unpooled else f"nn.MaxPool{len(axes)}d"
        return _pooling(s, function, axes, dilation=_brief(s.along("dilation", axes, 1), 1))

    return rule


def _average(axes: str) -> Rule:
    def rule(s: Saved) -> Call:
        counts_padding = s.flag("count_include_pad", True)
        call = _pooling(s, f"nn.AvgPool{len(axes)}d", axes, count_include_pad=_unless(counts_padding, True))
        if s.flag("divide", True):
            return call
        # It scales the mean up by the kernel's size, which gives more than the sum where a window is cut short.
        return Call("nn.Sequential", call, Call("Apply", Code("torch.mul"), prod(s.along("k", axes))))

    return rule


def _subsampling(s: Saved) -> Call:
    planes = s.whole("nInputPlane")
    call = Call("SubSampling", planes, _brief(s.along("k", "HW")), _brief(s.along("d", "HW")))
    return call.with_parameters(weight=s.array("weight", planes), bias=s.array("bias", planes))


def _fractional(s: Saved) -> Call:
    samples = s.array_if_any("randomSamples") if s.flag("newRandomPool") else None
    size = (
        {"output_size": s.along("out", "HW")}
        if s["outW"]
        else {"output_ratio": (s.number("ratioH"), s.number("ratioW"))}
    )
    call = Call("nn.FractionalMaxPool2d", _brief(s.along("poolSize", "HW")), **size, _random_samples=_zeros(samples))
    return call.with_buffers(_random_samples=samples)


def _unpooling(s: Saved) -> Call:
    call = Call("MaxUnpool2d")
    call.pooling = s.translator.calls.get(id(s["pooling"]))
    if not call.pooling or call.pooling.function != "UnpooledMaxPool2d":
        raise NoRule("its pooling does not come before it in the model")
    return call


def _bilinear(s: Saved) -> Call:
    size = (
        {"scale_factor": s.number("scale_factor")} if s["scale_factor"] else {"size": s.along("o", ("height", "width"))}
    )
    return Call("Upsample", **size, mode="bilinear", align_corners=True)


def _margins(function: str, *sides: str) -> Rule:
    return lambda s: Call(function, _brief(tuple(map(s.whole, sides or ("pad_l", "pad_r", "pad_t", "pad_b")))))


def _local(function: str, *fields: str) -> Rule:
    """A kernel of one dimension was applied along each axis in turn."""

    def rule(s: Saved) -> Call:
        steps = [step for step in map(s.part, s.part(s["meanestimator"]).entries()) if step.has("weight")]
        kernel = reduce(np.multiply, [step.array("weight", -1, *step.along("k", "HW"))[0] for step in steps])
        return Call(function, *kernel.shape, *map(s.number, fields)).with_buffers(kernel=kernel)

    return rule


def _normalisation(s: Saved, function: str, count: int, affine: bool, **options: Any) -> Call:
    """`affine` is PyTorch's default."""
    call = Call(function, count, eps=_unless(s.number("eps"), 1e-5), affine=_unless(s.has("weight"), affine), **options)
    return (
        call.with_parameters(weight=s.array("weight", count), bias=s.array("bias", count)) if s.has("weight") else call
    )


def _batch_norm(rank: int) -> Rule:
    def rule(s: Saved) -> Call:
        mean = s.array("running_mean", -1)
        call = _normalisation(s, f"BatchNorm{rank}d", len(mean), True, momentum=_unless(s.number("momentum"), 0.1))
        variance, steps = s.array("running_var", len(mean)), np.zeros((), np.int64)
        return call.with_buffers(running_mean=mean, running_var=variance, num_batches_tracked=steps)

    return rule


def _dropout(function: str) -> Rule:
    def call(s: Saved, in_place: bool) -> Call:
        p = s.number("p")
        dropping = Call(function, p, inplace=in_place or None)
        if s.flag("stochastic_inference"):
            dropping = Call("Apply", Code(f"F.{function.removeprefix('nn.').lower()}"), p, *[True, True] * in_place)
        if s.flag("v2"):
            return dropping
        # It scaled in evaluation, where PyTorch scales in training.
        return Call("nn.Sequential", dropping, Call("Apply", Code("Tensor.mul_" if in_place else "torch.mul"), 1 - p))

    return lambda s: s.in_place(s.copying(call(s, False)), call(s, True), settles=s.flag("v2"))


def _embedding(s: Saved) -> Call:
    return Call(
        "Embedding", *s.array("weight").shape,
        padding_idx=s.position("paddingValue") if s.whole("paddingValue", 0) > 0 else None,
        max_norm=s.number("maxNorm") if s["maxNorm"] else None,
        norm_type=_unless(s.number("normType", 2), 2),
        scale_grad_by_freq=s.flag("shouldScaleGradByFreq") or None,
    ).with_parameters(weight=s.array("weight"))  # fmt: skip


def _learned(function: str, name: str, field: str = "") -> Rule:
    return lambda s: Call(function, *(x := s.array(field or name)).shape).with_parameters(**{name: x})


def _by_constant(name: str) -> Rule:
    def rule(s: Saved) -> Call:
        if s.has("constant_scalar"):
            plain, changing = (_learned("Add", "bias", "constant_scalar")(s).frozen() for _ in range(2))
            changing.options["inplace"] = True
            return s.in_place(plain, changing)
        return s.in_place(*(_apply(text, "constant_scalar")(s) for text in (f"torch.{name}", f"Tensor.{name}_")))

    return rule


def _sum(s: Saved) -> Call:
    plain, changing = Call("Combine", Code("torch.add")), Call("Combine", Code("Tensor.add_"))
    return s.in_place(plain, changing, entry_of(s.sharing, 0))


def _replicate(s: Saved) -> Call:
    call = Call("Replicate", count := s.whole("nfeatures"), s.position("dim"), sample_rank=s.optional("ndim"))
    if count == 1:
        return s.passing(call)
    if s.fork() in s.translator.changed:
        raise NoRule("its slices are the same cells, which a layer after it changes in place")
    return s.seeming_to_pass(call).giving(replace(merged(forked(s.sharing, s.fork())), repeats=True))


def _contiguous(s: Saved) -> Call:
    return s.viewing(_apply("Tensor.contiguous")(s) if is_shared(s.sharing) else Call("nn.Identity"))


def _prelu(s: Saved) -> Call:
    return _learned("nn.PReLU" if s.array("weight").size == 1 else "PReLU", "weight")(s)


def _along(function: str) -> Rule:
    return lambda s: Call(function, s.position("dimension"), sample_rank=s.optional("nInputDims"))


def _reduction(s: Saved, name: str) -> Call:
    options = {"sample_rank": s.optional("nInputDims"), "keepdim": not s.flag("squeeze", True) or None}
    return Call("Reduce", Code(f"torch.{name}"), s.position("dimension"), **options)


def _narrow(s: Saved) -> Call:
    start, length = s.position("index"), s.whole("length")
    stop = start + length if length >= 0 else length + 1 or None
    if start < 0 and length < 0:
        raise NoRule("both its offset and its length are negative")
    if start < 0:  # Torch7 reads any negative offset as "leave out `length` slices at the end"
        start, stop = 0, -length
    return Call("Narrow", s.position("dimension"), start, stop)


def _within_sample(s: Saved, dim: int, added: int = 0) -> int:
    """Counted from the end, if the layer knows the rank of a sample."""
    return dim - s.whole("numInputDims") - added if s["numInputDims"] else dim


def _transpose(s: Saved) -> Call:
    return Call(
        "Transpose", *(tuple(_within_sample(s, int(d) - 1) for d in pair) for pair in s.entries("permutations"))
    )


def _padding(s: Saved) -> Call:
    options = {"sample_rank": s.optional("nInputDim"), "value": s.number("value") or None}
    return Call("Padding", s.position("dim"), s.whole("pad"), **options, inset=s.position("index") or None)


def _select_table(s: Saved) -> Call:
    if type(s["index"]) is str:
        return s.passing(Call("SelectTable", s.text("index")))
    return Call("SelectTable", s.position("index")).giving(entry_of(s.sharing, s.position("index")))


def _copy(s: Saved) -> Call:
    kinds = [x.dtype.is_float for x in (s["gradInput"], s["output"]) if type(x) is Tensor]
    if s.flag("passesThrough"):
        return _identity(s)
    return s.copying(Call("nn.Identity") if all(kinds) else Call("Convert") if kinds[-1] else _apply("Tensor.long")(s))


def _weight_norm(s: Saved) -> Call:
    """It becomes the plain layer."""
    module = s.part(s.entries()[0]).record
    weight = layers.combined(s.record, s.array("v"), s.array("g"))
    if weight is None:
        raise NoRule("its v and g do not fit its weight")
    return s.converted(Record(module.class_name, module.fields | {"weight": Tensor.adopt(weight.copy())}), "")


def _softmax(function: str) -> Rule:
    return lambda s: Call(function, whole_samples=s["mode"] == "CUDNN_SOFTMAX_MODE_INSTANCE" or None)


def _cudnn_recurrent(s: Saved) -> Call:
    inputs, hidden, depth = s.whole("inputSize"), s.whole("hiddenSize"), s.whole("numLayers")
    if s["inputMode"] == "CUDNN_SKIP_INPUT":
        raise NoRule("it skips its input's matrices")
    kind, directions = s.text("mode").removeprefix("CUDNN_"), 1 + (s["bidirectional"] == "CUDNN_BIDIRECTIONAL")
    cells = recurrent.cells(s.array("weight", -1), s["mode"], inputs, hidden, depth, directions)
    call = Call(
        kind.partition("_")[0], inputs, hidden, depth,
        nonlinearity="relu" if kind == "RNN_RELU" else None,
        batch_first=s.flag("batchFirst") or None,
        dropout=s.number("dropout", 0) or None if depth > 1 else None,
        bidirectional=directions == 2 or None,
        remembers=s.flag("rememberStates") or None,
    )  # fmt: skip
    for i, cell in enumerate(cells):
        call.parameters |= {
            f"{k}_l{i // directions}{'_reverse' * (i % directions)}": v for k, v in cell._asdict().items()
        }
    return call


def _torch_rnn(function: str, gates: list[int]) -> Rule:
    """`gates` says where torch-rnn keeps each of PyTorch's."""

    def rule(s: Saved) -> Call:
        inputs, hidden = s.whole("input_dim"), s.whole("hidden_dim")  # the rnn package's LSTM has neither
        weight = s.array("weight", inputs + hidden, len(gates), hidden)[:, gates].reshape(inputs + hidden, -1).T
        bias = s.array("bias", len(gates), hidden)[gates].ravel()
        call = Call(function, inputs, hidden, batch_first=True, remembers=s.flag("remember_states") or None)
        call.options["has_one_bias"] = True
        call.with_parameters(weight_ih_l0=weight[:, :inputs], weight_hh_l0=weight[:, inputs:])
        return call.with_parameters(bias_ih_l0=bias, bias_hh_l0=np.zeros_like(bias))

    return rule


def _language_model(s: Saved) -> Call:
    """Its Views are resized for each batch, so that layers for matrices can take sequences."""
    steps = [s.converted(module, f"net.{i}") for i, module in enumerate(s.part(s["net"]).entries())]
    kept = [Call("Bottle", x) if x.function == "BatchNorm1d" else x for x in steps if x.function != "View"]
    return Call("LanguageModel", *kept)


def _zeros(array: Array | None) -> Code | None:
    return None if array is None else Code(f"torch.zeros({', '.join(map(str, array.shape))})")


def _loss(function: str, settings: Callable[[Saved], dict[str, Any]] = lambda _: {}) -> Rule:
    def rule(s: Saved) -> Call:
        weight, reduction = s.array_if_any("weights"), None if s.flag("sizeAverage", True) else "sum"
        return Call(function, weight=_zeros(weight), reduction=reduction, **settings(s)).with_buffers(weight=weight)

    return rule


def _ignored(s: Saved) -> dict[str, Any]:
    return {"ignore_index": _unless(s.whole("ignoreIndex", -100) - 1, -101)}


def _module_criterion(s: Saved) -> Call:
    modules = [
        s.converted(s[key], key).frozen() if s[key] else Call("nn.Identity") for key in ("inputModule", "targetModule")
    ]
    return Call("ModuleCriterion", s.converted(s["criterion"], "criterion"), *modules)


def _parallel_criterion(s: Saved) -> Call:
    options = {"weights": tuple(map(float, s.entries("weights"))), "repeats_target": s.flag("repeatTarget") or None}
    return containers.side_by_side(s, "ParallelCriterion", s.entries("criterions"), **options)


def _declared(layer: Declaration) -> Rule:
    kind = _apply if layer.pytorch.startswith("torch.") else _activation if layer.may_work_in_place else _plain
    return kind(layer.pytorch, *layer.numbers)


# Layers that only hand their settings to a counterpart say so in their own files.
_DECLARED = {layer.name: _declared(layer) for layer in declarations()}

# A class is nn's, unless its name has a dot. `threpl.load` has given most of cudnn's layers nn's names already.
_TABLE: dict[str, Rule] = {
    # Containers
    "Sequential LayerNormalization Maxout": containers.chain,
    "gModule": containers.graph,
    "ConcatTable": lambda s: containers.branches(s, "ConcatTable"),
    "Concat": lambda s: containers.branches(s, "Concat", dim=s.position("dimension")),
    "DepthConcat": lambda s: containers.branches(s, "DepthConcat", dim=s.position("dimension")),
    "ParallelTable": lambda s: containers.side_by_side(s, "ParallelTable", s.entries()),
    "Parallel": lambda s: containers.side_by_side(
        s, "Parallel", s.entries(), input_dim=s.position("inputDimension"), dim=s.position("outputDimension")
    ),
    "MapTable": containers.mapped,
    "Bottle": lambda s: containers.around(s, "Bottle", rank=_unless(s.whole("nInputDim"), 2)),
    "Decorator DontCast NaN Profile GPU DataParallelTable": containers.inner,
    "WeightNorm": _weight_norm,
    # Tables
    "CAddTable": _sum,
    "CSubTable": lambda s: Call("Combine", Code("torch.sub")),
    "CMulTable": lambda s: Call("Combine", Code("torch.mul")),
    "CDivTable": lambda s: Call("Combine", Code("torch.div")),
    "CMaxTable": lambda s: Call("Combine", Code("torch.maximum")),
    "CMinTable": lambda s: Call("Combine", Code("torch.minimum")),
    "CAddTensorTable": lambda s: Call(
        "nn.Sequential", Call("ZipTableOneToMany"), Call("MapTable", Call("Combine", Code("torch.add")))
    ),
    "JoinTable": _along("JoinTable"),
    "SplitTable": lambda s: s.passing(_along("SplitTable")(s)),
    "SelectTable": _select_table,
    "NarrowTable": lambda s: s.passing(Call("NarrowTable", i := s.position("offset"), i + s.whole("length"))),
    "FlattenTable": lambda s: s.passing(Call("FlattenTable")),
    "ZipTable": lambda s: s.passing(Call("ZipTable")),
    "ZipTableOneToMany": lambda s: Call("ZipTableOneToMany").giving(merged(forked(s.sharing, s.fork()))),
    "MixtureTable": lambda s: Call("MixtureTable", dim=s.position("dim") if s["dim"] else None),
    "CriterionTable": lambda s: Call("CriterionTable", s.converted(s["criterion"], "criterion")),
    "nngraph.JustElement": lambda s: s.passing(Call("SelectTable", 0)),
    "nngraph.JustTable": lambda s: s.passing(Call("ConcatTable", Call("nn.Identity"))),
    "MM": lambda s: Call("MM", transposes_a=s.flag("transA") or None, transposes_b=s.flag("transB") or None),
    "MV": lambda s: Call("MV", transposes_a=s.flag("trans") or None),
    "DotProduct": _plain("DotProduct"),
    "CosineDistance": _plain("CosineDistance"),
    "PairwiseDistance": lambda s: Call("PairwiseDistance", s.number("norm"), eps=0),
    "Index": lambda s: Call("Index", s.position("dimension")),
    # Shapes and types
    "Identity PrintSize": _identity,
    "Contiguous": _contiguous,
    "Copy": _copy,
    "Convert": lambda s: s.copying(Call("Convert", s.text("inputShape"), s.text("outputShape"))),
    "View": lambda s: s.viewing(Call("View", *s.sizes("size"), sample_rank=s.optional("numInputDims"))),
    "Reshape": lambda s: s.viewing(
        Call("Reshape", *s.sizes("size"), is_batch=None if s["batchMode"] is None else s.flag("batchMode"))
    ),
    "Collapse": lambda s: s.viewing(Call("Collapse", s.whole("nInputDim"))),
    "Narrow": _narrow,
    "Select": lambda s: Call("Select", s.position("dimension"), s.position("index")),
    "Squeeze": lambda s: s.passing(
        Call("Squeeze", dim=s.position("dim") if s["dim"] else None, sample_rank=s.optional("numInputDims"))
    ),
    "Unsqueeze": lambda s: s.passing(Call("Unsqueeze", _within_sample(s, s.position("pos"), added=1))),
    "Transpose": _transpose,
    "Replicate": _replicate,
    "Padding": _padding,
    # Weights
    "Linear": _linear,
    "Bilinear": lambda s: _linear(s, "Bilinear"),
    "LookupTable": _embedding,
    "OneHot .OneHot": _plain("OneHot", "outputSize"),
    "Add CAdd": _learned("Add", "bias"),
    "Mul CMul": _learned("Mul", "weight"),
    "AddConstant": _by_constant("add"),
    "MulConstant": _by_constant("mul"),
    "Constant": lambda s: Call("Constant", *s.array("value").shape, sample_rank=s.optional("nInputDim")).with_buffers(
        value=s.array("value")
    ),
    # Activations
    "ReLU": _activation("nn.ReLU"),
    "Clamp": _DECLARED["HardTanh"],
    "PReLU": _prelu,
    "CReLU": _plain("CReLU", "nInputDims"),
    "Tanh": lambda s: s.in_place(Call("nn.Tanh"), _apply("torch.tanh_")(s)),
    "Sigmoid": lambda s: s.in_place(Call("nn.Sigmoid"), _apply("torch.sigmoid_")(s)),
    "GatedLinearUnit": lambda s: Call("nn.GLU", s.position("dim", -1)),
    "SoftMax SpatialSoftMax": _softmax("Softmax"),
    "LogSoftMax SpatialLogSoftMax": _softmax("LogSoftmax"),
    "SoftMin": lambda s: Call("nn.Sequential", _apply("torch.neg")(s), Call("Softmax")),
    "cudnn.VolumetricSoftMax": lambda s: Call("nn.Softmax", dim=-4),
    "cudnn.VolumetricLogSoftMax": lambda s: Call("nn.LogSoftmax", dim=-4),
    # Arithmetic
    "Sqrt": _apply("root"),
    "Sum Mean": lambda s: _reduction(s, "mean" if s.flag("sizeAverage") else "sum"),
    "Max": lambda s: _reduction(s, "max"),
    "Min": lambda s: _reduction(s, "min"),
    # Convolutions
    "SpatialConvolution SpatialConvolutionMM SpatialDilatedConvolution cudnn.SpatialConvolution": _convolution("HW"),
    "SpatialFullConvolution cudnn.SpatialFullConvolution": _convolution("HW", is_full=True),
    "VolumetricConvolution VolumetricDilatedConvolution cudnn.VolumetricConvolution": _convolution("THW"),
    "VolumetricFullConvolution": _convolution("THW", is_full=True),
    "TemporalConvolution cudnn.TemporalConvolution": _temporal,
    "SpatialConvolutionMap": _connected,
    "SpatialFullConvolutionMap": lambda s: _connected(s, is_full=True),
    # Pooling, resizing and padding
    "SpatialMaxPooling SpatialDilatedMaxPooling": _maximum("HW"),
    "VolumetricMaxPooling VolumetricDilatedMaxPooling": _maximum("THW"),
    "TemporalMaxPooling": lambda s: _pooling(s, "TemporalMaxPooling", "W"),
    "SpatialAveragePooling": _average("HW"),
    "VolumetricAveragePooling": _average("THW"),
    "SpatialLPPooling": lambda s: containers.chain(s).frozen(),
    "SpatialSubSampling": _subsampling,
    "SpatialAdaptiveMaxPooling": lambda s: Call("nn.AdaptiveMaxPool2d", _brief(s.along("", "HW"))),
    "SpatialAdaptiveAveragePooling": lambda s: Call("nn.AdaptiveAvgPool2d", _brief(s.along("", "HW"))),
    "SpatialFractionalMaxPooling": _fractional,
    "SpatialMaxUnpooling": _unpooling,
    "SpatialUpSamplingNearest": lambda s: Call("Upsample", scale_factor=s.number("scale_factor")),
    "SpatialUpSamplingBilinear": _bilinear,
    "PixelShuffle": _plain("nn.PixelShuffle", "upscaleFactor"),
    "SpatialZeroPadding": _margins("nn.ZeroPad2d"),
    "SpatialReflectionPadding": _margins("nn.ReflectionPad2d"),
    "SpatialReplicationPadding": _margins("nn.ReplicationPad2d"),
    "VolumetricReplicationPadding": _margins(
        "nn.ReplicationPad3d", "pleft", "pright", "ptop", "pbottom", "pfront", "pback"
    ),
    # Normalisation and noise
    "BatchNormalization": _batch_norm(1),
    "SpatialBatchNormalization": _batch_norm(2),
    "VolumetricBatchNormalization": _batch_norm(3),
    "SpatialSubtractiveNormalization": _local("SubtractiveNormalization"),
    "SpatialDivisiveNormalization": _local("DivisiveNormalization", "threshold", "thresval"),
    "SpatialContrastiveNormalization": lambda s: s.converted(s["normalizer"], "normalizer"),
    "Dropout": _dropout("nn.Dropout"),
    "SpatialDropout": _dropout("Dropout2d"),
    "VolumetricDropout": _dropout("nn.Dropout3d"),
    "GradientReversal": lambda s: s.seeming_to_pass(Call("ScaleGradient", -s.number("lambda"))),
    "ZeroGrad": lambda s: s.seeming_to_pass(Call("ScaleGradient", 0)),
    # Other projects' layers
    " ".join(recurrent.CLASSES): _cudnn_recurrent,
    "InstanceNormalization": lambda s: _normalisation(s, "nn.InstanceNorm2d", s.whole("nOutput"), affine=False),
    "ShaveImage": lambda s: Call("nn.ZeroPad2d", -s.whole("size")),
    "TotalVariation": lambda s: s.seeming_to_pass(Call("TotalVariation", s.number("strength"))),
    "Inception": lambda s: Call("Inception", s.converted(s["module"] or s.entries()[0], 0, s.sharing)),
    "LSTM": _torch_rnn("LSTM", [0, 1, 3, 2]),
    "VanillaRNN": _torch_rnn("RNN", [0]),
    "LanguageModel": _language_model,
    # Criterions
    "ClassNLLCriterion SpatialClassNLLCriterion": _loss("NLLLoss", _ignored),
    "CrossEntropyCriterion": lambda s: _loss("CrossEntropyLoss", _ignored)(s.part(s["nll"])),
    "MultiMarginCriterion": _loss("MultiMarginLoss", lambda s: {"p": s.whole("p"), "margin": s.number("margin")}),
    "MSECriterion": _loss("MSELoss"),
    "AbsCriterion": _loss("L1Loss"),
    "SmoothL1Criterion": _loss("SmoothL1Loss"),
    "BCECriterion": _loss("BCELoss"),
    "ParallelCriterion": _parallel_criterion,
    "ModuleCriterion": _module_criterion,
}

RULES = {
    name.removeprefix(".") if "." in name else f"nn.{name}": rule
    for names, rule in (_DECLARED | _TABLE).items()
    for name in names.split()
}
