"""The training steps of `device_workloads.lua`, as PyTorch programs write them."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional

Step = Callable[[], object]


class Residual(nn.Module):
    def __init__(self, branch: nn.Module, shortcut: nn.Module | None = None) -> None:
        super().__init__()
        self.branch, self.shortcut = branch, shortcut or nn.Identity()

    def forward(self, x: Any) -> Any:
        return self.branch(x).add_(self.shortcut(x))


def _trainer(device: str, model: nn.Module, loss: Any, optimiser: Any, batch: Any, answers: Any) -> Step:
    optimiser = optimiser(model.to(device).parameters())

    def step() -> float:
        optimiser.zero_grad()
        value = loss(model(batch.to(device, copy=True)), answers.to(device, copy=True))
        value.backward()
        optimiser.step()
        return value.item()

    return step


def resnet(device: str, batch: int, side: int, width: int, *stages: int) -> Step:
    def unit(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
        return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs))

    model, planes = nn.Sequential(unit(3, width, 7, 2), nn.ReLU(True), nn.MaxPool2d(3, 2, 1)), width
    for stage, blocks in enumerate(stages):
        inner = width * 2**stage
        for block in range(blocks):
            stride = 2 if stage and not block else 1
            branch = nn.Sequential(unit(planes, inner, 1, 1), nn.ReLU(True), unit(inner, inner, 3, stride))
            branch.extend([nn.ReLU(True), unit(inner, 4 * inner, 1, 1)])
            model.extend([Residual(branch, None if block else unit(planes, 4 * inner, 1, stride)), nn.ReLU(True)])
            planes = 4 * inner
    model.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(planes, 1000)])

    def optimiser(parameters: Any) -> Any:
        return torch.optim.SGD(parameters, 0.01, momentum=0.9, weight_decay=1e-4)

    pictures, classes = torch.randn(batch, 3, side, side), torch.randint(1000, (batch,))
    return _trainer(device, model, functional.cross_entropy, optimiser, pictures, classes)


def dcgan(device: str, batch: int, width: int) -> Step:
    maker = nn.Sequential(nn.ConvTranspose2d(100, 8 * width, 4, bias=False))
    judge = nn.Sequential(nn.Conv2d(3, width, 4, 2, 1, bias=False), nn.LeakyReLU(0.2, True))
    for factor in 8, 4, 2, 1:
        outputs = 3 if factor == 1 else factor * width // 2
        maker.extend([nn.BatchNorm2d(factor * width), nn.ReLU(True)])
        maker.append(nn.ConvTranspose2d(factor * width, outputs, 4, 2, 1, bias=False))
    for factor in 1, 2, 4:
        judge.append(nn.Conv2d(factor * width, 2 * factor * width, 4, 2, 1, bias=False))
        judge.extend([nn.BatchNorm2d(2 * factor * width), nn.LeakyReLU(0.2, True)])
    maker.append(nn.Tanh()).to(device)
    judge.extend([nn.Conv2d(8 * width, 1, 4, bias=False), nn.Sigmoid(), nn.Flatten(0)]).to(device)
    of_maker, of_judge = (torch.optim.Adam(net.parameters(), 2e-4, (0.5, 0.999)) for net in (maker, judge))
    pictures, label = torch.rand(batch, 3, 64, 64), torch.empty(batch, device=device)

    def judged(images: Any, answer: float) -> Any:
        loss = functional.binary_cross_entropy(judge(images), label.fill_(answer))
        loss.backward()
        return loss

    def step() -> list[float]:
        of_judge.zero_grad()
        real = judged(pictures.to(device, copy=True), 1)
        made = maker(torch.randn(batch, 100, 1, 1, device=device))
        fake = judged(made.detach(), 0)
        of_judge.step()
        of_maker.zero_grad()
        fooled = judged(made, 1)
        of_maker.step()
        return [loss.item() for loss in (real, fake, fooled)]

    return step


class _Language(nn.Module):
    def __init__(self, width: int, words: int, core: nn.Module) -> None:
        super().__init__()
        self.embed, self.core, self.read = nn.Embedding(words, width), core, nn.Linear(width, words)

    def forward(self, numbers: Any) -> Any:
        return self.read(self.core(self.embed(numbers))[0].flatten(0, 1))


class _Unrolled(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_x, self.of_h = nn.Linear(width, 4 * width), nn.Linear(width, 4 * width)

    def forward(self, embedded: Any) -> Any:
        h = c = torch.zeros_like(embedded[0])
        outputs = []
        for x in embedded:
            enter, keep, leave, new = (self.of_x(x) + self.of_h(h)).chunk(4, 1)
            c = keep.sigmoid() * c + enter.sigmoid() * new.tanh()
            h = leave.sigmoid() * c.tanh()
            outputs.append(h)
        return torch.stack(outputs), c


def _language(device: str, batch: int, steps: int, width: int, words: int, core: nn.Module) -> Step:
    numbers, answers = torch.randint(words, (steps, batch)), torch.randint(words, (steps * batch,))
    return _trainer(device, _Language(width, words, core), functional.cross_entropy, torch.optim.Adam, numbers, answers)


def lstm(device: str, batch: int, steps: int, width: int, words: int) -> Step:
    return _language(device, batch, steps, width, words, nn.LSTM(width, width, 2))


def unrolled(device: str, batch: int, steps: int, width: int, words: int) -> Step:
    return _language(device, batch, steps, width, words, _Unrolled(width))


def style(device: str, batch: int, side: int, width: int, blocks: int) -> Step:
    def unit(inputs: int, outputs: int, taps: int, stride: int) -> nn.Sequential:
        convolution = nn.Conv2d(inputs, outputs, taps, stride)
        return nn.Sequential(nn.ReflectionPad2d(taps // 2), convolution, nn.InstanceNorm2d(outputs, affine=True))

    model, inner = nn.Sequential(unit(3, width, 9, 1), nn.ReLU(True)), 4 * width
    model.extend([unit(width, 2 * width, 3, 2), nn.ReLU(True), unit(2 * width, inner, 3, 2), nn.ReLU(True)])
    for _ in range(blocks):
        model.append(Residual(nn.Sequential(unit(inner, inner, 3, 1), nn.ReLU(True), unit(inner, inner, 3, 1))))
    for factor in 2, 1:
        model.extend([nn.Upsample(scale_factor=2), unit(2 * factor * width, factor * width, 3, 1), nn.ReLU(True)])
    model.extend([unit(width, 3, 9, 1)[:2], nn.Tanh()])
    pictures = torch.rand(batch, 3, side, side)
    return _trainer(device, model, functional.mse_loss, torch.optim.Adam, pictures, pictures)


# For each size, the arguments of each model.
SIZES = {
    "tiny": {
        "resnet": (2, 32, 4, 2, 2, 2, 2),
        "dcgan": (2, 4),
        "lstm": (4, 10, 16, 50),
        "unrolled": (4, 10, 16, 50),
        "style": (1, 32, 4, 5),
    },
    "small": {
        "resnet": (8, 96, 32, 2, 2, 2, 2),
        "dcgan": (16, 32),
        "lstm": (20, 35, 200, 2000),
        "unrolled": (50, 50, 128, 65),
        "style": (2, 96, 16, 5),
    },
    "full": {
        "resnet": (64, 224, 64, 3, 4, 6, 3),
        "dcgan": (128, 64),
        "lstm": (64, 35, 1500, 10000),
        "unrolled": (64, 50, 512, 10000),
        "style": (4, 256, 32, 5),
    },
}
