"""Convolutions, poolings, paddings and normalisations."""

from functools import reduce
from math import prod
from typing import Any

import numpy as np

from threpl.checkpoints.pytorch import containers
from threpl.checkpoints.pytorch.calls import Call, Code
from threpl.checkpoints.pytorch.rules.making import Rule, brief, direct, unless, weighted, zeros_like
from threpl.checkpoints.pytorch.saved import NoRule, Saved
from threpl.core.dtypes import Array


def _convolution(axes: str, is_full: bool = False) -> Rule:
    def rule(s: Saved) -> Call:
        inputs, outputs, groups = s.whole("nInputPlane"), s.whole("nOutputPlane"), s.whole("groups", 1)
        call = Call(
            f"nn.Conv{'Transpose' * is_full}{len(axes)}d", inputs, outputs, brief(kernel := s.along("k", axes)),
            stride=brief(s.along("d", axes, 1), 1),
            padding=brief(s.along("pad", axes, 0), 0),
            output_padding=brief(s.along("adj", axes, 0), 0) if is_full else None,
            dilation=brief(s.along("dilation", axes, 1), 1),
            groups=unless(groups, 1),
        )  # fmt: skip
        first, second = (inputs, outputs) if is_full else (outputs, inputs)
        return weighted(s, call, s.array("weight", first, second // groups, *kernel), outputs)

    return rule


def _temporal(s: Saved) -> Call:
    axis, inputs = "W" if s["kH"] is None else "H", s.whole("inputFrameSize")  # cudnn's runs down a picture
    weight = s.array("weight", s.whole("outputFrameSize"), s.whole(f"k{axis}"), inputs).transpose(0, 2, 1)
    settings = {"stride": unless(s.whole(f"d{axis}", 1), 1), "padding": s.optional(f"pad{axis}")}
    return weighted(
        s, Call("TemporalConvolution", inputs, len(weight), weight.shape[2], **settings), weight, len(weight)
    )


def _connected(s: Saved, is_full: bool | None = None) -> Call:
    pairs = s.array("connTable", -1, 2).astype(np.int64) - 1
    weight, outputs = s.array("weight", len(pairs), *s.along("k", "HW")), s.whole("nOutputPlane")
    options = {"stride": brief(s.along("d", "HW"), 1), "is_full": is_full}
    call = Call("ConvolutionMap", s.whole("nInputPlane"), outputs, weight.shape, **options)
    return call.with_parameters(weight=weight, bias=s.array("bias", outputs)).with_buffers(connections=pairs)


def _pooling(s: Saved, function: str, axes: str, **options: Any) -> Call:
    kernel = s.along("k", axes)
    stride, padding = brief(s.along("d", axes), kernel), brief(s.along("pad", axes, 0), 0)
    return Call(
        function, brief(kernel), stride=stride, padding=padding, ceil_mode=s.flag("ceil_mode") or None, **options
    )


def _maximum(axes: str) -> Rule:
    def rule(s: Saved) -> Call:
        function = f"{'Unpooled' if id(s.record) in s.translator.unpooled else 'nn.'}MaxPool{len(axes)}d"
        return _pooling(s, function, axes, dilation=brief(s.along("dilation", axes, 1), 1))

    return rule


def _average(axes: str) -> Rule:
    def rule(s: Saved) -> Call:
        counts_padding = s.flag("count_include_pad", True)
        call = _pooling(s, f"nn.AvgPool{len(axes)}d", axes, count_include_pad=unless(counts_padding, True))
        if s.flag("divide", True):
            return call
        # It scales the mean up by the kernel's size, which gives more than the sum where a window is cut short.
        return Call("nn.Sequential", call, Call("Apply", Code("torch.mul"), prod(s.along("k", axes))))

    return rule


def _subsampling(function: str, axes: str) -> Rule:
    def rule(s: Saved) -> Call:
        planes = len(weight := s.array("weight", -1))
        call = Call(function, planes, brief(s.along("k", axes)), brief(s.along("d", axes)))
        return call.with_parameters(weight=weight, bias=s.array("bias", planes))

    return rule


def _fractional(axes: str) -> Rule:
    def rule(s: Saved) -> Call:
        samples = s.array_if_any("randomSamples") if s.flag("newRandomPool") else None
        if samples is not None and len(axes) == 3:  # only for planes does PyTorch take the last axis first
            samples = samples[..., ::-1].copy()
        ratios = None if s["outW"] else tuple(s.number(f"ratio{axis}") for axis in axes)
        call = Call(
            f"nn.FractionalMaxPool{len(axes)}d", brief(s.along("poolSize", axes)),
            output_size=None if ratios else s.along("out", axes),
            output_ratio=ratios,
            _random_samples=zeros_like(samples),
        )  # fmt: skip
        return call.with_buffers(_random_samples=samples)

    return rule


def _feature_pooling(s: Saved) -> Call:
    return Call("FeatureLPPooling", s.whole("width"), s.whole("stride"), s.number("power"), int(s.flag("batch_mode")))


def _unpooling(s: Saved) -> Call:
    call = Call("MaxUnpool")
    call.pooling = s.translator.calls.get(id(s["pooling"]))
    if not call.pooling or not call.pooling.function.startswith("Unpooled"):
        raise NoRule("its pooling does not come before it in the model")
    return call


def _bilinear(s: Saved) -> Call:
    size = (
        {"scale_factor": s.number("scale_factor")} if s["scale_factor"] else {"size": s.along("o", ("height", "width"))}
    )
    return Call("Upsample", **size, mode="bilinear", align_corners=True)


def _margins(function: str, *sides: str) -> Rule:
    return lambda s: Call(function, brief(tuple(map(s.whole, sides or ("pad_l", "pad_r", "pad_t", "pad_b")))))


def _local(function: str, *fields: str) -> Rule:
    """A kernel of one dimension was applied along each axis in turn."""

    def rule(s: Saved) -> Call:
        steps = [step for step in map(s.part, s.part(s["meanestimator"]).entries()) if step.has("weight")]
        kernel = reduce(np.multiply, [step.array("weight", -1, *step.along("k", "HW"))[0] for step in steps])
        return Call(function, *kernel.shape, *map(s.number, fields)).with_buffers(kernel=kernel)

    return rule


def _normalisation(s: Saved, function: str, count: int, affine: bool, **options: Any) -> Call:
    """`affine` is PyTorch's default."""
    call = Call(function, count, eps=unless(s.number("eps"), 1e-5), affine=unless(s.has("weight"), affine), **options)
    return (
        call.with_parameters(weight=s.array("weight", count), bias=s.array("bias", count)) if s.has("weight") else call
    )


def _batch_norm(rank: int) -> Rule:
    def rule(s: Saved) -> Call:
        mean = s.array("running_mean", -1)
        call = _normalisation(s, f"BatchNorm{rank}d", len(mean), True, momentum=unless(s.number("momentum"), 0.1))
        variance, steps = s.array("running_var", len(mean)), np.zeros((), np.int64)
        return call.with_buffers(running_mean=mean, running_var=variance, num_batches_tracked=steps)

    return rule


def _locally_connected(s: Saved) -> Call:
    cells, outputs = s.along("o", "HW"), s.whole("nOutputPlane")
    weight = s.array("weight", *cells, outputs, s.whole("nInputPlane"), *s.along("k", "HW"))
    options = {"stride": brief(s.along("d", "HW"), 1), "padding": brief(s.along("pad", "HW", 0), 0)}
    call = Call("ConvolutionLocal", weight.shape, **options)
    return call.with_parameters(weight=weight, bias=s.array("bias", outputs, *cells))


def _depthwise(s: Saved) -> Call:
    """Lua keeps the kernels by copy and then by plane, and PyTorch the other way round."""
    planes, copies, kernel = s.whole("nInputPlane"), s.whole("nOutputPlane"), s.along("k", "HW")

    def by_plane(name: str, *sizes: int) -> Array:
        return s.rearranged(name, lambda x: x.reshape(copies, planes, -1).swapaxes(0, 1).reshape(-1, *sizes))

    call = Call(
        "nn.Conv2d", planes, planes * copies, brief(kernel),
        stride=brief(s.along("d", "HW"), 1),
        padding=brief(s.along("pad", "HW", 0), 0),
        groups=unless(planes, 1),
        bias=s.has("bias") and None,
    )  # fmt: skip
    return call.with_parameters(weight=by_plane("weight", 1, *kernel), bias=by_plane("bias") if s.has("bias") else None)


def _rowwise(s: Saved) -> Call:
    features, width = s.whole("inputFrameSize"), s.whole("kW")
    function = "nn.Conv1d" if s.flag("featFirst") else "TemporalConvolution"
    call = Call(function, features, features, width, stride=unless(s.whole("dW"), 1), groups=features)
    return weighted(s, call, s.array("weight", features, 1, width), features)


def _upsampling(s: Saved) -> Call:
    if s["mode"] == "nearest":
        return Call("nn.Upsample", scale_factor=s.number("scale_factor"))
    if s["scale_factor"]:
        return Call("Interpolation", scale_factor=s.number("scale_factor"))
    return Call("Interpolation", size=s.along("o", ("depth", "height", "width")[not s["odepth"] :]))


TABLE: dict[str, Rule] = {
    # Convolutions
    "SpatialConvolution SpatialConvolutionMM SpatialDilatedConvolution cudnn.SpatialConvolution": _convolution("HW"),
    "SpatialFullConvolution cudnn.SpatialFullConvolution": _convolution("HW", is_full=True),
    "VolumetricConvolution VolumetricDilatedConvolution cudnn.VolumetricConvolution": _convolution("THW"),
    "VolumetricFullConvolution": _convolution("THW", is_full=True),
    "TemporalConvolution cudnn.TemporalConvolution": _temporal,
    "SpatialConvolutionMap": _connected,
    "SpatialFullConvolutionMap": lambda s: _connected(s, is_full=True),
    "SpatialConvolutionLocal": _locally_connected,
    "SpatialDepthWiseConvolution": _depthwise,
    "TemporalRowConvolution": _rowwise,
    # Pooling, resizing and padding
    "SpatialMaxPooling SpatialDilatedMaxPooling": _maximum("HW"),
    "VolumetricMaxPooling VolumetricDilatedMaxPooling": _maximum("THW"),
    "TemporalMaxPooling": lambda s: _pooling(s, "TemporalMaxPooling", "W"),
    "SpatialAveragePooling": _average("HW"),
    "VolumetricAveragePooling": _average("THW"),
    "SpatialLPPooling": lambda s: containers.chain(s).frozen(),
    "FeatureLPPooling": _feature_pooling,
    "TemporalDynamicKMaxPooling": direct("KMaxPooling", "minK", "factor"),
    "SpatialSubSampling": _subsampling("SubSampling", "HW"),
    "TemporalSubSampling": _subsampling("TemporalSubSampling", "W"),
    "SpatialAdaptiveMaxPooling": lambda s: Call("nn.AdaptiveMaxPool2d", brief(s.along("", "HW"))),
    "SpatialAdaptiveAveragePooling": lambda s: Call("nn.AdaptiveAvgPool2d", brief(s.along("", "HW"))),
    "SpatialFractionalMaxPooling": _fractional("HW"),
    "VolumetricFractionalMaxPooling": _fractional("HWT"),
    "SpatialMaxUnpooling VolumetricMaxUnpooling": _unpooling,
    "SpatialUpSamplingNearest": lambda s: Call("Upsample", scale_factor=s.number("scale_factor")),
    "SpatialUpSamplingBilinear": _bilinear,
    "UpSampling": _upsampling,
    "PixelShuffle": direct("nn.PixelShuffle", "upscaleFactor"),
    "SpatialZeroPadding": _margins("nn.ZeroPad2d"),
    "SpatialReflectionPadding": _margins("nn.ReflectionPad2d"),
    "SpatialReplicationPadding": _margins("nn.ReplicationPad2d"),
    "VolumetricReplicationPadding": _margins(
        "nn.ReplicationPad3d", "pleft", "pright", "ptop", "pbottom", "pfront", "pback"
    ),
    "ShaveImage": lambda s: Call("nn.ZeroPad2d", -s.whole("size")),
    # Normalisation
    "BatchNormalization": _batch_norm(1),
    "SpatialBatchNormalization": _batch_norm(2),
    "VolumetricBatchNormalization": _batch_norm(3),
    "SpatialSubtractiveNormalization": _local("SubtractiveNormalization"),
    "SpatialDivisiveNormalization": _local("DivisiveNormalization", "threshold", "thresval"),
    "SpatialContrastiveNormalization": lambda s: s.converted(s["normalizer"], "normalizer"),
    "InstanceNormalization": lambda s: _normalisation(s, "nn.InstanceNorm2d", s.whole("nOutput"), affine=False),
}
