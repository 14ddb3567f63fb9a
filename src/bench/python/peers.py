"""What a NumPy user would run instead, in double precision and as fast as we can make it."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, ndimage
from scipy.linalg.blas import dsyrk
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

Array = NDArray[Any]
Factors = tuple[Array, Array]  # decoder, encoder

SIGMA = 0.05
KERNEL = np.exp(-0.5 * np.arange(-2, 3) ** 2) / np.exp(-0.5 * np.arange(-2, 3) ** 2).sum()


def axis_blur(length: int) -> Array:
    return np.asarray(ndimage.correlate1d(np.eye(length), KERNEL, axis=0, mode="mirror"))


def blur(rows: Array, axis: Array) -> Array:
    """Blurs square images, one to a row, as two small matrix products."""
    side = len(axis)
    across = (rows.reshape(-1, side) @ axis.T).reshape(-1, side, side)
    return np.asarray(axis @ across).reshape(len(rows), -1)


def blur_by_filter(images: Array) -> Array:
    down = ndimage.correlate1d(images, KERNEL, axis=1, mode="mirror")
    return np.asarray(ndimage.correlate1d(down, KERNEL, axis=2, mode="mirror"))


def unit(x: Array) -> float:
    return 255.0 if x.dtype == np.uint8 else 1.0


def second_moment(x: Array) -> Array:
    values = x.astype(np.float64, copy=False)
    return np.asarray(values.T @ values / (len(x) * unit(x) ** 2))


def second_moment_by_blocks(x: Array) -> Array:
    """Converts bytes a block at a time, so that the doubles never leave the cache."""
    if x.dtype != np.uint8:
        return second_moment(x)
    total = np.zeros((x.shape[1], x.shape[1]), order="F")
    for start in range(0, len(x), 384):
        block = x[start : start + 384].astype(np.float64)
        total = dsyrk(1 / (len(x) * 255**2), block.T, beta=1, c=total, lower=1, overwrite_c=True)
    return np.asarray(total + np.tril(total, -1).T)


def formula(x: Array, f: Array, rank: int) -> Factors:
    """The formula as printed: moments, Cholesky, inverse, full SVD."""
    cross = second_moment(x) @ f.T
    whitening = np.linalg.inv(np.linalg.cholesky(f @ cross + SIGMA**2 * np.eye(len(f))))
    u, s, vt = np.linalg.svd(cross @ whitening.T)
    return u[:, :rank] * s[:rank], vt[:rank] @ whitening


def leading(lower: Array, rank: int) -> tuple[Array, Array]:
    n = len(lower)
    subset = [n - rank, n - 1] if rank < n // 4 else None
    values, vectors = linalg.eigh(
        lower,
        subset_by_index=subset,
        driver="evr" if subset else "evd",
        overwrite_a=True,
        check_finite=False,
    )
    return values[::-1][:rank], np.ascontiguousarray(vectors[:, ::-1][:, :rank])


def tuned(x: Array, axis: Array, rank: int) -> Factors:
    """Blur by structure, triangular solves, and only the leading eigenvectors."""
    cross = blur(second_moment_by_blocks(x), axis).T
    gamma_y = blur(np.ascontiguousarray(cross), axis)
    gamma_y[np.diag_indices_from(gamma_y)] += SIGMA**2
    root = linalg.cholesky(gamma_y.T, lower=True, overwrite_a=True, check_finite=False)
    b = linalg.solve_triangular(root, cross, lower=True, overwrite_b=True, check_finite=False)
    _, u = leading(dsyrk(1.0, b, trans=1, lower=1), rank)
    return u, linalg.solve_triangular(root, b @ u, lower=True, trans=1, check_finite=False).T


def tuned_few_samples(x: Array, axis: Array, rank: int) -> Factors:
    """The same method as ours: every factorisation is in the space of the samples."""
    t = x * (1 / (unit(x) * np.sqrt(len(x))))
    p = blur(t, axis)
    s = p @ p.T
    s[np.diag_indices_from(s)] += SIGMA**2
    root = linalg.cholesky(s.T, lower=True, overwrite_a=True, check_finite=False)
    r = linalg.cholesky((t @ t.T).T, lower=True, overwrite_a=True, check_finite=False)
    z = linalg.solve_triangular(root, r, lower=True, check_finite=False)
    values, u = leading((r.T @ r - SIGMA**2 * (z.T @ z)).T, rank)
    a = linalg.solve_triangular(root, z @ u, lower=True, trans=1, check_finite=False)
    return (((r @ u - SIGMA**2 * a) / values).T @ t).T, a.T @ p


def squared_error(residual: Array) -> float:
    return float(np.vdot(residual, residual)) / len(residual)


def sweep_by_formula(x: Array, f: Array, ranks: range, observed: Array, truth: Array) -> Array:
    errors = []
    for rank in ranks:
        decoder, encoder = formula(x, f, rank)
        estimate = np.linalg.multi_dot([observed, encoder.T, decoder.T])
        estimate -= truth
        errors.append(squared_error(estimate))
    return np.array(errors)


def sweep_tuned(x: Array, axis: Array, ranks: range, observed: Array, truth: Array) -> Array:
    """One decomposition, and every rank's error from the codes, as the decoder is orthonormal."""
    decoder, encoder = tuned(x, axis, ranks[-1])
    codes = observed @ encoder.T
    gains = 2 * np.einsum("ij,ij->j", codes, truth @ decoder) - np.einsum("ij,ij->j", codes, codes)
    return np.asarray(squared_error(truth) - np.cumsum(gains)[np.array(ranks) - 1] / len(truth))


def cheapest_mixture(x: Array) -> GaussianMixture:
    """k-means and a single EM step, which is the least that GaussianMixture can fit with."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return GaussianMixture(16, reg_covar=1e-4, max_iter=1, random_state=0).fit(x)


def posterior_mean(model: GaussianMixture, observed: Array) -> Array:
    f = np.kron(axis_blur(28), axis_blur(28))
    logs, estimates = [], []
    for weight, mean, gamma in zip(model.weights_, model.means_, model.covariances_, strict=True):
        root = np.linalg.cholesky(f @ gamma @ f.T + SIGMA**2 * np.eye(len(f)))
        z = linalg.solve_triangular(root, (observed - f @ mean).T, lower=True)
        logs.append(np.log(weight) - np.log(np.diag(root)).sum() - np.sum(z * z, axis=0) / 2)
        estimates.append(mean + z.T @ linalg.solve_triangular(root, f @ gamma, lower=True))
    return np.asarray(np.einsum("kn,knp->np", softmax(logs, axis=0), estimates))
