"""Applying the rules to the models of a checkpoint."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from threpl.checkpoints import layers, tree
from threpl.checkpoints.pytorch import unfinished
from threpl.checkpoints.pytorch.calls import Call
from threpl.checkpoints.pytorch.names import Names
from threpl.checkpoints.pytorch.rules import RULES
from threpl.checkpoints.pytorch.saved import NoRule, Saved
from threpl.checkpoints.pytorch.sharing import OWN, Sharing, made_by, merged
from threpl.checkpoints.wording import short
from threpl.core.dtypes import Array
from threpl.formats.t7 import bytecode
from threpl.formats.t7.values import FormatError, Record, SavedFunction

_DEEPEST = 90  # Python reads no more than 200 nested brackets
_MOST_LAYERS = 200_000  # containers that share containers can have astronomically many
_FORWARD = ("forward", "updateOutput")
_FREEZING = ("accGradParameters", "updateParameters", "parameters")  # if they do nothing
_TRAINING = (*_FREEZING, "backward", "updateGradInput")
# The `backward` of these calls their modules' `backward`, and never their own `accGradParameters`.
_DELEGATING = ("nn.Sequential", "nn.Concat", "nn.DepthConcat", "nn.ConcatTable")
_WITHOUT_OUTPUT = ("nn.Identity", "nn.SelectTable", "nn.Sequential")  # they give an object that another made
_OVERWRITES = "it is used at two places, and in Lua its second output overwrites the first while that is still needed"


class Translation:
    def __init__(self) -> None:
        self.count = 0
        self.calls: dict[int, Call] = {}
        self.changed: set[Hashable] = set()
        self.inexact: set[Record] = set()
        self.classes: dict[tuple[str, str], str] = {}  # the name for each stem and body
        self.missing: dict[str, list[str]] = defaultdict(list)  # places, by what is wrong there
        self.left: dict[str, list[str]] = defaultdict(list)  # places, by what stays behind there
        self.stand_ins: dict[str, str] = {}  # for each Lua class, the first class to fill in
        self.has_training_layers = False
        self.rearranged: dict[Hashable, Array] = {}
        self.unpooled: set[int] = set()  # the ids of the poolings that some layer undoes
        self.path: list[str] = []
        self._names = Names()
        self._within: list[Record] = []
        self._uses: dict[Record, list[Call]] = defaultdict(list)
        self._held: list[Iterable[Sharing]] = []

    def define(self, stem: str, body: str) -> str:
        if (stem, body) not in self.classes:
            self.classes[stem, body] = self._names.numbered(stem)
        return self.classes[stem, body]

    def is_within(self, value: Any) -> bool:
        return any(value is record for record in self._within)

    def model(self, record: Record, name: str) -> Call:
        """A trial comes first, since a layer's call depends on what later layers change in place."""
        found = (entry.value for entry in tree.build(record) if layers.is_layer(entry.value))
        trial = Translation()
        trial.unpooled = {id(x.fields.get("pooling")) for x in found if x.class_name.endswith("MaxUnpooling")}
        trial.layer(record, name, OWN, ())
        self.changed, self.inexact, self.unpooled = trial.changed, trial.inexact, trial.unpooled
        self.calls.clear()
        self._uses.clear()
        return self.layer(record, name, OWN, ())

    def layer(self, value: Any, key: str, sharing: Sharing, held: Iterable[Sharing]) -> Call:
        record = value if type(value) is Record else Record("a value that is no layer")
        if self.is_within(record):
            raise FormatError(f"one of its layers, an {short(record.class_name)}, holds itself")
        self.path.append(key)
        self._within.append(record)
        self._held.append(held)
        self.count += 1
        if len(self.path) > _DEEPEST or self.count > _MOST_LAYERS:
            raise FormatError(f"its layers are nested over {_DEEPEST} deep, or number over {_MOST_LAYERS:,}")
        layer = Saved(record, sharing, self)
        try:
            call = self._by_rule(layer)
        except FormatError:
            raise
        except (ValueError, TypeError, LookupError, ArithmeticError) as error:
            reason = str(error) if isinstance(error, NoRule) else f"its fields do not fit together: {error}"
            self.missing[short(record.class_name) + f" ({short(reason, 200)})" * bool(reason)].append(layer.place())
            call = unfinished.to_fill_in(layer)
            self.stand_ins.setdefault(record.class_name, call.function)
        if record.class_name not in _WITHOUT_OUTPUT:
            call.sharing = made_by(call.sharing, record)
        call.is_frozen |= self._is_frozen(layer)
        self.has_training_layers |= layer["train"] is True and call.function.startswith(("BatchNorm", "nn.Dropout"))
        self.calls[id(record)] = call
        del self.path[-1], self._within[-1], self._held[-1]
        return call

    def _by_rule(self, layer: Saved) -> Call:
        record = layer.record
        if record.class_name == "loadcaffe.Unsupported":
            raise NoRule(f"the Caffe layer {layer.text('name')} {layer.text('problem')}")
        if record.class_name not in RULES:
            raise NoRule("")
        if own := [name for name in _FORWARD if type(layer[name]) is SavedFunction]:
            raise NoRule(f"it has a Lua function of its own for {own[0]}")
        call = RULES[record.class_name](layer)
        if self._uses[record]:
            self._use_again(layer, call)
        self._uses[record].append(call)
        return call

    def _use_again(self, layer: Saved, call: Call) -> None:
        """A module has one `output`, which each of its runs writes over."""
        record, is_plain = layer.record, "modules" not in layer.record and call.sharing == OWN
        if is_plain and record in merged(layer.sharing).makers:
            raise NoRule("it is used at two places, and in Lua it writes over its own input")
        if any(record in merged(tuple(held)).makers for held in self._held):
            if not is_plain or record in self.inexact:
                raise NoRule(_OVERWRITES)
            call.twins = self._uses[record]

    def _is_frozen(self, layer: Saved) -> bool:
        """Scripts freeze a layer by giving it a method that does nothing."""
        own = [name for name in _TRAINING if type(layer[name]) is SavedFunction]
        if "accGradParameters" in own and all(record.class_name in _DELEGATING for record in self._within):
            own.remove("accGradParameters")
            layer.leaves_behind("an accGradParameters that Lua's backward never called, so that it froze nothing")
        freezing = [name for name in own if name in _FREEZING and bytecode.does_nothing(layer[name].code)]
        for name in own:
            if name not in freezing:
                layer.leaves_behind("a layer's own Lua function for training", name)
        return bool(freezing)

    def report(self) -> list[str]:
        return [
            f"{what} at {', '.join(map(short, places[:3]))}" + f" and {len(places) - 3:,} more" * (len(places) > 3)
            for what, places in self.missing.items()
        ]
