"""What the network is trained towards.

A target of a few hundred samples is still noisy. That slows learning, and the sRGB curve turns its
noise into a darkening. So an earlier network cleans it, and only as much of the raw film's
difference is put back as a film of a given count can learn from.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training.filtering import features, filter_film, split_film
from training.network import Network

# At this count, half of the difference is put back.
HALFWAY_SAMPLES = 48


class Target(NamedTuple):
    cleaned: Tensor
    first: Tensor  # two independent raw renders
    second: Tensor


def displayed(color: Tensor) -> Tensor:
    """The sRGB curve, continued faintly above white, where tone maps still show something."""
    curved = 1.055 * color.clamp(0.0031308, 1) ** (1 / 2.4) - 0.055
    return torch.where(color < 0.0031308, 12.92 * color, curved) + 0.1 * color.clamp(min=1).log()


def slope(color: Tensor) -> Tensor:
    """Of `displayed`."""
    curved = 1.055 / 2.4 * color.clamp(min=0.0031308) ** (1 / 2.4 - 1)
    return torch.where(color > 1, 0.1 / color.clamp(min=1), curved)


def difference(raw: Tensor, cleaned: Tensor) -> Tensor:
    """As displayed, but linear in the raw film up to the brightest fireflies, and so unbiased."""
    return (slope(cleaned) * (raw - cleaned)).clamp(-1, 1)


@torch.no_grad()
def make_target(teacher: Network, first: Tensor, second: Tensor) -> Target:
    """From the channels of two films. The cleaned picture keeps their local brightness."""
    film = split_film((first + second) / 2)
    film = film._replace(samples=2 * film.samples)
    cleaned, _ = filter_film(film, teacher(features(film)))
    lost = difference(film.color, cleaned)
    for _ in range(2):
        lost = functional.avg_pool2d(lost, 9, 1, 4, count_include_pad=False)
    shift = (lost / slope(cleaned)).clamp(-0.2 * cleaned, 0.2 * cleaned)
    return Target(cleaned + shift, first[:, :3], second[:, :3])


def displayed_target(target: Target, samples: Tensor) -> tuple[Tensor, Tensor]:
    """For films of these counts: the picture to match, and the square of its own noise."""
    share = samples / (samples + HALFWAY_SAMPLES)
    first, second = (share * difference(raw, target.cleaned) for raw in target[1:])
    return displayed(target.cleaned) + (first + second) / 2, (first - second).square() / 4
