"""Writing `.t7` objects."""

from collections.abc import Generator, Hashable, Iterable
from functools import cache
from typing import Any, NamedTuple, Protocol

from threpl.core.dtypes import DOUBLE, INT, LONG, TORCH7_TYPES
from threpl.core.errors import TensorError
from threpl.core.memory import HOST, on_host
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes
from threpl.formats import t7
from threpl.formats.stream import Stream
from threpl.formats.t7 import bytecode, trust

_PIECES_HELD = 4096
_SMALL = 256  # elements that are worth copying to save a write
_TENSOR_NAMES = {dtype: f"torch.{dtype}Tensor".encode() for dtype in TORCH7_TYPES}
_STORAGE_NAMES = {dtype: f"torch.{dtype}Storage".encode() for dtype in TORCH7_TYPES}


class Node(NamedTuple):
    """A value that is more than a number, a string or a boolean."""

    tag: int | None  # None if it cannot be written
    identity: Hashable
    content: Any  # a Tensor, a Storage, or the source's own value
    name: bytes = b""  # an instance's class, or what kind of thing is unwritable
    version: float = 1
    header: tuple[Any, ...] = ()  # the objects that an instance writes before its fields


class Source(Protocol):
    """Takes a language's own values apart."""

    def describe(self, value: Any) -> Node: ...

    def items(self, table: Any) -> list[Any]:
        """Keys and values, alternating."""

    def fields(self, instance: Any, path: Iterable[Any]) -> list[Any] | None:
        """The same for an instance, or None if it writes its own payload."""

    def code(self, function: Any) -> tuple[bytes, Any, bytes, bytes | None]:
        """The code; the table of upvalues; their names, with spaces between; and its origin, if it is untrusted."""


def path_text(path: Iterable[Any]) -> str:
    """Such as `<?>.model.3`, from the keys that lead to an object."""
    keys = list(path)[-50:]
    for i in reversed(range(len(keys))):
        if type(keys[i]) is tuple:  # a function's upvalues: the number of one follows, then "value"
            keys[i : i + 3] = [keys[i][int(number) - 1] for number in keys[i + 1 : i + 2] if number <= len(keys[i])]
    return ".".join(
        t7.shown(key) if isinstance(key, bytes) else f"{key:.14g}" if type(key) in (int, float) else "<?>"
        for key in keys
    )


class _Encoders:
    """The runs of fields that come up all the time, ready for a stream's current settings."""

    def __init__(self, stream: Stream) -> None:
        self.settings = stream.settings()
        self.int, self.two_ints = stream.encoder(INT), stream.encoder(INT, INT)
        self.tagged_number = stream.encoder(INT, DOUBLE)
        self.heading = cache(lambda name, version: stream.encode_text(b"V %.14g" % version) + stream.encode_text(name))


class Writer:
    """Ids last as long as the writer, across calls of `write`.

    Data `in_memory` is sealed too, since a script may write it to a file.
    """

    def __init__(self, stream: Stream, in_memory: bool, is_sealed: bool = True) -> None:
        self.stream = stream
        self._in_memory = in_memory
        self._seals = trust.Seals(stream) if is_sealed else None
        self._needs_trust = False
        self.referenced = True
        self._ids: dict[Hashable, int] = {}
        self._last_id = 0
        self._pieces: list[bytes] = []
        self._path: list[Any] = []
        self._encode = _Encoders(stream)

    def lapse_of_trust(self) -> str | None:
        """A warning, if functions have been written to a file that will not be trusted later."""
        if self._in_memory or not (self._needs_trust and self._seals and (reason := self._seals.shortcoming())):
            return None
        return f"the functions in {self.stream.name} will need --trust-files in another run, since {reason}"

    def _follow_settings(self) -> None:
        """Whoever has the file between two writes may change them."""
        if self._encode.settings != self.stream.settings():
            self._encode = _Encoders(self.stream)

    def write(
        self, value: Any, source: Source, name: bytes | None = None, is_outermost: bool = True, more: Iterable[Any] = ()
    ) -> Generator[t7.Custom, None, None]:
        items = [name, value, *[item for other in more for item in (None, other)]]
        depth, seals = len(self._path), self._seals if is_outermost else None
        self._follow_settings()
        if seals:
            seals.begin()
        try:
            for pause in t7.run(self._each(items, source, keys=False), TensorError):
                self._flush()
                yield pause
                self._follow_settings()
            self._flush()
            if seals:
                seals.sign()
                seals.end()
        finally:
            del self._path[depth:]
            self._pieces.clear()

    def write_payload(self, value: Tensor | Storage) -> None:
        """With no tag or class name, as `x:write(file)` does."""
        self._follow_settings()
        if isinstance(value, Tensor):
            self._tensor(value)
        else:
            self._storage(value)
        self._flush()

    def _flush(self) -> None:
        self.stream.write_bytes(b"".join(self._pieces))
        self._pieces.clear()

    def _each(self, items: list[Any], source: Source, keys: bool = True) -> t7.Job:
        """Write alternating keys and values, or only the values."""
        pieces, stream = self._pieces, self.stream
        for i in range(not keys, len(items), 1 if keys else 2):
            value = items[i]
            kind = type(value)
            if kind is float or kind is int:
                pieces.append(self._encode.tagged_number(t7.NUMBER, value))
            elif kind is bytes:
                pieces += (
                    self._encode.two_ints(t7.STRING, len(value)),
                    value if stream.binary else stream.separated(value),
                )
            elif kind is bool:
                pieces.append(self._encode.two_ints(t7.BOOLEAN, int(value)))
            elif value is None:
                pieces.append(self._encode.int(t7.NIL))
            else:
                self._path.append(items[i - 1] if i % 2 else None)
                job = self._start(source.describe(value), source)
                if job is not None:
                    yield job
                self._path.pop()
            if len(pieces) > _PIECES_HELD:
                self._flush()

    def _is_new(self, tag: int, identity: Hashable) -> bool:
        """Writes the tag and the id. A repeated object is nothing more."""
        if self.referenced and identity in self._ids:
            self._pieces.append(self._encode.two_ints(tag, self._ids[identity]))
            return False
        self._last_id += 1
        self._pieces.append(self._encode.two_ints(tag, self._last_id))
        if self.referenced and identity is not None:
            self._ids[identity] = self._last_id
        return True

    def _start(self, node: Node, source: Source) -> t7.Job | None:
        """Writes what it can, and gives the job that writes the rest."""
        if node.tag is None:
            raise TensorError("Unwritable object <{}> at {}", t7.shown(node.name), path_text(self._path))
        if type(node.content) is Storage:
            self._storage_object(node.content)
        elif not self._is_new(node.tag, node.identity):
            pass
        elif type(node.content) is Tensor:
            self._pieces.append(self._encode.heading(_TENSOR_NAMES[node.content.dtype], 1))
            self._tensor(node.content)
        elif node.tag == t7.TABLE:
            return self._table(source.items(node.content), source)
        elif node.tag == t7.FUNCTION:
            return self._function(node.content, source)
        else:
            self._pieces.append(self._encode.heading(node.name, node.version))
            fields = source.fields(node.content, self._path)
            if fields is None:
                return self._custom(node)
            return self._fields(node, fields, source)
        return None

    def _function(self, function: Any, source: Source) -> t7.Job:
        code, upvalues, names, origin = source.code(function)
        stream, items = self.stream, source.items(upvalues)
        if origin is not None:
            note = trust.ORIGIN + (origin if self._in_memory else b"")  # a file does not give away the user's paths
        elif bytecode.does_nothing(code):
            note = b""
        else:
            self._needs_trust = True
            note = trust.SEAL + trust.BLANK_SEAL if self._seals and self._seals.is_wanted() else b""
        self._pieces.append(stream.encode_text(code))
        self._is_new(t7.TABLE, None)
        self._pieces.append(self._encode.int(len(items) // 2 + bool(note)))
        if note:
            yield self._each([trust.NOTE, note], source)
        if self._seals and note.startswith(trust.SEAL):
            self._flush()
            self._seals.reserve(stream.tell() - len(stream.separated(trust.BLANK_SEAL)))
        self._path.append(tuple(names.split()))
        yield self._each(items, source)
        self._path.pop()

    def _fields(self, node: Node, fields: list[Any], source: Source) -> t7.Job:
        for value in node.header:
            yield self._each([None, value], source, keys=False)
        self._is_new(t7.TABLE, None)
        yield from self._table(fields, source)

    def _table(self, items: list[Any], source: Source) -> t7.Job:
        self._pieces.append(self._encode.int(len(items) // 2))
        return self._each(items, source)

    def _custom(self, node: Node) -> t7.Job:
        yield t7.Custom(node.content, node.version)

    def _storage_object(self, storage: Storage) -> None:
        if self._is_new(t7.INSTANCE, storage):
            self._pieces.append(self._encode.heading(_STORAGE_NAMES[storage.dtype], 1))
            self._storage(storage)

    def _storage(self, storage: Storage) -> None:
        self._pieces.append(self.stream.encode(LONG, len(storage)))
        if self.stream.is_native() and len(storage) <= _SMALL:
            self._pieces.append(storage.data.tobytes())
        else:
            self._flush()
            self.stream.write_array(storage.dtype.within(HOST), on_host(storage.data))

    def _tensor(self, x: Tensor) -> None:
        x.check_fits()  # no reader would accept a view that has lost its memory
        sizes, strides = shapes.sizes_of(x), shapes.strides_of(x)
        self._pieces += self._encode.int(len(sizes)), self.stream.encode_longs(sizes, strides, (x.offset + 1,))
        storage = shapes.storage_of(x)
        if storage is None:
            self._pieces.append(self._encode.int(t7.NIL))
        else:
            self._storage_object(storage)
