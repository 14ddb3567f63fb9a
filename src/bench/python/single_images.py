"""Restoration's figures: its quality, its time beside non-local means, and its largest inputs."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from skimage.io import imread
from skimage.restoration import denoise_nl_means

MAIN = "io.github.bayesrisk.bench.SingleImages"
REAL = "io.github.bayesrisk.bench.RealImages"
HARM = "io.github.bayesrisk.bench.HarmSweep"
ERRORS = "io.github.bayesrisk.bench.RestorationErrors"
SIGMA = 25 / 255

type Java = Callable[..., str]
type Timer = Callable[[Callable[[], object]], tuple[float, object]]


def speed(java: Java, timer: Timer) -> None:
    clean = imread(min(Path(os.environ["BAYESRISK_DATA"], "photos/set68").iterdir())) / 255
    noisy = clean + SIGMA * np.random.default_rng(0).standard_normal(clean.shape)
    theirs, _ = timer(lambda: denoise_nl_means(noisy, 5, 6, h=0.6 * SIGMA, sigma=SIGMA))
    ours, denoise, deblur = map(float, java(MAIN, "speed").split())
    print(f"denoise 481×321: {ours:.3f} s; non-local means {theirs:.3f} s; {theirs / ours:.2f}×")
    print(f"deblur set7: {deblur:.3f} s each, or {deblur / denoise:.1f} denoisings")


def quality(java: Java) -> None:
    levels = [("set68", level) for level in ("15", "25", "50")]
    for task in [*levels, ("photos",), ("volume",)]:
        print(java(MAIN, *task), end="", flush=True)


def run(wanted: list[str], java: Java, timer: Timer) -> None:
    """Runs the parts that are named, or all."""
    if not wanted or "real" in wanted:
        print(java(REAL, "camera", "confocal", "shake", "saved", "clean"), end="", flush=True)
    if not wanted or "errors" in wanted:
        print(java(ERRORS, "set68", "confocal", "camera"), end="", flush=True)
    if not wanted or "harm" in wanted:
        print(java(HARM, "set68", "1000-1499"), end="", flush=True)
    if not wanted or "quality" in wanted:
        quality(java)
    if not wanted or "speed" in wanted:
        speed(java, timer)
    if not wanted or "scale" in wanted:
        print(java("-Xmx2g", MAIN, "large-photo"), end="", flush=True)
        print(java("-Xmx4g", MAIN, "large-stack"), end="")
