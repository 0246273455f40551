"""The recurrent layers of cudnn, torch-rnn and the rnn rock."""

from typing import Any

import numpy as np

from threpl.checkpoints import layers, tree
from threpl.checkpoints.pytorch import containers
from threpl.checkpoints.pytorch.calls import Call
from threpl.checkpoints.pytorch.rules.making import Rule, unless
from threpl.checkpoints.pytorch.saved import NoRule, Saved
from threpl.checkpoints.pytorch.sharing import OWN, forked, merged
from threpl.core.dtypes import Array
from threpl.core.storage import Storage
from threpl.formats.layers import recurrent
from threpl.formats.t7.values import List, SavedFunction

# Where a layer keeps each of PyTorch's gates, which are input, forget, candidate and output.
_OUTPUT_THIRD = [0, 1, 3, 2]
_CANDIDATE_SECOND = [0, 2, 1, 3]


def _cudnn_recurrent(s: Saved) -> Call:
    inputs, hidden, depth = s.whole("inputSize"), s.whole("hiddenSize"), s.whole("numLayers")
    if s["inputMode"] == "CUDNN_SKIP_INPUT":
        raise NoRule("PyTorch has nothing like CUDNN_SKIP_INPUT")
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


def _language_model(s: Saved) -> Call:
    """Its Views are resized for each batch, so that layers for matrices can take sequences."""
    steps = [s.converted(module, f"net.{i}") for i, module in enumerate(s.part(s["net"]).entries())]
    kept = [Call("Bottle", x) if x.function == "BatchNorm1d" else x for x in steps if x.function != "View"]
    return Call("LanguageModel", *kept)


def _remembers(s: Saved) -> str | None:
    """In which of the two modes."""
    return s["_remember"] if s["_remember"] in ("both", "train", "eval") else None


def _whole(s: Saved, call: Call, gates: list[int], outputs: int) -> Call:
    """For a layer with one matrix, of `inputs + outputs` rows, and one bias."""
    inputs, hidden = call.arguments[:2]
    sizes = inputs + outputs, len(gates), hidden
    weight = s.rearranged("weight", lambda x: x.reshape(sizes)[:, gates].reshape(sizes[0], -1).T)
    bias = s.rearranged("bias", lambda x: x.reshape(sizes[1:])[gates].ravel())
    return _with_one_bias(call, "_l0", weight[:, :inputs], weight[:, inputs:], bias)


def _with_one_bias(call: Call, suffix: str, of_x: Array, of_h: Array, bias: Array) -> Call:
    arrays = {"weight_ih": of_x, "weight_hh": of_h, "bias_ih": bias, "bias_hh": np.zeros_like(bias)}
    return call.with_parameters(**{name + suffix: array for name, array in arrays.items()})


def _torch_rnn(s: Saved, function: str, gates: list[int]) -> Call:
    inputs, hidden = s.whole("input_dim"), s.whole("hidden_dim")
    options = {"batch_first": True, "remembers": s.flag("remember_states") or None, "has_one_bias": True}
    return _whole(s, Call(function, inputs, hidden, **options), gates, hidden)


def _seq(s: Saved, function: str, inputs: int, hidden: int, gates: list[int], projected: int | None = None) -> Call:
    call = Call(
        function, inputs, hidden,
        proj_size=projected,
        batch_first=s.flag("batchfirst") or None,
        remembers=_remembers(s),
        masks_zeros=s.flag("maskzero") or None,
        has_one_bias=True,
    )  # fmt: skip
    return _whole(s, call, gates, projected or hidden)


def _seq_lstm(s: Saved) -> Call:
    return _seq(s, "LSTM", s.whole("inputsize"), s.whole("outputsize"), _OUTPUT_THIRD)


def _projected_lstm(s: Saved) -> Call:
    hidden, outputs = s.array("weightO").shape
    if outputs >= hidden:
        raise NoRule("PyTorch projects only to fewer outputs than there are cells")
    call = _seq(s, "LSTM", s.whole("inputsize"), hidden, _OUTPUT_THIRD, outputs)
    return call.with_parameters(weight_hr_l0=s.array("weightO").T)


def _masked(s: Saved, inner: Call) -> Call:
    function = "TrimZero" if s.record.class_name == "nn.TrimZero" else "MaskZero"
    return Call(function, inner, sample_rank=s.whole("nInputDim"))


def _mask_of(s: Saved) -> Saved | None:
    """What `maskZero` or `trimZero` put around a layer's step."""
    step = s.part(s["recurrentModule"])
    return step if step.record.class_name in ("nn.MaskZero", "nn.TrimZero") else None


def _is_usual_lstm(s: Saved) -> bool:
    """A FastLSTM without dropout or normalisation, or any Lua function, computes what PyTorch's does."""
    if s.record.class_name != "nn.FastLSTM":
        return False
    inner = [entry.value for entry in tree.build(s["recurrentModule"]) if layers.is_layer(entry.value)]
    if any(type(field) is SavedFunction for layer in (s.record, *inner) for field in layer.fields.values()):
        return False
    is_dropping = any(layer.class_name == "nn.Dropout" for layer in inner)
    return not is_dropping and {layer for layer in inner if "weight" in layer} == {s["i2g"], s["o2g"]}


def _fast_lstm(s: Saved, function: str, suffix: str, **options: Any) -> Call:
    of_x, of_h, hidden = s.part(s["i2g"]), s.part(s["o2g"]), s.whole("outputSize")

    def by_gate(x: Array) -> Array:
        return x.reshape(4, hidden, -1)[_CANDIDATE_SECOND].reshape(x.shape)

    arrays = of_x.rearranged("weight", by_gate), of_h.rearranged("weight", by_gate), of_x.rearranged("bias", by_gate)
    return _with_one_bias(Call(function, s.whole("inputSize"), hidden, **options), suffix, *arrays)


def _state_sizes(value: Any, depth: int = 0) -> Any:
    """A tuple of sizes, or a list of these for a table of tensors."""
    if type(value) is List and not tree.is_numbers(value) and depth < 4:
        return [_state_sizes(entry, depth + 1) for entry in value]
    return tuple(map(int, value.data[:8] if type(value) is Storage else value if type(value) is List else [value]))


def _keeping_output(s: Saved, call: Call) -> Call:
    """The output is also the next step's state."""
    return call.giving(forked(OWN, s.fork()))


def _stepping(s: Saved, has_cell: bool = False) -> Call:
    if _is_usual_lstm(s):
        step = _fast_lstm(s, "LSTMCell", "")
        step = _masked(mask, step) if (mask := _mask_of(s)) else step
    else:
        step = s.converted(s["recurrentModule"], 0, (s.sharing, *[OWN] * (1 + has_cell)))
    options = {"sample_rank": unless(s.whole("nInputDim", 1), 1), "has_cell": has_cell or None}
    return _keeping_output(s, Call("Recurrence", step, sizes=_state_sizes(s["outputSize"]), **options))


def _recurrent(s: Saved) -> Call:
    first = s.converted(s["initialModule"], "initialModule", s.sharing)
    later = s.converted(s["recurrentModule"], "recurrentModule", (s.sharing, OWN))
    return _keeping_output(s, Call("FirstAndLater", first, later))


def _sequencer(s: Saved) -> Call:
    step = s.part(s.entries()[0])
    if _is_usual_lstm(step):
        options = {"remembers": _remembers(s), "masks_zeros": bool(_mask_of(step)) or None, "has_one_bias": True}
        return _fast_lstm(step, "LSTMSequencer", "_l0", **options)
    return Call("Sequencer", s.converted(step.record, 0, merged(s.sharing)), remembers=_remembers(s))


TABLE: dict[str, Rule] = {
    " ".join(recurrent.CLASSES): _cudnn_recurrent,
    "LanguageModel": _language_model,
    "VanillaRNN": lambda s: _torch_rnn(s, "RNN", [0]),
    "LSTM": lambda s: _stepping(s, has_cell=True) if s["recurrentModule"] else _torch_rnn(s, "LSTM", _OUTPUT_THIRD),
    # rnn's layers for whole sequences
    "SeqLSTM": _seq_lstm,
    "SeqLSTMP": _projected_lstm,
    "SeqGRU": lambda s: _seq(s, "SeqGRU", s.whole("inputSize"), s.whole("outputSize"), [0, 1, 2]),
    "SeqBRNN BiSequencer Recursor": containers.inner,
    "Sequencer": _sequencer,
    "BiSequencerLM": lambda s: Call("BiSequencerLM", *(s.converted(module, i) for i, module in enumerate(s.entries()))),
    "Repeater": lambda s: Call("Repeater", s.converted(s.entries()[0], 0), steps=s.whole("rho")),
    # rnn's layers for one step
    "FastLSTM": lambda s: _stepping(s, has_cell=True),
    "GRU MuFuRu Recurrence": _stepping,
    "Recurrent": _recurrent,
    "MaskZero TrimZero": lambda s: _masked(s, s.converted(s.entries()[0], 0, s.sharing)),
}
