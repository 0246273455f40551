"""Python names for what a file names as it pleases."""

import keyword
import re
from collections import Counter
from collections.abc import Iterable

# What an nn.Module has already, and what a generated method needs for itself.
_RESERVED = re.compile(
    r"(register|named|get|set|load)_.*|add_module|apply|bfloat16|buffers|call_super_init|children|compile|cpu|cuda"
    r"|double|dump_patches|eval|extra_repr|float|forward|half|ipu|modules|mtia|parameters|requires_grad_|share_memory"
    r"|state_dict|to|to_empty|train|training|type|xpu|zero_grad|T_destination|self|super|torch|nn|copied|inputs|x\d*"
)


class Names:
    """Each is given out once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)
        self._counts: Counter[str] = Counter()

    def numbered(self, stem: str) -> str:
        while True:
            self._counts[stem] += 1
            if (name := f"{stem}{'_' * stem[-1].isdigit()}{self._counts[stem]}") not in self._taken:
                self._taken.add(name)
                return name

    def like(self, text: str, otherwise: str) -> str:
        """As close to the text as is safe. If it has no letters, `otherwise` with a number."""
        name = re.sub(r"^[\d_]+|_+$", "", re.sub(r"\W+", "_", text[:60], flags=re.ASCII))
        name += "_layer" * bool(keyword.iskeyword(name) or _RESERVED.fullmatch(name))
        name = f"the_{name}" if _RESERVED.fullmatch(name) else name
        if not name or name in self._taken:
            return self.numbered(name or otherwise)
        self._taken.add(name)
        return name


def snake(name: str) -> str:
    """`conv_transpose` for `nn.ConvTranspose2d`."""
    word = re.sub(r"\d+d$", "", name.rpartition(".")[2]).replace("ReLU", "Relu")
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", word).lower().strip("_")
