"""Overrides for the activations, dropout and batch normalisation."""

from typing import Any

import torch

from threpl.gpu.pytorch.arrays import settle
from threpl.gpu.pytorch.overrides import Unusual, override, tensor_of
from threpl.kernels import activations, batch_norm, dropout
from threpl.kernels.activations import class_axis
from threpl.kernels.operands import paired

aten = torch.ops.aten


def _gradient(out: Any, gradient: Any) -> Any:
    return tensor_of(paired(out, gradient, "gradOutput"))


@override(activations.threshold)
def _threshold(out: Any, x: Any, limit: float, value: float, _in_place: bool) -> None:
    torch.threshold(x.t, limit, value, out=out.t)


@override(activations.threshold_backward)
def _threshold_backward(out: Any, gradient: Any, x: Any, limit: float) -> None:
    aten.threshold_backward.grad_input(_gradient(out, gradient), x.t, limit, grad_input=out.t)


@override(activations.tanh_backward)
def _tanh_backward(out: Any, gradient: Any, y: Any) -> None:
    aten.tanh_backward.grad_input(_gradient(out, gradient), y.t, grad_input=out.t)


@override(activations.sigmoid_backward)
def _sigmoid_backward(out: Any, gradient: Any, y: Any) -> None:
    aten.sigmoid_backward.grad_input(_gradient(out, gradient), y.t, grad_input=out.t)


@override(activations.clamp_backward)
def _clamp_backward(out: Any, gradient: Any, x: Any, low: float, high: float) -> None:
    aten.hardtanh_backward.grad_input(_gradient(out, gradient), x.t, low, high, grad_input=out.t)


@override(activations.leaky)
def _leaky(out: Any, x: Any, slope: float) -> None:
    torch._C._nn.leaky_relu(x.t, slope, out=out.t)


@override(activations.leaky_backward)
def _leaky_backward(out: Any, gradient: Any, x: Any, slope: float) -> None:
    aten.leaky_relu_backward.grad_input(_gradient(out, gradient), x.t, slope, False, grad_input=out.t)


@override(activations.elu)
def _elu(out: Any, x: Any, alpha: float) -> None:
    torch._C._nn.elu(x.t, alpha, 1, 1, out=out.t)


@override(activations.elu_backward)
def _elu_backward(out: Any, gradient: Any, y: Any, alpha: float) -> None:
    if alpha < 0:
        raise Unusual
    aten.elu_backward.grad_input(_gradient(out, gradient), alpha, 1, 1, True, y.t, grad_input=out.t)


@override(activations.soft_max)
def _soft_max(out: Any, x: Any) -> None:
    settle(out, x.t.softmax(class_axis(x)))


@override(activations.soft_max_backward)
def _soft_max_backward(out: Any, gradient: Any, y: Any) -> None:
    settle(out, torch._softmax_backward_data(_gradient(out, gradient), y.t, class_axis(y), y.t.dtype))


@override(activations.log_soft_max)
def _log_soft_max(out: Any, x: Any) -> None:
    settle(out, x.t.log_softmax(class_axis(x)))


@override(activations.log_soft_max_backward)
def _log_soft_max_backward(out: Any, gradient: Any, y: Any) -> None:
    settle(out, torch._log_softmax_backward_data(_gradient(out, gradient), y.t, class_axis(y), y.t.dtype))


@override(dropout.drop)
def _drop(out: Any, x: Any, noise: Any, keep: float, rescale: bool, generator: Any) -> None:
    noise.t.bernoulli_(keep, generator=generator.stream)
    if rescale:
        noise.t.div_(keep)
    torch.mul(x.t, noise.t, out=out.t)


def _statistic(x: Any) -> Any:
    """A GPU keeps the statistics of halves in floats."""
    if x is None:
        return None
    return x.t.float() if x.dtype.itemsize == 2 else x.t


@override(batch_norm.forward)
def _normalise(
    x: Any,
    y: Any,
    weight: Any,
    bias: Any,
    running_mean: Any,
    running_var: Any,
    save_mean: Any,
    save_std: Any,
    train: bool,
    momentum: float,
    eps: float,
) -> None:
    running = _statistic(running_mean), _statistic(running_var)
    settings = train, momentum, eps, True
    result, mean, inverse, reserve, kernel = torch._batch_norm_impl_index(
        x.t.contiguous(), _statistic(weight), _statistic(bias), *running, *settings
    )
    settle(y, result)
    if not train:
        return
    settle(save_mean, mean)
    settle(save_std, inverse)
    save_mean.memory.kernel = kernel, reserve
    if x.t.dtype is torch.float16:
        running_mean.t.copy_(running[0])
        running_var.t.copy_(running[1])


@override(batch_norm.backward)
def _normalise_backward(
    x: Any,
    grad_y: Any,
    grad_x: Any,
    weight: Any,
    grad_weight: Any,
    grad_bias: Any,
    mean: Any,
    spread: Any,
    train: bool,
    scale: float,
    eps: float,
) -> None:
    kernel, reserve = getattr(mean.memory, "kernel", (0, None)) if train and weight is not None else (0, None)
    statistics = _statistic(mean), _statistic(spread)
    wanted = [grad_x is not None, grad_weight is not None, grad_bias is not None]
    if kernel:  # cuDNN's, or its like
        arguments = kernel, x.t.contiguous(), grad_y.t, _statistic(weight), None, None, *statistics
        of_x, *of_parameters = aten._batch_norm_impl_index_backward(*arguments, True, eps, wanted, reserve)
    else:
        saved = statistics if train else (statistics[0], (statistics[1] + eps).rsqrt())
        of_x, *of_parameters = aten.native_batch_norm_backward.default(
            grad_y.t, x.t, _statistic(weight), *statistics, *saved, train, eps, wanted
        )
    if grad_x is not None:
        settle(grad_x, of_x)
    for total, term in zip((grad_weight, grad_bias), of_parameters):
        if total is not None:
            total.t.add_(term, alpha=scale)
