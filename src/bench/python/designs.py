"""Sensors chosen by their Bayes risk, beside the same greedy choice in NumPy."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

NOISE = 0.05
DESIGNS = "io.github.bayesrisk.bench.Designs"


def humps(count: int = 1200, side: int = 64) -> NDArray[np.float64]:
    """Water surfaces with two humps each, of random place, width and height."""
    random = np.random.default_rng(1)
    down, across = random.uniform(0.2, 0.8, (2, count, 2, 1, 1))
    width = random.uniform(0.05, 0.12, (count, 2, 1, 1))
    axis = np.arange(side) / side
    distances = (axis[:, None] - down) ** 2 + (axis - across) ** 2
    heights = random.uniform(-1.5, 3, width.shape)
    return np.asarray(np.sum(heights * np.exp(-distances / (2 * width**2)), axis=1))


def greedy(fields: NDArray[np.float64], count: int) -> float:
    """The risk that is left by the sensors that each lower it most."""
    covariance = np.cov(fields.reshape(len(fields), -1), rowvar=False, bias=True)
    for _ in range(count):
        variances = covariance.diagonal() + NOISE**2
        best = np.argmax(np.einsum("ij,ij->i", covariance, covariance) / variances)
        covariance -= np.outer(covariance[best], covariance[best] / variances[best])
    return float(covariance.trace())


def run(java: Callable[..., str], tasks: list[str]) -> None:
    for task in tasks:
        if task != "speed":
            print(java("-Xmx2g", DESIGNS, task))
            continue
        fields = humps()
        for count in (20, 200):
            start = time.perf_counter()
            risk = greedy(fields, count)
            print(f"{count} sensors in NumPy: {time.perf_counter() - start:.2f} s, risk {risk:.3f}")
        with tempfile.TemporaryDirectory() as folder:
            np.save(Path(folder, "fields.npy"), fields)
            print(java(DESIGNS, task, Path(folder, "fields.npy")))
