"""Activations, arithmetic, noise, and layers that change only the gradient."""

from threpl.checkpoints.pytorch.calls import Call, Code
from threpl.checkpoints.pytorch.declarations import Declaration, declarations
from threpl.checkpoints.pytorch.rules.making import Rule, applied, direct, learned
from threpl.checkpoints.pytorch.saved import Saved


def _activation(function: str, *fields: str) -> Rule:
    def rule(s: Saved) -> Call:
        numbers, settles = list(map(s.number, fields)), function in ("nn.ReLU", "nn.ReLU6", "nn.Hardtanh")
        return s.in_place(Call(function, *numbers), Call(function, *numbers, inplace=True), settles=settles)

    return rule


def _declared(layer: Declaration) -> Rule:
    kind = applied if layer.pytorch.startswith("torch.") else _activation if layer.may_work_in_place else direct
    return kind(layer.pytorch, *layer.numbers)


def _prelu(s: Saved) -> Call:
    return learned("nn.PReLU" if s.array("weight").size == 1 else "PReLU", "weight")(s)


def _softmax(function: str) -> Rule:
    return lambda s: Call(function, whole_samples=s["mode"] == "CUDNN_SOFTMAX_MODE_INSTANCE" or None)


def _by_constant(name: str) -> Rule:
    def rule(s: Saved) -> Call:
        if s.has("constant_scalar"):
            plain, changing = (learned("Add", "bias", "constant_scalar")(s).frozen() for _ in range(2))
            changing.options["inplace"] = True
            return s.in_place(plain, changing)
        plain, changing = (applied(text, "constant_scalar")(s) for text in (f"torch.{name}", f"Tensor.{name}_"))
        return s.in_place(plain, changing)

    return rule


def _reduction(s: Saved, name: str) -> Call:
    options = {"sample_rank": s.optional("nInputDims"), "keepdim": not s.flag("squeeze", True) or None}
    return Call("Reduce", Code(f"torch.{name}"), s.position("dimension"), **options)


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


def _shifted(s: Saved) -> Call:
    if s.flag("negate"):
        return Call("Apply", Code("torch.rsub"), -s.number("addend"))
    return applied("torch.add", "addend")(s)


def _l1_penalty(s: Saved) -> Call:
    options = {"averages": s.flag("sizeAverage") or None, "is_alone": not s.flag("provideOutput", True) or None}
    return s.seeming_to_pass(Call("L1Penalty", s.number("l1weight"), **options))


# Layers that only hand their settings to a counterpart say so in their own files.
_DECLARED = {layer.name: _declared(layer) for layer in declarations()}


TABLE: dict[str, Rule] = {
    **_DECLARED,
    # Activations
    "ReLU": _activation("nn.ReLU"),
    "Clamp": _DECLARED["HardTanh"],
    "PReLU": _prelu,
    "CReLU": direct("CReLU", "nInputDims"),
    "Tanh": lambda s: s.in_place(Call("nn.Tanh"), applied("torch.tanh_")(s)),
    "Sigmoid": lambda s: s.in_place(Call("nn.Sigmoid"), applied("torch.sigmoid_")(s)),
    "GatedLinearUnit": lambda s: Call("nn.GLU", s.position("dim", -1)),
    "SoftMax SpatialSoftMax": _softmax("Softmax"),
    "LogSoftMax SpatialLogSoftMax": _softmax("LogSoftmax"),
    "SoftMin": lambda s: Call("nn.Sequential", applied("torch.neg")(s), Call("Softmax")),
    "cudnn.VolumetricSoftMax": lambda s: Call("nn.Softmax", dim=-4),
    "cudnn.VolumetricLogSoftMax": lambda s: Call("nn.LogSoftmax", dim=-4),
    # Arithmetic
    "Sqrt": applied("root"),
    "Sum Mean": lambda s: _reduction(s, "mean" if s.flag("sizeAverage") else "sum"),
    "Max": lambda s: _reduction(s, "max"),
    "Min": lambda s: _reduction(s, "min"),
    "AddConstant": _by_constant("add"),
    "MulConstant": _by_constant("mul"),
    "Constant": lambda s: Call("Constant", *s.array("value").shape, sample_rank=s.optional("nInputDim")).with_buffers(
        value=s.array("value")
    ),
    "SAdd": _shifted,  # rnn's
    "Clip": lambda s: Call("Clip", s.number("minval"), s.number("maxval")),  # dpnn's
    # Noise and gradients
    "Dropout": _dropout("nn.Dropout"),
    "SpatialDropout": _dropout("Dropout2d"),
    "VolumetricDropout": _dropout("nn.Dropout3d"),
    "GradientReversal": lambda s: s.seeming_to_pass(Call("ScaleGradient", -s.number("lambda"))),
    "ZeroGrad": lambda s: s.seeming_to_pass(Call("ScaleGradient", 0)),
    "TotalVariation": lambda s: s.seeming_to_pass(Call("TotalVariation", s.number("strength"))),
    "L1Penalty": _l1_penalty,
}
