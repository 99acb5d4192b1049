"""Muon (Jordan et al. 2024) for the hidden weights, and Adam for the rest.

All state is in tensors, so that a whole step can be captured as a CUDA graph.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from training.network import Network

MOMENTUM = 0.95
MUON_RATE, ADAM_RATE, DECAY = 0.003, 6e-4, 0.03


def orthogonalized(matrices: Tensor) -> Tensor:
    """With their singular values brought near 1, by a Newton-Schulz iteration."""
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-20)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


def pieces_for(values: Sequence[Tensor], flat: Tensor) -> list[tuple[Tensor, Tensor]]:
    pieces = flat.split([value.numel() for value in values])
    return [(value, piece.view(value.shape)) for value, piece in zip(values, pieces, strict=True)]


class Optimizer:
    def __init__(self, network: Network) -> None:
        named = dict(network.named_parameters())
        hidden = {name for name, value in named.items() if value.dim() > 1 and "head" not in name}
        self.hidden = [value for name, value in named.items() if name in hidden]
        device = self.hidden[0].device
        # The hidden weights are matrices, padded with zeros to one size and stepped together.
        shapes = [value.flatten(1).shape for value in self.hidden]
        self.momenta = torch.zeros((len(shapes), *map(max, *shapes)), device=device)
        places = torch.arange(self.momenta.numel(), device=device).view_as(self.momenta)
        self.places = torch.cat([places[i, :r, :c].flatten() for i, (r, c) in enumerate(shapes)])
        self.pace = torch.zeros((), device=device)
        self.adam_rate = torch.zeros((), device=device)
        others = [value for name, value in named.items() if name not in hidden]
        on_gpu = device.type == "cuda"
        self.adam = torch.optim.Adam(
            others, lr=self.adam_rate, betas=(0.9, 0.99), eps=1e-12, capturable=on_gpu, fused=on_gpu
        )
        self.parameters = self.hidden + others

    def set_progress(self, steps: int, fraction: float) -> None:
        """A short warm-up, a plateau, and a long linear fall."""
        pace = min(steps / 200, 1, max(1 - fraction, 0) / 0.8)
        self.pace.fill_(pace)
        self.adam_rate.fill_(ADAM_RATE * pace)

    @torch.no_grad()
    def step(self, gradients: tuple[Tensor, ...]) -> None:
        """Each step counts alike, and one whose half floats overflowed not at all."""
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        flat = torch.nan_to_num(flat / flat.norm(), nan=0)
        count, others = len(self.places), self.parameters[len(self.hidden) :]
        for value, piece in pieces_for(others, flat[count:]):
            value.grad = torch.empty_like(value).copy_(piece)
        self.adam.step()

        padded = torch.zeros_like(self.momenta)
        padded.view(-1).index_copy_(0, self.places, flat[:count])
        self.momenta.lerp_(padded, 1 - MOMENTUM)
        rate = MUON_RATE * self.pace
        update = rate * orthogonalized(padded.lerp(self.momenta, MOMENTUM)).flatten()[self.places]
        kept = 1 - DECAY * rate
        for value, piece in pieces_for(self.hidden, update):
            value.mul_(kept).sub_(piece)
