"""Tikhonov and total variation as a SciPy or scikit-image user would run them, on square images."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from scipy import linalg, ndimage, sparse
from scipy.sparse.linalg import LinearOperator, cg
from skimage.restoration import denoise_tv_chambolle

import peers
from peers import Array

Linear = Callable[[Array], Array]
RIDGE = 0.01
TV_DENOISE = 0.04
TV_DEBLUR = 0.01
MOTION = np.eye(9) / 9


def separable(axis: Array) -> Linear:
    """Dense products for small images, and banded ones for a large image."""
    if len(axis) < 100:
        return lambda x: peers.blur(x, axis).reshape(x.shape)
    banded = sparse.csr_array(axis)
    return lambda x: np.asarray(banded @ (banded @ x[0].T).T)[None]


def motion(x: Array) -> Array:
    """With zero padding and a symmetric kernel, this is its own adjoint."""
    return np.asarray(ndimage.convolve(x, MOTION[None], mode="constant"))


def tikhonov_by_cg(y: Array, forward: Linear, adjoint: Linear) -> Array:
    def normal(v: Array) -> Array:
        return np.asarray(adjoint(forward(v.reshape(y.shape))).ravel() + RIDGE * v)

    operator = LinearOperator((y.size, y.size), normal, dtype=np.float64)
    return np.asarray(cg(operator, adjoint(y).ravel(), rtol=1e-10)[0])


def tikhonov_by_cholesky(y: Array, f: Array) -> Array:
    factor = linalg.cho_factor(f.T @ f + RIDGE * np.eye(len(f)), lower=True, check_finite=False)
    back = y.reshape(len(y), -1) @ f
    return np.asarray(linalg.cho_solve(factor, back.T, overwrite_b=True, check_finite=False).T)


def tikhonov_by_axes(y: Array, axis: Array) -> Array:
    """The same method as ours."""
    squares, v = np.linalg.eigh(axis.T @ axis)
    coefficients = peers.blur(y, (axis @ v).T) / (np.outer(squares, squares).ravel() + RIDGE)
    return peers.blur(coefficients, v)


def objective(x: Array, y: Array, forward: Linear, weight: float) -> Array:
    x = x.reshape(y.shape)
    down, across = np.diff(x, axis=1, append=x[:, -1:]), np.diff(x, axis=2, append=x[:, :, -1:])
    return np.asarray(0.5 * np.sum((forward(x) - y) ** 2) + weight * np.hypot(down, across).sum())


def chambolle(y: Array, iterations: int) -> Array:
    return np.array(
        [denoise_tv_chambolle(image, TV_DENOISE, eps=0, max_num_iter=iterations) for image in y]
    )


def primal_dual(
    y: Array, forward: Linear, adjoint: Linear, weight: float, step: float
) -> Iterator[Array]:
    """The over-relaxed iteration of Chambolle and Pock, on all images at once."""
    share = min(0.5, 1.1 * step)
    data_step, gradient_step = share / (1.1 * step), (1 - share) / (8 * step)
    x, u = y.copy(), np.zeros_like(y)
    p, q = np.zeros((2, *y.shape)), np.zeros((2, *y.shape))
    while True:
        g = adjoint(u) - p[0] - p[1]
        g[:, 1:] += p[0, :, :-1]
        g[:, :, 1:] += p[1, :, :, :-1]
        ahead = x - 2 * step * g
        x -= 1.75 * step * g
        u += 1.75 * data_step / (1 + data_step) * (forward(ahead) - y - u)
        np.subtract(ahead[:, 1:], ahead[:, :-1], out=q[0, :, :-1])
        np.subtract(ahead[:, :, 1:], ahead[:, :, :-1], out=q[1, :, :, :-1])
        q *= gradient_step
        q += p
        q *= 1.75 * weight / np.maximum(weight, np.sqrt(q[0] ** 2 + q[1] ** 2))
        p *= -0.75
        p += q
        yield x


def total_variation(
    y: Array, axis: Array | None, weight: float, ours: Array
) -> dict[str, Callable[[], Array]]:
    """Peers that are told, free of charge, the best step and when they are within 1e-4 of us."""
    forward: Linear = np.asarray if axis is None else separable(axis)
    adjoint: Linear = np.asarray if axis is None else separable(axis.T)
    some = y[:50]
    goal = (1 + 1e-4) * objective(ours.reshape(y.shape)[:50], some, forward, weight)
    count, best = 2000, 0.0
    for step in 0.1, 0.3, 0.03, 1.0, 0.01:
        for k, x in enumerate(islice(primal_dual(some, forward, adjoint, weight, step), count)):
            if objective(x, some, forward, weight) <= goal:
                count, best = k, step
                break
    result: dict[str, Callable[[], Array]] = {
        "primal-dual in NumPy": lambda: next(
            islice(primal_dual(y, forward, adjoint, weight, best), count, None)
        )
    }
    if axis is None:
        iterations = 20
        while objective(chambolle(some, iterations), some, forward, weight) > goal:
            iterations += iterations // 5
        result["scikit-image"] = lambda: chambolle(y, iterations)
    return result
