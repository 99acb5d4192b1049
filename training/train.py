"""Trains a network on the films in a folder, for a given time."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

from training.batches import Films, draw_batch
from training.filtering import features, filter_film
from training.network import DESIGNS, Network, load_network
from training.objective import losses
from training.optimizer import Optimizer

# Keeps the gradients of half-float activations from underflowing.
LOSS_SCALE = 1024
REPORTS = 20
SHIPPED = Path(__file__).with_name("weights") / "full.safetensors"


def initial_network(design: str) -> Network:
    """Its heads start near zero, which is a broad blur."""
    network = Network(DESIGNS[design])
    with torch.no_grad():
        for name, value in network.named_parameters():
            value.mul_(0 if "bias" in name else 0.05 if "head" in name else 1)
    return network


class Trainer:
    def __init__(self, network: Network, films: Films, crops: int, side: int) -> None:
        self.device = films.noisy.device
        self.on_gpu = self.device.type == "cuda"
        self.network = network.to(self.device).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.films, self.crops, self.side = films, crops, side
        self.optimizer = Optimizer(network)
        self.psnr_sum = torch.zeros((), device=self.device)
        self.evaluate = torch.compile(self.loss_of) if self.on_gpu else self.loss_of

    def loss_of(self, u: Tensor) -> tuple[Tensor, Tensor]:
        batch = draw_batch(self.films, u, self.side)
        inputs = features(batch.film).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cuda", torch.half, enabled=self.on_gpu):
            heads = self.network(inputs)
        return losses(batch, *filter_film(batch.film, [head.float() for head in heads]))

    def step(self) -> None:
        loss, psnr = self.evaluate(torch.rand((self.crops, 16), device=self.device))
        self.optimizer.step(torch.autograd.grad(LOSS_SCALE * loss, self.optimizer.parameters))
        self.psnr_sum += psnr.detach()

    def prepared_step(self) -> Callable[[], None]:
        """Compiles it and, on a GPU, captures it as one graph. The rate is still 0."""
        if not self.on_gpu:
            return self.step
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.step()
        with torch.cuda.graph(graph, stream=stream):
            self.step()
        return graph.replay

    def run(self, step: Callable[[], None], deadline: float, output: Path) -> None:
        """Twenty times on the way, it reports, saves, and loads the views that have appeared."""
        self.films.load_new()
        if not self.films.loaded:
            raise SystemExit(f"{self.films.folder} holds no films")
        start, steps = time.monotonic(), 0
        for report in range(1, REPORTS + 1):
            since = steps
            self.psnr_sum.zero_()
            while (fraction := (time.monotonic() - start) / (deadline - start)) < report / REPORTS:
                steps += 1
                self.optimizer.set_progress(steps, fraction)
                step()
                if steps % 20 == 0:
                    self.psnr_sum.item()  # keeps the host from running far ahead of the device
            psnr, views = self.psnr_sum.item() / max(steps - since, 1), len(self.films.loaded)
            print(f"{fraction:4.0%}  step {steps}  {views} views  {psnr:.2f} dB", flush=True)
            self.network.save(output)
            self.films.load_new()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("films", type=Path, help="as training.render fills it; it may still be")
    parser.add_argument("output", type=Path)
    parser.add_argument("--design", choices=DESIGNS, default="full")
    parser.add_argument("--start-from", type=Path, help="weights to train further")
    parser.add_argument("--teacher", type=Path, default=SHIPPED, help="cleans the targets")
    parser.add_argument("--seconds", type=float, default=800, help="compiling included")
    parser.add_argument("--views", type=int, default=2400, help="the most to use")
    parser.add_argument("--crops", type=int, default=24)
    parser.add_argument("--side", type=int, default=160)
    options = parser.parse_args()

    began = time.monotonic()
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    films = Films(options.films, options.views, load_network(options.teacher), device)
    start = options.start_from
    network = load_network(start) if start else initial_network(options.design)
    trainer = Trainer(network, films, options.crops, options.side)
    step = trainer.prepared_step()
    print(f"compiled in {time.monotonic() - began:.0f} s", flush=True)
    trainer.run(step, began + options.seconds, options.output)


if __name__ == "__main__":
    main()
