"""What is different about a plan whose operands are of Cuda types."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, get_args

from threpl.bridge.context import Context
from threpl.bridge.failures import Refusal
from threpl.bridge.parameters import type_of
from threpl.bridge.plans import Passed, Recipe
from threpl.bridge.signatures import CONSTRUCTOR, Match, Operation
from threpl.core.dtypes import CUDA_HALF, Array, DType, Labels
from threpl.core.generator import Generator
from threpl.core.memory import GPU, HOST
from threpl.core.storage import placed
from threpl.gpu import choosing
from threpl.gpu.base import Device
from threpl.gpu.draws import Draws


def device_of(context: Context) -> Device:
    """A worker may be handed Cuda tensors though it has not required cutorch."""
    if context.device is None:
        context.device = choosing.open_device()
    return context.device


def draws_of(context: Context) -> Draws:
    if context.draws is None:
        context.draws = Draws(device_of(context), context.generator)
    return context.draws


def _generator(context: Context) -> Passed:
    """Whichever generator a call names, a Cuda tensor is filled from the device's."""
    draws = draws_of(context)
    return Passed(lambda _tokens: draws.generator(), slice(0))


def _without_shortcut(recipe: Recipe) -> Recipe:
    return recipe._replace(shortcut=None, is_recordable=False)


def _is_reachable(types: Sequence[DType]) -> bool:
    """Whether Lua's shortcuts can compute on these."""
    return not GPU.backend and CUDA_HALF not in types


def adapt_operation(
    recipe: Recipe, op: Operation, found: Match, dtype: DType, kinds: Sequence[str], context: Context
) -> Recipe:
    types = [dtype, *filter(None, map(type_of, kinds))]
    has_elements = op.syntax == CONSTRUCTOR or any("{}" in p.kind.label for p in found.parameters)
    if not has_elements:  # such as torch.uniform(), when the default type is a Cuda type
        return _without_shortcut(recipe)
    places = [(p.kind, kinds[place.start]) for p, place in zip(found.parameters, found.places) if place]
    is_converted = any(kind.label == "{}Tensor" and passed != kind.label_for(dtype) for kind, passed in places)
    draws = dtype.memory is GPU and any(p.kind.role == "generator" for p in found.parameters)
    if is_converted or draws:
        recipe = _without_shortcut(recipe)
    elif not _is_reachable(types):
        recipe = _without_shortcut(recipe)._replace(shortcut=recipe.shortcut and recipe.shortcut.without_memory())
    if dtype.memory is HOST:
        return recipe
    parameters = [
        _generator(context) if p.kind.role == "generator" else parameter
        for p, parameter in zip(found.parameters, recipe.parameters)
    ]
    return recipe._replace(
        run=device_of(context).operation(recipe.run, types, op.label or op.name), parameters=parameters
    )


def _is(declared: inspect.Parameter, wanted: object) -> bool:
    return declared.annotation == wanted or (declared.annotation != Labels and wanted in get_args(declared.annotation))


def _moved(parameter: Passed, dtype: DType) -> Passed:
    return parameter._replace(convert=lambda token: placed(parameter.convert(token), dtype))


def adapt_service(
    recipe: Recipe, name: str, signature: inspect.Signature, kinds: Sequence[str], context: Context
) -> Recipe:
    """The first `Array` says where the function runs. A `Tensor` is passed as it is."""
    listed, parameters = list(signature.parameters.values()), list(recipe.parameters)
    declared = [listed[min(slot, len(listed) - 1)] for slot in range(len(parameters))]
    types = {
        slot: dtype
        for slot, parameter in enumerate(parameters)
        if type(parameter) is Passed and (dtype := type_of(kinds[parameter.place]))  # type: ignore[arg-type]
    }
    if not _is_reachable(list(types.values())):
        recipe = _without_shortcut(recipe)
    arrays = {slot: dtype for slot, dtype in types.items() if _is(declared[slot], Array)}
    if not arrays:
        return recipe
    first = next(iter(arrays.values()))
    for slot, dtype in types.items():
        if _is(declared[slot], Labels) and dtype.memory.backend is not first.memory.backend:
            parameters[slot] = _moved(parameters[slot], dtype.within(first.memory))
    if first.memory is GPU:
        for slot in [slot for slot, own in enumerate(declared) if own.annotation is Generator]:
            parameters[slot], recipe = _generator(context), _without_shortcut(recipe)
        recipe = recipe._replace(run=device_of(context).kernel(recipe.run, list(arrays.values()), name))
    recipe = recipe._replace(parameters=parameters)
    for slot, dtype in arrays.items():
        if dtype.memory is not first.memory:
            cure = dtype.within(first.memory).method
            problem = f"the {declared[slot].name} is a {dtype}Tensor, beside a {first}Tensor: convert it with :{cure}()"
            return if_forgiven(recipe, problem, context)
    return recipe


def forgives_mixing(context: Context) -> bool:
    """A checkpoint of threpl 0.2 has FloatTensors where --cpu-as-gpu now has CudaTensors, and nothing marks them. So
    once any have been read from a file, that flag lets the two kinds meet."""
    if GPU.backend:
        return False
    return context.has_read_floats or bool(context.parent and forgives_mixing(context.parent))


def as_if_on_device(kinds: Sequence[str]) -> list[str]:
    """The kinds, with its Cuda twin in the place of each tensor or storage but sizes."""

    def twin(kind: str) -> str:
        dtype = None if kind == "LongStorage" else type_of(kind)
        return f"{dtype.within(GPU)}{kind.removeprefix(dtype.name)}" if dtype else kind

    return list(map(twin, kinds))


def if_forgiven(recipe: Recipe, refusal: str, context: Context) -> Recipe:
    run: Callable[..., Any] = recipe.run

    def checked(*arguments: Any) -> Any:
        if not forgives_mixing(context):
            raise Refusal(refusal)
        return run(*arguments)

    return _without_shortcut(recipe)._replace(run=checked)
