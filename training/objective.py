"""What training minimises."""

import torch
from torch import Tensor

from training.batches import Batch
from training.targets import displayed, displayed_target

ERROR_WEIGHT = 0.03


def losses(batch: Batch, color: Tensor, expected_error: Tensor) -> tuple[Tensor, Tensor]:
    """The loss, and the mean PSNR in dB.

    The loss is the logarithm of each crop's squared error, so every count and scene weighs the
    same, as in a mean of PSNRs. The two clean renders tell how much of the error is their own.
    """
    wanted, noise = displayed_target(batch.target, batch.film.samples)
    squares = (displayed(color) - wanted).square().mean(1, keepdim=True)
    noise = noise.mean(1, keepdim=True)
    mean = squares.mean((1, 2, 3), keepdim=True)
    own = torch.maximum(mean - noise.mean((1, 2, 3), keepdim=True), 0.3 * mean).detach() + 2e-6
    # Poisson's likelihood is least at the mean, whatever the distribution.
    guess = expected_error - (squares - noise).detach() * expected_error.log()
    loss = ((mean + ERROR_WEIGHT * guess) / own).mean()
    return loss, -10 * own.log10().mean()
