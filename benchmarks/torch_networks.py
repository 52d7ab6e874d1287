"""Beamloom's default-size networks, written with PyTorch's own layers. Pictures come with their channels first."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

PLACE = 78  # the numbers in the feature of `position`


def perceptron(inputs: int, outputs: int, *hidden: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for width in hidden:
        layers += [nn.Linear(inputs, width), nn.ReLU()]
        inputs = width
    return nn.Sequential(*layers, nn.Linear(inputs, outputs))


def dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU())


def activate(channels: int) -> nn.Sequential:
    return nn.Sequential(nn.BatchNorm2d(channels, eps=1e-3), nn.ReLU())


def encoder(width: int) -> nn.Module:
    return nn.TransformerEncoderLayer(width, 4, 2 * width, dropout=0, batch_first=True, norm_first=True)


class Vdban(nn.Module):
    def __init__(self, inputs: int, classes: int, corrected: bool):
        super().__init__()
        self.cell_size = 6 if corrected else 4
        self.convolve = nn.Sequential(dense(6, 16), dense(16, 16)) if corrected else nn.Linear(4, 1)
        self.location = dense(2, 64)
        self.distribution = dense((inputs - 2) // self.cell_size * (16 if corrected else 1), 64)
        self.body = nn.Sequential(encoder(64), dense(64, 128), encoder(128))
        self.head = perceptron(128, classes, 1024, 1024)

    def forward(self, x: Tensor) -> Tensor:
        cells = self.convolve(x[:, 2:].unflatten(1, (-1, self.cell_size))).flatten(1)
        return self.head(self.body(torch.stack([self.location(x[:, :2]), self.distribution(cells)], 1)).sum(1))


class Block(nn.Module):
    def __init__(self, channels: int, stride: int, projected: bool):
        super().__init__()
        self.norm = activate(channels)
        self.shortcut = nn.Conv2d(channels, 64, 1, stride) if projected else None
        self.branch = nn.Sequential(
            nn.Conv2d(channels, 16, 1, bias=False), activate(16),
            nn.Conv2d(16, 16, 3, stride, 1, bias=False), activate(16), nn.Conv2d(16, 64, 1),
        )  # fmt: skip

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        return (x if self.shortcut is None else self.shortcut(normed)) + self.branch(normed)


def siban(channels: int) -> nn.Sequential:
    blocks = [Block(32, 2, True), Block(64, 1, True), Block(64, 1, False)]
    return nn.Sequential(nn.Conv2d(channels, 32, 4, 4), *blocks, activate(64), nn.Flatten())


def picture_classifier(channels: int, height: int, width: int, classes: int) -> nn.Module:
    return nn.Sequential(siban(channels), nn.Linear(height * width, classes))


class Bmba(nn.Module):
    def __init__(self, classes: int):
        super().__init__()
        self.siban, self.head = siban(3), perceptron(2 + 24 * 64, classes, 64, 64, 128, 128, 1024, 1024)

    def forward(self, position: Tensor, picture: Tensor) -> Tensor:
        return self.head(torch.cat([8 * position, self.siban(picture)], 1))


class ConvLstm(nn.Module):
    def __init__(self, width: int):
        super().__init__()
        self.input = nn.Conv2d(width, 4 * width, 3, padding=1)
        self.recurrent = nn.Conv2d(width, 4 * width, 3, padding=1, bias=False)

    def forward(self, film: Tensor) -> Tensor:
        """A film is [batch, frames, channels, height, width]."""
        outputs: list[Tensor] = []
        cell = torch.zeros(())
        for gates in self.input(film.flatten(0, 1)).unflatten(0, film.shape[:2]).unbind(1):
            take, keep, new, show = (gates + self.recurrent(outputs[-1]) if outputs else gates).chunk(4, 1)
            cell = take.sigmoid() * new.tanh() + (keep + 1).sigmoid() * cell
            outputs.append(show.sigmoid() * cell.tanh())
        return torch.stack(outputs, 1)


def film_filter(channels: int, filters: int, stride: int) -> nn.Sequential:
    convolution = nn.Conv3d(channels, filters, (2, 3, 3), (1, stride, stride), (0, 1, 1))
    return nn.Sequential(nn.ZeroPad3d((0, 0, 0, 0, 0, 1)), convolution, nn.BatchNorm3d(filters, eps=1e-3), nn.ReLU())


class Sibpn(nn.Module):
    def __init__(self, channels: int):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(channels, 8, 4, 4), activate(8))
        self.first, self.shortcut = film_filter(8, 8, 1), nn.Conv3d(8, 16, 1, (1, 2, 2))
        self.second = nn.Sequential(film_filter(8, 16, 2), film_filter(16, 16, 1))
        self.forwards, self.backwards = ConvLstm(16), ConvLstm(16)
        self.shrink = nn.Sequential(nn.Conv2d(32, 8, 3, 2, 1), activate(8), nn.Conv2d(8, 4, 3, 2, 1), activate(4))
        self.head = perceptron(8, 3, 128, 128)

    def forward(self, film: Tensor) -> Tensor:
        x = self.stem(film.flatten(0, 1)).unflatten(0, film.shape[:2]).transpose(1, 2)
        x = x + self.first(x)
        x = (self.shortcut(x) + self.second(x)).transpose(1, 2)
        x = torch.cat([self.forwards(x), self.backwards(x.flip(1)).flip(1)], 2)
        return self.head(self.shrink(x.flatten(0, 1)).reshape(*film.shape[:2], -1).mean(1))


def convolution(channels: int, filters: int, stride: tuple[int, int] = (1, 1)) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(channels, filters, 3, stride, 1), nn.ReLU())


def histogram_cnn(classes: int) -> nn.Module:
    return nn.Sequential(
        convolution(8, 8, (1, 2)), convolution(8, 8), convolution(8, 8), nn.MaxPool2d((1, 2)), nn.Dropout(0.3),
        convolution(8, 16), nn.MaxPool2d((2, 1)), convolution(16, 16), nn.Dropout(0.3),
        convolution(16, 16), convolution(16, 4), nn.Flatten(), nn.Linear(32 * 4 * 4, classes),
    )  # fmt: skip


class LidarCompact(nn.Module):
    def __init__(self, classes: int):
        super().__init__()
        strides = [(2, 2), (2, 2), (2, 1), (1, 1), (1, 1), (1, 1)]
        self.convolve = nn.Sequential(*(convolution(5 if i else 1, 5, stride) for i, stride in enumerate(strides)))
        self.project, self.mix = nn.Linear(25, 3 * 8), nn.Linear(8, 25)
        self.bottleneck, self.head = dense(25 * 25, 16), perceptron(16 + PLACE, classes, 64, 64, 64)

    def forward(self, grid: Tensor, place: Tensor) -> Tensor:
        x = self.convolve(F.dropout(grid, 0.2, self.training)).transpose(1, 2).flatten(2)
        x = x + self.mix(F.scaled_dot_product_attention(*self.project(x).chunk(3, 2)))
        return self.head(torch.cat([self.bottleneck(x.flatten(1)), F.dropout(place, 0.2, self.training)], 1))


class BoxVote(nn.Module):
    OWN, VOTERS = PLACE + 1, 10

    def __init__(self, inputs: int, classes: int):
        super().__init__()
        self.own, self.context = dense(self.OWN, 128), nn.Linear(128, 128)
        self.boxes = nn.Linear((inputs - self.OWN) // self.VOTERS - 1, 128)
        self.own_token, self.box_token = nn.Linear(128, 64), nn.Linear(128, 64)
        self.evidence = nn.Sequential(nn.LayerNorm(64), dense(64, 128))
        self.vote, self.together = nn.Linear(128, classes), perceptron(256, classes, 256)

    def forward(self, x: Tensor) -> Tensor:
        own, present = self.own(x[:, : self.OWN]), F.pad(x[:, self.OWN : self.OWN + self.VOTERS], (1, 0), value=1)
        boxes = self.boxes(x[:, self.OWN + self.VOTERS :].unflatten(1, (self.VOTERS, -1))) + self.context(own)[:, None]
        tokens = torch.cat([self.own_token(own)[:, None], self.box_token(boxes.relu())], 1)
        evidence = self.evidence(tokens) * present[..., None]
        return self.vote(evidence).amax(1) + self.together(torch.cat([own, evidence.amax(1)], 1))
