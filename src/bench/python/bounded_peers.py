"""Solvers with bounds, as a SciPy or CVXPY user would run them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage, optimize, sparse

from peers import Array


def blurred_spectra(count: int = 20) -> tuple[Array, Array, Array]:
    """A line shape with σ = 4, its matrix, and seven peaks in 1,000 channels seen with noise."""
    random = np.random.default_rng(0)
    places = random.normal([120, 300, 318, 520, 700, 712, 860], 4, (count, 7))[..., None]
    widths, heights = random.uniform(2, 4, places.shape), random.random(places.shape)
    spectra = np.sum(heights * np.exp(-(((np.arange(1000) - places) / widths) ** 2) / 2), axis=1)
    kernel = np.exp(-(np.arange(-16, 17) ** 2) / 32)
    kernel /= kernel.sum()
    matrix = ndimage.convolve1d(np.eye(1000), kernel, axis=0, mode="constant")
    return kernel, matrix, spectra @ matrix.T + random.normal(0, 0.01, spectra.shape)


def by_nnls(matrix: Array, seen: Array, weight: float) -> Array:
    if weight > 0:
        matrix = np.vstack([matrix, np.sqrt(weight) * np.eye(matrix.shape[1])])
    padded = np.pad(seen, ((0, 0), (0, len(matrix) - seen.shape[1])))
    return np.array([optimize.nnls(matrix, each)[0] for each in padded])


def ridge_objectives(matrix: Array, seen: Array, weight: float, x: Array) -> Array:
    return np.asarray(np.sum((x @ matrix.T - seen) ** 2, axis=1) + weight * np.sum(x**2, axis=1))


@dataclass
class BoxVariation:
    """Total variation in [0, 1], for a square image behind a box blur with zero padding."""

    seen: Array
    width: int
    weight: float

    def _problem(self) -> tuple[Any, Any]:
        import cvxpy  # Here, because it takes seconds.

        cp: Any = cvxpy
        side = len(self.seen)
        box = ndimage.uniform_filter1d(np.eye(side), self.width, mode="constant")
        blur = sparse.csr_array(np.round(box * self.width) / self.width)
        step = sparse.csr_array(np.diff(np.eye(side), axis=0, append=np.eye(side)[-1:]))
        x = cp.Variable((side, side), bounds=[0, 1])
        slopes = cp.vstack([cp.vec(step @ x, order="C"), cp.vec(x @ step.T, order="C")])
        misfit = cp.sum_squares(blur @ x @ blur.T - self.seen) / 2
        return x, cp.Problem(cp.Minimize(misfit + self.weight * cp.sum(cp.norm(slopes, axis=0))))

    def solve(self) -> Array:
        x, problem = self._problem()
        problem.solve(solver="CLARABEL")
        return np.asarray(np.clip(x.value, 0, 1))

    def objective(self, image: Array) -> float:
        x, problem = self._problem()
        x.value = image
        return float(problem.objective.value)
