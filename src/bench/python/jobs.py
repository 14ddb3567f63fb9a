"""The inputs of every job, and its peers. Jobs.java has our side, under the same names."""

import gzip
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from skimage.metrics import structural_similarity
from sklearn.covariance import ledoit_wolf
from sklearn.decomposition import PCA

import graph_peers
import peers
import posterior_peers
import solver_peers
from peers import Array, Factors

Answer = Array | Factors
FASHION = Path(os.environ["FASHION_MNIST"])
TRAIN = FASHION / "train-images-idx3-ubyte.gz"


@dataclass(frozen=True)
class Job:
    title: str
    peers: dict[str, Callable[[], Answer]]
    tolerance: float = 1e-8
    # What is compared with our answer, where that is not the answer itself.
    summary: Callable[[Array], Array] = np.asarray
    # Peers that need our answer, to be run to the same accuracy.
    matched: Callable[[Array], Mapping[str, Callable[[], Answer]]] = lambda ours: {}


def read_idx(path: Path) -> Array:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16).reshape(-1, 784)


def mosaics(images: Array, count: int, side: int) -> Array:
    """Larger images of full rank: random images laid side by side, cut to size."""
    n = -(-side // 28)
    chosen = images[np.random.default_rng(0).integers(len(images), size=(count, n, n))]
    tiled = chosen.reshape(count, n, n, 28, 28).swapaxes(2, 3).reshape(count, 28 * n, 28 * n)
    return np.ascontiguousarray(tiled[:, :side, :side])


def pca(x: Array, rank: int) -> Factors:
    """Floats stay in single precision, as they do for a user of scikit-learn."""
    values = x if x.dtype == np.float32 else x.astype(np.float64)
    axes = PCA(rank, svd_solver="covariance_eigh", copy=False).fit(values).components_
    return axes.T, axes


def add_noise(x: Array, random: np.random.Generator) -> Array:
    noisy = random.standard_normal(x.shape)
    noisy *= peers.SIGMA
    noisy += x
    return noisy


def psnr(truth: Array, estimate: Array) -> Array:
    difference = estimate - truth
    return np.asarray(10 * np.log10(truth.shape[1] / np.vecdot(difference, difference)))


def ssim(truth: Array, estimate: Array) -> Array:
    pairs = zip(truth.reshape(-1, 28, 28), estimate.reshape(-1, 28, 28), strict=True)
    return np.array([structural_similarity(x, y, data_range=1) for x, y in pairs])


def table_readers(path: Path) -> dict[str, Callable[[], Answer]]:
    return {
        "numpy.loadtxt": lambda: np.loadtxt(path, delimiter=","),
        "pandas": lambda: pd.read_csv(path, header=None).to_numpy(),
    }


def solver_jobs(name: str, title: str, clean: Array, data: Path) -> dict[str, Job]:
    random = np.random.default_rng(1)
    axis = peers.axis_blur(clean.shape[1])
    blur, adjoint = solver_peers.separable(axis), solver_peers.separable(axis.T)
    noisy, y = add_noise(clean, random), add_noise(blur(clean), random)
    np.save(data / f"noisy{name}.npy", noisy)
    np.save(data / f"blurred{name}.npy", y)
    motion = solver_peers.motion
    separable: dict[str, Callable[[], Answer]] = {
        "SciPy, conjugate gradients": lambda: solver_peers.tikhonov_by_cg(y, blur, adjoint),
        "tuned, by axes": lambda: solver_peers.tikhonov_by_axes(y, axis),
    }
    general: dict[str, Callable[[], Answer]] = {
        "SciPy, conjugate gradients": lambda: solver_peers.tikhonov_by_cg(y, motion, motion)
    }
    if len(clean) > 1:
        f, moved = np.kron(axis, axis), motion(np.eye(784).reshape(-1, 28, 28)).reshape(784, 784)
        separable["SciPy, Cholesky"] = lambda: solver_peers.tikhonov_by_cholesky(y, f)
        general = {"SciPy, Cholesky": lambda: solver_peers.tikhonov_by_cholesky(y, moved)}

    def tv(task: str, seen: Array, along: Array | None, weight: float) -> Job:
        forward = np.asarray if along is None else blur
        return Job(
            f"TV {task}, {title}",
            {},
            tolerance=2e-4,
            summary=lambda x: solver_peers.objective(x, seen, forward, weight),
            matched=partial(solver_peers.total_variation, seen, along, weight),
        )

    return {
        f"tikhonov{name}": Job(f"Tikhonov, Gaussian blur, {title}", separable, tolerance=1e-7),
        f"motion{name}": Job(f"Tikhonov, motion blur, {title}", general, tolerance=1e-7),
        f"tvDenoise{name}": tv("denoising", noisy, None, solver_peers.TV_DENOISE),
        f"tvDeblur{name}": tv("deblurring", y, axis, solver_peers.TV_DEBLUR),
    }


def graph_jobs(data: Path) -> dict[str, Job]:
    found = {}
    for name, (title, problem) in graph_peers.problems().items():
        problem.save(data / f"{name}.npz")
        found[name] = Job(title, {}, 1e-6, summary=problem.objective, matched=problem.peers)
    return found


def prepare(data: Path) -> dict[str, Job]:
    """Writes the inputs that both sides read, and returns the jobs."""
    x = read_idx(TRAIN)
    doubles = x / 255
    floats = doubles[:30000].astype(np.float32)
    test = read_idx(FASHION / "t10k-images-idx3-ubyte.gz") / 255
    random = np.random.Generator(np.random.SFC64(0))
    axis, axis16, axis64 = (peers.axis_blur(n) for n in (28, 16, 64))
    f, f64 = np.kron(axis, axis), np.kron(axis64, axis64)
    observed = add_noise(peers.blur(test, axis), random)
    wide = mosaics(x, 1000, 64).reshape(1000, -1)
    large = mosaics(x, 1, 1024) / 255
    small = random.standard_normal((200, 16)).cumsum(axis=1)
    decoder, encoder = (np.ascontiguousarray(m) for m in peers.tuned(x, axis, 25))
    dense, vector, ranks = decoder @ encoder, observed[0], range(25, 776, 25)

    data.mkdir(parents=True, exist_ok=True)
    for name, images in {"train": x, "test": test, "observed": observed, "few": x[:2000]}.items():
        np.save(data / f"{name}.npy", images.reshape(-1, 28, 28))
    np.save(data / "wide.npy", wide.reshape(-1, 64, 64))
    np.save(data / "large.npy", large)
    np.save(data / "floats.npy", floats)
    np.save(data / "small.npy", small)
    np.savez_compressed(data / "train.npz", images=x)
    np.savetxt(data / "decimals.csv", observed[:2000], delimiter=",")
    np.savetxt(data / "integers.csv", x[:10000], fmt="%d", delimiter=",")

    def fits(samples: Array) -> dict[str, Callable[[], Answer]]:
        return {
            "formula": lambda: peers.formula(samples, f, 25),
            "tuned": lambda: peers.tuned(samples, axis, 25),
        }

    return {
        "fit": Job("Fit, 60,000×784 8-bit, r = 25", fits(x)),
        "fitDoubles": Job("The same from doubles", fits(doubles)),
        "moments": Job(
            "Its moments alone, from doubles",
            {"dsyrk": lambda: doubles.T @ doubles},
            summary=lambda m: m / np.trace(m),
        ),
        "autoencoder": Job("Autoencoder, 8-bit, r = 25", {"PCA": lambda: pca(x, 25)}),
        "pca": Job(
            "PCA, 30,000×784 floats, r = 50",
            {
                "scikit-learn": lambda: pca(floats, 50),
                "the same in double precision": lambda: pca(floats.astype(np.float64), 50),
            },
            tolerance=1e-3,  # The peer's single precision.
        ),
        "ledoitWolf": Job(
            "Ledoit-Wolf, 30,000×784 floats",
            {"scikit-learn": lambda: ledoit_wolf(floats)[0]},
            tolerance=1e-5,
        ),
        "sweep": Job(
            "31 ranks with held-out error",
            {
                "formula, once a rank": lambda: peers.sweep_by_formula(x, f, ranks, observed, test),
                "tuned, one decomposition": lambda: peers.sweep_tuned(
                    x, axis, ranks, observed, test
                ),
            },
        ),
        "apply": Job(
            "Apply r = 25 to 10,000 images",
            {
                "dense": lambda: observed @ dense.T,
                "factored": lambda: observed @ encoder.T @ decoder.T,
            },
        ),
        "fitWide": Job(
            "Fit, 1,000 images of 64×64, r = 50",
            {
                "formula": lambda: peers.formula(wide, f64, 50),
                "tuned, in sample space": lambda: peers.tuned_few_samples(wide, axis64, 50),
            },
        ),
        "posterior": Job(
            "Apply a posterior to 40 of 180×180",
            {},
            matched=lambda ours: posterior_peers.matched(
                data / "photo-moments.npz", data / "photos-observed.npy"
            ),
        ),
        "vector": Job("Apply to one vector", {"factored": lambda: decoder @ (encoder @ vector)}),
        "fitSmall": Job("Fit, 200×16, r = 4", {"formula": lambda: peers.formula(small, axis16, 4)}),
        "blur": Job(
            "Blur 10,000 images",
            {
                "matrix products": lambda: peers.blur(test, axis),
                "ndimage": lambda: peers.blur_by_filter(test.reshape(-1, 28, 28)),
            },
        ),
        "blurLarge": Job("Blur one 1024×1024", {"ndimage": lambda: peers.blur_by_filter(large)}),
        "noise": Job(
            "Add noise to 10,000 images",
            {"NumPy, SFC64": lambda: add_noise(test, random)},
            tolerance=2e-3,  # Different draws: only their spread can agree, to 1/√N.
            summary=lambda noisy: np.asarray(np.std(noisy.ravel() - test.ravel())),
        ),
        "psnr": Job("PSNR of 10,000 images", {"NumPy": lambda: psnr(test, observed)}),
        "ssim": Job("SSIM of 10,000 images", {"scikit-image": lambda: ssim(test, observed)}),
        "readNpz": Job(
            "Read 47 MB, 8-bit .npz", {"NumPy": lambda: np.load(data / "train.npz")["images"]}
        ),
        "readNpy": Job("Read 47 MB, 8-bit .npy", {"NumPy": lambda: np.load(data / "train.npy")}),
        "readDoubles": Job(
            "Read 63 MB, float64 .npy", {"NumPy": lambda: np.load(data / "test.npy")}
        ),
        "readIdx": Job("Read 47 MB, gzipped IDX", {"gzip and NumPy": lambda: read_idx(TRAIN)}),
        "readDecimals": Job("Read CSV, 2,000×784 decimals", table_readers(data / "decimals.csv")),
        "readIntegers": Job("Read CSV, 10,000×784 integers", table_readers(data / "integers.csv")),
        **solver_jobs("Large", "one 512×512", mosaics(x, 1, 512) / 255, data),
        **solver_jobs("Batch", "1,000 of 28×28", test[:1000].reshape(-1, 28, 28), data),
        **graph_jobs(data),
    }
