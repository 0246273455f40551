"""Layers that change shapes and types."""

from dataclasses import replace

from threpl.checkpoints.pytorch.calls import Call, Code
from threpl.checkpoints.pytorch.rules.making import Rule, applied
from threpl.checkpoints.pytorch.saved import NoRule, Saved
from threpl.checkpoints.pytorch.sharing import forked, is_shared, merged
from threpl.core.tensor import Tensor


def _identity(s: Saved) -> Call:
    return Call("nn.Identity").giving(s.sharing)


def _contiguous(s: Saved) -> Call:
    s.notes_inexactness()
    return s.viewing(applied("Tensor.contiguous")(s) if is_shared(s.sharing) else Call("nn.Identity"))


def _copy(s: Saved) -> Call:
    kinds = [x.dtype.is_float for x in (s["gradInput"], s["output"]) if type(x) is Tensor]
    if s.flag("passesThrough"):
        return _identity(s)
    return s.copying(Call("nn.Identity") if all(kinds) else Call("Convert") if kinds[-1] else applied("Tensor.long")(s))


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


def _replicate(s: Saved) -> Call:
    call = Call("Replicate", count := s.whole("nfeatures"), s.position("dim"), sample_rank=s.optional("ndim"))
    if count == 1:
        return s.passing(call)
    if s.fork() in s.translator.changed:
        raise NoRule("its slices are the same cells, which a layer after it changes in place")
    return s.seeming_to_pass(call).giving(replace(merged(forked(s.sharing, s.fork())), repeats=count))


def _padding(s: Saved) -> Call:
    options = {"sample_rank": s.optional("nInputDim"), "value": s.number("value") or None}
    return Call("Padding", s.position("dim"), s.whole("pad"), **options, inset=s.position("index") or None)


TABLE: dict[str, Rule] = {
    "Identity PrintSize CopyGrad": _identity,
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
    "SeqReverseSequence": lambda s: Call("Apply", Code("torch.flip"), (s.position("dim"),)),  # rnn's
}
