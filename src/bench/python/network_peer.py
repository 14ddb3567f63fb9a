"""Our default preconditioned Neumann network and its training, in Python's PyTorch.

It runs in an environment of its own, with PyTorch's usual MKL. It gets every help that changes no
result: channels-last kernels, T by axes, a fused Adam, and no preparation inside the timing.
"""

import sys
import time

import numpy as np
import torch
from torch import Tensor, nn

BLOCKS, WIDTH, DEPTH, BATCH, STEPS, RATE, SIGMA = 3, 64, 3, 16, 500, 4e-3, 0.05
WEAK_PATTERN, GAIN = 0.04, 0.1


class Network(nn.Module):  # type: ignore[misc]  # The checks run without PyTorch.
    def __init__(self, axis: Tensor, damping: float) -> None:
        super().__init__()
        squares, self.basis = torch.linalg.eigh(axis.T @ axis)
        self.gains = damping / (torch.outer(squares, squares) + damping)
        self.axis, self.damping = axis, damping
        self.first = nn.Conv2d(4, WIDTH, 3, padding=1)
        self.hidden = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=1) for _ in range(DEPTH))
        self.last = nn.Conv2d(WIDTH, 4, 3, padding=1)
        for name, weight in self.named_parameters():
            zero = "bias" in name or "last" in name
            nn.init.normal_(weight, 0, 0 if zero else weight[0].numel() ** -0.5)

    def start_from(self, images: Tensor) -> None:
        """Sets the linear filter: what each patch's Wiener filter takes from its centre."""
        cells = nn.functional.pad(torch.pixel_unshuffle(images, 2), (1, 1, 1, 1), "replicate")
        patches = cells.unfold(2, 3, 1).unfold(3, 3, 1).permute(0, 2, 3, 4, 5, 1).reshape(-1, 36)
        moment = patches.T @ patches / len(patches) + WEAK_PATTERN * torch.eye(36)
        rows = 1.7 * WEAK_PATTERN * moment.inverse()[16:20]
        self.linear = rows.reshape(4, 3, 3, 4).permute(0, 3, 1, 2)

    def unresolved(self, x: Tensor) -> Tensor:
        result: Tensor = self.basis @ (self.basis.T @ x @ self.basis * self.gains) @ self.basis.T
        return result

    def regulariser(self, x: Tensor) -> Tensor:
        cells = torch.pixel_unshuffle(x, 2)
        extended = nn.functional.pad(cells, (1, 1, 1, 1), "replicate")
        features, linear = self.first(cells), torch.conv2d(extended, self.linear)
        mixed = sys.argv[3] == "bfloat16" and torch.is_grad_enabled()
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
            features = features.bfloat16() if mixed else features
            for layer in self.hidden:
                features = layer(features.relu()).add_(features)
            return torch.pixel_shuffle(GAIN * self.last(features.relu()).float() + linear, 2)

    def forward(self, y: Tensor) -> Tensor:
        total = term = self.unresolved(self.axis.T @ y @ self.axis) / self.damping
        for _ in range(BLOCKS):
            term = self.unresolved(term - self.regulariser(term))
            total = total + term
        return total


def muon_step(weight: Tensor, momentum: Tensor, rate: float) -> None:
    """torch.optim.Muon takes no convolution kernels, so the step is written out."""
    assert weight.grad is not None
    momentum.lerp_(weight.grad, 0.1)
    x = weight.grad.lerp(momentum, 0.9).permute(0, 2, 3, 1).reshape(WIDTH, -1)
    x /= x.norm() + 1e-30
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    weight.detach().sub_(x.view(WIDTH, 3, 3, WIDTH).permute(0, 3, 1, 2), alpha=rate)


def train(images: Tensor, axis: Tensor, steps: int) -> tuple[float, float]:
    """The seconds taken, and the validation error of a whole image."""
    scale = float(images.std())
    images = (images - images.mean()) / scale
    held_out, images = images[:256], images[256:]
    network = Network(axis, 50 * (SIGMA / scale) ** 2)
    network.start_from(images[:256])
    for kernel in (weight for weight in network.parameters() if weight.dim() == 4):
        kernel.data = kernel.data.contiguous(memory_format=torch.channels_last)
    momenta = {w: torch.zeros_like(w) for w in network.hidden.parameters() if w.dim() == 4}
    adam = torch.optim.Adam([w for w in network.parameters() if w not in momenta], fused=True)

    def loss(x: Tensor) -> Tensor:
        y = axis @ x @ axis.T + SIGMA / scale * torch.randn_like(x)
        return nn.functional.mse_loss(network(y), x)

    start, best = time.perf_counter(), np.inf
    for step in range(steps):
        rate = RATE * min(1, max(step / steps / 0.03, (step + 1) / 100)) * (1 - step / steps)
        network.zero_grad()
        torch.autograd.backward(loss(images[step * BATCH : (step + 1) * BATCH]))
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        adam.param_groups[0]["lr"] = rate
        adam.step()
        for weight, momentum in momenta.items():
            muon_step(weight, momentum, 10 * rate)
        if (step + 1) % 50 == 0:
            with torch.no_grad():
                best = min(best, float(np.mean([loss(x) for x in held_out.split(32)])))
    return time.perf_counter() - start, best * 784 * scale**2


if __name__ == "__main__":
    torch.manual_seed(1)
    pixels, blur = (torch.from_numpy(np.load(path)).float() for path in sys.argv[1:3])
    train(pixels.view(-1, 1, 28, 28) / 255, blur, 100)
    print(*train(pixels.view(-1, 1, 28, 28) / 255, blur, STEPS))
