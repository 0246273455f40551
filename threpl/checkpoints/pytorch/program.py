"""The source and the weights that a checkpoint becomes."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from threpl.checkpoints.pytorch import library, unfinished
from threpl.checkpoints.pytorch.calls import INDENT, WIDTH, Call, literal
from threpl.checkpoints.pytorch.contents import Contents
from threpl.checkpoints.pytorch.names import Names
from threpl.checkpoints.pytorch.translation import Translation
from threpl.checkpoints.wording import listed, short
from threpl.core.dtypes import Array
from threpl.formats.t7.values import FormatError, Record

_FILL = '''def fill(model, read):
    """Gives a model its weights, by `read(key)`. A shared one is stored under its first key."""
    keys = {}
    state = model.state_dict(keep_vars=True)
    model.load_state_dict({key: read(keys.setdefault(id(x), key)) for key, x in state.items()})
    return model.eval()'''
_LOAD = '''def load(name={default}):
    """A model with its weights, in evaluation mode."""
    if name not in MODELS:
        raise ValueError(f"load() needs the name of a model: {{', '.join(map(repr, MODELS))}}")
    with safe_open(Path(__file__).with_name({file}), "pt") as file:
        return fill(MODELS[name](), lambda key: file.get_tensor(f"{{name}}.{{key}}" if name else key))'''
_DATA = '''def data():
    """What else the checkpoint holds. {{"tensor": key}} stands for a tensor among the weights."""
    return json.loads(Path(__file__).with_name({file}).read_text(encoding="utf-8"))'''
_THAWED = ".requires_grad_()  # only some of the layers that share it were frozen"

# What a user must know about a model that has one of these.
_NOTES = {
    "Embedding OneHot Index SparseLinear PartialLinear Kmeans": (
        "Indices count from 1, as in Lua: index 1 is the first row of an embedding."
    ),
    "PaddedEmbedding": "Indices count from 1, as in Lua, and 0 is padding, which gives zeros.",
    "NLLLoss CrossEntropyLoss MultiMarginLoss MultiLabelMarginLoss ClassSimplexLoss": (
        "The classes that a criterion is given count from 1."
    ),
    "TemporalConvolution TemporalMaxPooling": "Sequences are [batch x] time x features.",
    "RNN LSTM GRU SeqGRU LSTMSequencer Sequencer": "A recurrent layer gives only its outputs. One that `remembers` "
    "starts from zeros, and carries its state from call to call until its reset_states() is called.",
    "Recurrence FirstAndLater": "Outside a Sequencer, each call of a layer is one step in time, until its "
    "reset_states() is called.",
    "nn.Conv2d": "Images need what the Lua code did to them first. Models from Caffe often take BGR from 0 to 255, "
    "less a mean.",
}


class Model(NamedTuple):
    builder: str  # the name of its function
    source: str
    call: Call


def is_criterion(record: Record) -> bool:
    return record.class_name.endswith(("Criterion", ".L1Cost"))


def _reach(path: tuple[str, ...]) -> str:
    return "model" + "".join(f"[{step}]" if step.isdigit() else f".{step}" for step in path)


def _cells(array: Array) -> Hashable:
    steps = tuple(stride for size, stride in zip(array.shape, array.strides) if size > 1)
    return array.ctypes.data, array.shape, steps, array.dtype


def _weights(model: Call) -> tuple[dict[str, Array], list[str]]:
    """The arrays by key, and the statements that make layers share them."""
    arrays, statements, overwriting = {}, [], {}
    first: dict[Hashable, str] = {}
    places = {id(call): _reach(path) for path, call in model.walk()}
    frozen = {id(inner) for _, call in model.walk() if call.is_frozen for _, inner in call.walk()}
    states: dict[str, set[bool]] = defaultdict(set)  # whether the users of each parameter are frozen
    for path, call in model.walk():
        for name, array in call.parameters.items():
            own = _reach((*path, name))
            if _cells(array) in first:
                statements.append(f"{own} = {(source := first[_cells(array)])}")
            elif name == "weight" and array.ndim == 2 and _cells(array.T) in first:
                statements.append(f"share_transposed({_reach(path)}, {(source := first[_cells(array.T)])})")
            else:
                source = first[_cells(array)] = own
                arrays[".".join((*path, name))] = array
            states[source].add(id(call) in frozen)
        arrays |= {".".join((*path, name)): array for name, array in call.buffers.items()}
        if twins := [places[id(twin)] for twin in call.twins if id(twin) in places]:
            overwriting[twins[0]] = f"SharedOutput({', '.join(twins)})"
        if call.pooling:
            statements.append(f"{_reach(path)}.poolings = [{places[id(call.pooling)]}]")
    thawed = [f"{name}{_THAWED}" for name, found in states.items() if len(found) > 1]
    return arrays, [*statements, *thawed, *overwriting.values()]


class Program:
    def __init__(self, root: Any, only: str | None = None, lua_source: Callable[[str], str] = lambda _: "") -> None:
        """`lua_source` gives the text of a Lua class."""
        self.contents, self.translation = Contents(root), Translation()
        self.models: dict[str, Model] = {}
        self.arrays = dict(self.contents.arrays)
        self.is_double = False
        self._names, self._lua_source = Names(), lua_source
        found = self.contents.models if only is None else {only: self.contents.model(only)}
        networks = [name for name, record in found.items() if not is_criterion(record)]
        for name, record in sorted(found.items()):
            if networks and name not in networks and self._lacks_rules(record):
                self.contents.left["criterions that have no rule"].append(name)
            else:
                self._add(name, record)
        if not self.models:
            raise FormatError("it holds no nn model. To get its tensors, convert it to .safetensors or .npz")
        choices = networks or list(self.models)
        self.default = choices[0] if len(choices) == 1 else None

    @staticmethod
    def _lacks_rules(record: Record) -> bool:
        trial = Translation()
        trial.model(record, "")
        return bool(trial.missing)

    def _add(self, name: str, record: Record) -> None:
        call = self.translation.model(record, name)
        arrays, statements = _weights(call)
        for thawed in (line.removesuffix(_THAWED) for line in statements if line.endswith(_THAWED)):
            self.translation.left["the freezing of weights that a layer which learns shares"].append(thawed)
        for key, array in arrays.items():
            if self.arrays.setdefault(key := f"{name}.{key}" if name else key, array) is not array:
                raise FormatError(f"two of its tensors would both be called {short(key)}")
        types = Counter(array.dtype for array in arrays.values() if array.dtype.kind == "f")
        is_double = types[np.dtype("f8")] > 0 if types else record.fields.get("_type") == "torch.DoubleTensor"
        self.is_double |= is_double
        builder = f"build_{self._names.like(name or 'model', 'model')}"
        cast = ".double()" * is_double
        lines = [f"model = {call.text(INDENT, 8)}", *statements, f"return model{cast}"]
        lines = [f"def {builder}():", *(lines if statements else [f"return {call.text(INDENT, 16)}{cast}"])]
        self.models[name] = Model(builder, f"\n{INDENT}".join(lines), call)

    def report(self) -> list[str]:
        """What the user must still do, and what is not carried over."""
        left = [f"{why}: {listed(names)}" for why, names in (self.contents.left | self.translation.left).items()]
        sections = ("To fill in, at TODO:", self.translation.report()), ("Left behind:", left)
        return [line for title, items in sections if items for line in (title, *(f"  {item}" for item in items))]

    def _notes(self) -> list[str]:
        functions = {call.function for model in self.models.values() for _, call in model.call.walk()}
        notes = ["Pass a list where Lua took a table. A table comes back as a list."]
        notes += [note for names, note in _NOTES.items() if functions & set(names.split())]
        if any(call.twins for model in self.models.values() for _, call in model.call.walk()):
            notes.append(
                "One module stands at several places, and as in Lua, its last output overwrites the earlier ones. "
                "Its authors may not have meant that. For a separate output at each place, delete SharedOutput(...)."
            )
        if self.is_double:
            notes.append("It was saved in float64, and wants inputs of that type. For float32, call .float() on it.")
        if self.translation.has_training_layers:
            notes.append(
                "It was saved in training mode. If the Lua code ran it without :evaluate(), as pix2pix and DCGAN do, "
                "call .train() to get the same pictures."
            )
        return notes + [f"TODO: fill in the class for {line}." for line in self.translation.report()]

    def _header(self, origin: str, module: str, has_data: bool) -> str:
        choice = "" if self.default is not None else literal(short(next(iter(self.models))))
        lines = [f"{short(origin)} for PyTorch, converted from Torch7 by threpl. It needs torch and safetensors.", ""]
        lines += [f"{INDENT}import {module}", f"{INDENT}net = {module}.load({choice})  # in evaluation mode"]
        lines += [f"{INDENT}rest = {module}.data()  # vocabularies, options and the like"] * has_data + [""]
        notes = [f"The models are {listed(list(self.models), 20)}."] * (len(self.models) > 1) + self._notes()
        lines += [textwrap.fill(note, WIDTH - 4, initial_indent="- ", subsequent_indent="  ") for note in notes]
        return '"""' + "\n".join(lines).replace("\\", "\\\\").replace('"""', '\\"\\"\\"') + '\n"""'

    def _assembled(self, header: str, loaders: list[str]) -> str:
        """The model comes first. The classes to fill in come last, since they need their base class."""
        classes = {name: f"class {name}{body}" for (_, body), name in self.translation.classes.items()}
        for lua_class, name in self.translation.stand_ins.items():
            classes[name] = unfinished.with_source(classes[name], lua_class, self._lua_source(lua_class))
        todo = [classes.pop(name) for name in list(classes) if name.startswith("Todo")]
        table = "".join(f"{INDENT}{literal(name)}: {model.builder},\n" for name, model in self.models.items())
        own = [*classes.values(), *(model.source for model in self.models.values()), f"MODELS = {{\n{table}}}"]
        own += [*loaders, _FILL]
        imports, parts = library.needed_by("\n".join(own + todo))
        parts = ["# What Torch7's layers do, where PyTorch's differ. Here dimensions count from 0."] * bool(
            parts
        ) + parts
        top = f"{header}\n\nfrom __future__ import annotations\n\n{imports}"
        return "\n\n\n".join([top, *own, *parts, *todo]) + "\n"

    def bare_source(self) -> str:
        """It defines `MODELS` and `fill`, and reads no file."""
        return self._assembled("", [])

    def source(self, origin: str, module: str, weights_file: str, data_file: str | None) -> str:
        loaders = [_LOAD.format(default=literal(self.default), file=literal(weights_file))]
        loaders += [_DATA.format(file=literal(data_file))] * (data_file is not None)
        header = self._header(origin, module if module.isidentifier() else "model", data_file is not None)
        return self._assembled(header, loaders)
