"""Richardson-Lucy, MRI, choosing a lambda, a large image and bounds, each beside its peer."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage import io, restoration

import bounded_peers
import mri_problem
import solver_peers

Values = NDArray[Any]
Ours = Callable[..., tuple[float, Values]]
PHOTOS = Path(os.environ.get("BAYESRISK_DATA", "")) / "photos"
LUCY_ITERATIONS = 10
SIGPY_LAMBDA = 0.004  # The best of 0.002, 0.004 and 0.008 on a tuning slice.
TV_LAMBDA = 0.07


def run_java(class_path: str, job: str, number: float, **arrays: Values) -> tuple[float, Values]:
    with tempfile.TemporaryDirectory() as folder:
        for name, array in arrays.items():
            np.save(Path(folder, f"{name}.npy"), array)
        main_class = "io.github.bayesrisk.bench.Solvers"
        command = ["java", "-Xmx4g", "-cp", class_path, main_class, folder, job, str(number)]
        return float(subprocess.check_output(command)), np.load(Path(folder, "answer.npy"))


def timed(work: Callable[[], Values]) -> tuple[float, Values]:
    """The fastest of the runs that fill three seconds."""
    times: list[float] = []
    while sum(times) < 3:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def report(job: str, ours: float, peer: str, theirs: float, quality: str) -> None:
    times = f"{ours:.3g} s | {peer} | {theirs:.3g} s | {theirs / ours:.3g}×"
    print(f"| {job} | {times} | {quality} |", flush=True)


def psnrs(truth: Values, *estimates: Values) -> str:
    errors = [np.mean((each - truth) ** 2) for each in estimates]
    return " to ".join(f"{-10 * np.log10(error):.2f} dB" for error in errors)


def lucy(ours: Ours, precision: str = "float64") -> None:
    random = np.random.default_rng(1)
    z, y, x = np.ogrid[-3:4, -10:11, -10:11]
    kernel = np.exp(-(z * z) / 8 - (y * y + x * x) / (8 + z * z))
    kernel /= kernel.sum()
    stack = random.poisson(20 + 80 * (random.random((64, 512, 512)) > 0.99)) / 100
    seconds, answer = ours("lucy", LUCY_ITERATIONS, observed=stack[None], kernel=kernel[None])
    peer = partial(restoration.richardson_lucy, psf=kernel, num_iter=LUCY_ITERATIONS, clip=False)
    theirs, expected = timed(partial(peer, stack.astype(precision)))
    # Each iteration carries the border further inwards.
    difference = np.abs(answer[0] - expected)[30:-30, 100:-100, 100:-100].max()
    title = f"Richardson-Lucy, 64×512×512, {LUCY_ITERATIONS} iterations"
    report(title, seconds, f"scikit-image, {precision}", theirs, f"differ by {difference:.0e}")


def mri(ours: Ours, job: str = "mri") -> None:
    from sigpy.mri.app import TotalVariationRecon  # Here, because it takes seconds.

    scan = mri_problem.simulate(mri_problem.TEST_SLICES)
    arrays = {"mask": scan.mask[None], "sensitivities": scan.sensitivities[None]}
    seconds, answer = ours(job, mri_problem.NOISE, observed=scan.k_space, **arrays)
    coils = scan.sensitivities.astype(np.complex64)
    solve = partial(TotalVariationRecon, mps=coils, lamda=SIGPY_LAMBDA, show_pbar=False)
    slices = scan.k_space.astype(np.complex64)
    theirs, expected = timed(lambda: np.array([solve(each).run() for each in slices]))
    quality = f"{scan.psnr(answer @ [1, 1j]):.2f} dB to {scan.psnr(expected):.2f} dB"
    method = "total variation" if job == "mri" else "Restoration"
    report(f"MRI, 3 slices, {method}", seconds, "SigPy", theirs, quality)


def tikhonov(ours: Ours) -> None:
    truth = io.imread(PHOTOS / "set7/01.png") / 255
    kernel = np.load(PHOTOS / "levin-kernels.npz")["kernel2"][0]
    noise = 0.01 * np.random.default_rng(1).standard_normal(truth.shape)
    seen = ndimage.convolve(truth, kernel, mode="mirror") + noise
    theirs, expected = timed(lambda: restoration.unsupervised_wiener(seen, kernel, rng=1)[0])
    arrays = {"observed": seen[None], "kernel": kernel[None]}
    seconds, chosen = ours("lambda", 0, **arrays)
    title = "`Tikhonov.byCrossValidation`, 256×256, 17×17 kernel"
    report(title, seconds, "`unsupervised_wiener`", theirs, f"λ = {chosen.item():.2g}")
    seconds, answer = ours("tikhonov", 0, **arrays)
    quality = f"{psnrs(truth, answer, expected)}, from {psnrs(truth, seen)}"
    report("The same, and applying it", seconds, "`unsupervised_wiener`", theirs, quality)


def denoise(ours: Ours) -> None:
    truth = np.tile(io.imread(PHOTOS / "cc0/camera.png") / 255, (1, 4, 4))
    seen = truth + 0.1 * np.random.default_rng(1).standard_normal(truth.shape)
    seconds, answer = ours("denoise", TV_LAMBDA, observed=seen)
    objective = partial(solver_peers.objective, y=seen, forward=np.asarray, weight=TV_LAMBDA)
    chambolle = partial(restoration.denoise_tv_chambolle, seen[0], TV_LAMBDA)
    for name, options in {"its default": {}, "100 steps": {"eps": 0, "max_num_iter": 100}}.items():
        theirs, expected = timed(partial(chambolle, **options))
        excess = f"its objective is {objective(expected) / objective(answer) - 1:.0e} higher"
        report("TV denoising, 2,048×2,048", seconds, f"scikit-image, {name}", theirs, excess)


def bounded(ours: Ours) -> None:
    kernel, matrix, seen = bounded_peers.blurred_spectra()
    for weight in 0, 1e-6, 1e-3, 1:
        theirs, expected = timed(partial(bounded_peers.by_nnls, matrix, seen, weight))
        objectives = partial(bounded_peers.ridge_objectives, matrix, seen, weight)
        for form, array in {"Kernel": kernel[None], "Matrix": matrix}.items():
            seconds, answer = ours(f"bounded{form}", weight, observed=seen, **{form.lower(): array})
            difference = np.abs(objectives(answer) / objectives(expected) - 1).max()
            title = f"Tikhonov with x ≥ 0, {len(seen)} spectra, {form.lower()}, λ = {weight:g}"
            report(title, seconds, "`nnls`", theirs, f"objectives differ by {difference:.0e}")


def bounded_variation(ours: Ours) -> None:
    truth = np.clip(1.6 * io.imread(PHOTOS / "set7/01.png")[40:104, 90:154] / 255 - 0.2, 0, 1)
    kernel = np.full((5, 5), 1 / 25)
    noise = 0.03 * np.random.default_rng(1).standard_normal(truth.shape)
    seen = ndimage.convolve(truth, kernel, mode="constant") + noise
    problem = bounded_peers.BoxVariation(seen, len(kernel), 0.003)
    theirs, expected = timed(problem.solve)
    seconds, answer = ours("boundedVariation", 0.003, observed=seen[None], kernel=kernel[None])
    excess = (
        f"our objective is {problem.objective(answer[0]) / problem.objective(expected) - 1:.0e}"
    )
    report("TV deblurring in [0, 1], 64×64", seconds, "CVXPY", theirs, f"{excess} higher")


def main(class_path: str, wanted: list[str]) -> None:
    jobs: dict[str, Callable[[Ours], None]] = {
        "lucy": lucy,
        "lucySingle": partial(lucy, precision="float32"),
        "mri": mri,
        "mriRestoration": partial(mri, job="mriRestoration"),
        "tikhonov": tikhonov,
        "denoise": denoise,
        "bounded": bounded,
        "boundedVariation": bounded_variation,
    }
    print("| job | bayesrisk | peer | its time | speed-up | answers |\n" + "|---" * 6 + "|")
    for name in wanted or jobs:
        jobs[name](partial(run_java, class_path))
