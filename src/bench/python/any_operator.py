"""The posterior behind a sparse matrix of rays, beside SciPy's LSQR; and at awkward sizes."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import lsqr

SIDE = 150
RAYS = 20_000
DAMPING = 3.0  # The best of 1, 3 and 10 on another field.


def crossing_rays(random: np.random.Generator) -> sparse.csr_array:
    """Straight rays between opposite sides of a square, by their length in each cell."""
    steps = (np.arange(2 * SIDE) + 0.5) / (2 * SIDE)
    entry, leave = random.uniform(0, SIDE, (2, RAYS // 2, 1))
    across = np.floor(entry * (1 - steps) + leave * steps).astype(int)
    along = np.floor(SIDE * steps).astype(int)
    cells = np.vstack([along * SIDE + across, across[:, ::-1] * SIDE + along])
    lengths = np.tile(np.hypot(SIDE, leave - entry) / steps.size, (2, steps.size))
    rows = np.arange(RAYS).repeat(steps.size)
    return sparse.csr_array((lengths.ravel(), (rows, cells.ravel())), (RAYS, SIDE * SIDE))


def run(java: Callable[..., str]) -> None:
    random = np.random.default_rng(1)
    rays = crossing_rays(random)
    fields = ndimage.gaussian_filter(random.normal(0, 20, (21, SIDE, SIDE)), 6, axes=(1, 2))
    truth = fields[-1].ravel()
    observed = rays @ truth + random.standard_normal(RAYS)
    start = time.perf_counter()
    estimate = lsqr(rays, observed, damp=DAMPING)[0]
    seconds = time.perf_counter() - start
    print(f"Rays: LSQR: {seconds:.3f} s\nIts squared error: {np.sum((estimate - truth) ** 2):.0f}")
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(Path(folder, "rays.npz"), rays)
        np.save(Path(folder, "fields.npy"), fields)
        np.save(Path(folder, "observed.npy"), observed[None])
        print(java("io.github.bayesrisk.bench.AnyOperator", folder))
