"""Random crops of the rendered films, drawn on the device that trains."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.filtering import FILM_CHANNELS, Film, split_film
from training.network import Network
from training.targets import Target, make_target

SIDE = 256
COUNTS_A_VIEW = 6
# The share of crops that keep the colour of one pixel in four, if they have a single sample.
SPARSE_SHARE = 0.3
UNEVEN_SHARE = 0.3
VIEWS_A_LOAD = 16


class Batch(NamedTuple):
    film: Film
    target: Target


class Films:
    """The views of a folder, which may still be filling."""

    def __init__(self, folder: Path, capacity: int, teacher: Network, device: torch.device) -> None:
        self.folder, self.teacher = folder, teacher.to(device)
        self.loaded: set[Path] = set()
        self.count = torch.zeros((), device=device)
        noisy = (capacity, COUNTS_A_VIEW, SIDE, SIDE, FILM_CHANNELS)
        self.noisy = torch.ones(noisy, dtype=torch.half, device=device)
        self.targets = torch.ones((capacity, SIDE, SIDE, 9), dtype=torch.half, device=device)

    def load_new(self) -> None:
        """A view's file holds its noisy films and then its two clean ones, as half floats."""
        first = len(self.loaded)
        paths = sorted(set(self.folder.glob("*.npy")) - self.loaded)[: len(self.noisy) - first]
        for start in range(0, len(paths), VIEWS_A_LOAD):
            files = [torch.from_numpy(np.load(path)) for path in paths[start:][:VIEWS_A_LOAD]]
            stored = torch.stack([file.to(self.noisy.device) for file in files])
            places = slice(first + start, first + start + len(stored))
            self.noisy[places] = stored[:, :COUNTS_A_VIEW]
            clean = stored[:, COUNTS_A_VIEW:].permute(1, 0, 4, 2, 3).float()
            with torch.backends.cudnn.flags(enabled=True, benchmark=False):
                target = torch.cat(make_target(self.teacher, *clean), dim=1)
            self.targets[places] = target.permute(0, 2, 3, 1).clamp(max=6e4)
        self.loaded.update(paths)
        self.count.fill_(len(self.loaded))


def crop_pixels(u: Tensor, side: int) -> tuple[Tensor, Tensor, Tensor]:
    """Rows and columns of crops that are flipped and transposed at random, and what that does."""
    steps = torch.arange(side, device=u.device)
    flips = u[:, 2:4, None] < 0.5
    starts = (u[:, 0:2, None] * (SIDE - side + 1)).long()
    columns, rows = (starts + torch.where(flips, side - 1 - steps, steps)).unbind(1)
    transposed = u[:, 4, None, None] < 0.5
    return (
        torch.where(transposed, rows[:, None, :], rows[:, :, None]),
        torch.where(transposed, columns[:, :, None], columns[:, None, :]),
        torch.cat([1 - 2 * flips.float(), transposed.float()], dim=1)[..., None],
    )


def turn_normals(normal: Tensor, turn: Tensor) -> Tensor:
    across = normal[:, :2] * turn[:, :2]
    return torch.cat([torch.where(turn[:, 2:] > 0, across.flip(1), across), normal[:, 2:]], dim=1)


def sparse_mask(samples: Tensor, u: Tensor) -> Tensor:
    steps = torch.arange(samples.shape[2], device=u.device)
    lattice = (2 * u[:, :2, None, None]).long()
    kept = (steps % 2 == lattice[:, :1]) & (steps[:, None] % 2 == lattice[:, 1:])
    return kept | (samples > 1) | (u[:, 2:, None, None] > SPARSE_SHARE)


def count_indices(u: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """In some crops, ragged patches of 8x4 tiles have the next count, as in an adaptive film."""
    index = (u[:, 6, None, None] * COUNTS_A_VIEW).long()
    x, y, phase = columns // 8, rows // 4, 100 * u[:, 14, None, None]
    waves = torch.sin(0.6 * x + phase) + torch.sin(0.3 * y + 2 * phase) + torch.sin(x * y + phase)
    uneven = (u[:, 15, None, None] < UNEVEN_SHARE) & (index >= 2) & (waves > 0)
    return (index + uneven).clamp(max=COUNTS_A_VIEW - 1)


def draw_batch(films: Films, u: Tensor, side: int) -> Batch:
    """`u` holds 16 uniform numbers for each crop."""
    view = (u[:, 5] * films.count).long()[:, None, None]
    rows, columns, turn = crop_pixels(u, side)
    count = count_indices(u, rows, columns)
    film = split_film(films.noisy[view, count, rows, columns].permute(0, 3, 1, 2).float())
    target = films.targets[view, rows, columns].permute(0, 3, 1, 2).float()

    # Colours are exchanged, since light transport treats the three alike.
    order = torch.arange(3, device=u.device) * torch.where(u[:, 7:8] < 0.5, 1, 2)
    order = ((order + (3 * u[:, 8:9]).long()) % 3)[..., None, None].expand_as(film.color)
    gain = torch.exp2(2.5 * (u[:, 9] + u[:, 10]) - 2.75)[:, None, None, None]
    kept = sparse_mask(film.samples, u[:, 11:14])
    return Batch(
        Film(
            color=film.color.gather(1, order) * gain * kept,
            albedo=film.albedo.gather(1, order),
            normal=turn_normals(film.normal, turn),
            nearness=film.nearness,
            deviation=film.deviation * gain,
            samples=film.samples * kept,
        ),
        Target(*(picture.gather(1, order) * gain for picture in target.split(3, dim=1))),
    )
