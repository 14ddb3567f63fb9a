"""The posterior mean under a stationary spectrum plus a root, by the same exact method in SciPy."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from scipy import fft, linalg, ndimage

import peers
from peers import Array

TOLERANCE = 1e-10
# Images are solved a few at a time, so that they stay in the cache.
GROUP = 2
Map = Callable[[Array], Array]


def forward(x: Array) -> Array:
    return np.asarray(fft.dctn(x, axes=(1, 2), norm="ortho", workers=-1))


def inverse(x: Array) -> Array:
    return np.asarray(fft.idctn(x, axes=(1, 2), norm="ortho", workers=-1))


def conjugate_gradients(matrix: Map, preconditioner: Array, b: Array) -> Array:
    x, r = np.zeros_like(b), b.copy()
    p = preconditioner * r
    size = first = np.vdot(r, p)
    while size > TOLERANCE**2 * first:
        product = matrix(p)
        step = size / np.vdot(p, product)
        x += step * p
        product *= step
        r -= product
        z = preconditioner * r
        size, before = np.vdot(r, z), size
        p *= size / before
        p += z
    return x


def normal_by_transforms(axis: Array) -> Map:
    """What works for any operator: transform, apply it and its adjoint, and transform back."""
    gram = axis.T @ axis / peers.SIGMA
    return lambda c: forward(gram @ inverse(c) @ gram)


def normal_by_low_rank(axis: Array) -> Map:
    """Our own shortcut: in the cosine basis, a filter is a diagonal plus a low rank."""
    cosines = fft.dct(np.eye(len(axis)), axis=0, norm="ortho")
    reflected = ndimage.correlate1d(np.eye(len(axis)), peers.KERNEL, axis=0, mode="reflect")
    response = np.diag(cosines @ reflected.T @ reflected @ cosines.T) / peers.SIGMA
    rest = cosines @ axis.T @ axis @ cosines.T / peers.SIGMA - np.diag(response)
    values, vectors = linalg.eigh(rest)
    kept = np.abs(values) > 1e-12 * response[0]
    basis, weighted = vectors[:, kept].copy(), (vectors * values).T[kept].copy()

    def multiply(c: Array) -> Array:
        across = (c @ basis) @ weighted
        across += c * response
        both = weighted.T @ (basis.T @ across)
        across *= response[:, None]
        both += across
        return np.asarray(both)

    return multiply


def posterior(moments: Mapping[str, Array], normal: Callable[[Array], Map]) -> Map:
    """Does the work of fitting, and returns what is timed: applying the result."""
    side = moments["shape"][0]
    axis = peers.axis_blur(side)
    precision = 1 / moments["spectrum"].reshape(side, side)
    diagonal = np.sum(fft.dct(axis, axis=1, norm="ortho") ** 2, axis=0) / peers.SIGMA
    preconditioner = 1 / (precision + np.outer(diagonal, diagonal))
    multiply = normal(axis)

    def stationary(y: Array) -> Array:
        b = forward(axis.T @ y @ axis) / peers.SIGMA**2
        parts = [
            conjugate_gradients(lambda c: multiply(c) + precision * c, preconditioner, group)
            for group in np.split(b, range(GROUP, len(b), GROUP))
        ]
        return inverse(np.concatenate(parts))

    mean = moments["mean"].reshape(side, side)
    root = moments["covariance_root"].reshape(-1, side, side)
    errors = root - stationary(axis @ root @ axis.T)
    duals = (axis @ errors @ axis.T).reshape(len(root), -1) / peers.SIGMA**2
    gram = duals @ (axis @ root @ axis.T).reshape(len(root), -1).T
    weights = linalg.solve(np.eye(len(root)) + gram, duals)

    def apply(observed: Array) -> Array:
        y = observed - axis @ mean @ axis.T
        update = (y.reshape(len(y), -1) @ weights.T) @ errors.reshape(len(root), -1)
        return np.asarray(mean + stationary(y) + update.reshape(y.shape))

    return apply


def matched(moments: Path, observed: Path) -> dict[str, Callable[[], Array]]:
    """For the moments that our side saved, and its observations."""
    saved, y = dict(np.load(moments)), np.load(observed)
    general, tuned = posterior(saved, normal_by_transforms), posterior(saved, normal_by_low_rank)
    return {"SciPy": lambda: general(y), "tuned, with our low rank": lambda: tuned(y)}
