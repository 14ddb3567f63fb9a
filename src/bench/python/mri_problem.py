"""Simulated MRI of slices of a real brain: a smooth phase, 8 coils and fourfold undersampling."""

import os
from dataclasses import dataclass

import nibabel
import numpy as np
from numpy.typing import NDArray

Complex = NDArray[np.complex128]
BRAIN = os.environ.get("CH2", "/usr/share/mricron/templates/ch2.nii.gz")
COILS = 8
CENTRAL_COLUMNS = 16
NOISE = 0.01
TUNING_SLICES = (65, 95)
TEST_SLICES = (50, 80, 110)


@dataclass(frozen=True)
class Scan:
    mask: NDArray[np.float64]
    sensitivities: Complex
    truth: Complex
    k_space: Complex

    def psnr(self, estimates: Complex) -> float:
        """The mean over the slices, of the magnitudes, with a peak of 1."""
        errors = np.mean((np.abs(estimates) - np.abs(self.truth)) ** 2, axis=(1, 2))
        return float(np.mean(-10 * np.log10(errors)))


def simulate(slices: tuple[int, ...]) -> Scan:
    """The noise has a standard deviation of NOISE in each real and imaginary part."""
    volume = np.asarray(nibabel.Nifti1Image.from_filename(BRAIN).dataobj, np.float64).T / 255
    height, width = volume.shape[1:]
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    phase = 1.5 * x * x - y + 0.8 * x * y
    truth = np.asarray(volume[list(slices)] * np.exp(1j * phase), np.complex128)
    angles = 2 * np.pi * np.arange(COILS)[:, None, None] / COILS
    offsets = x + 1j * y - 1.5 * np.exp(1j * angles)
    coils = np.exp(-1j * angles) * offsets / np.abs(offsets) ** 2
    coils /= np.linalg.norm(coils, axis=0)
    random = np.random.default_rng(1)
    priority = np.asarray(random.random(width))
    priority[width // 2 - CENTRAL_COLUMNS // 2 :][:CENTRAL_COLUMNS] = -1
    mask = np.zeros((height, width))
    mask[:, np.argsort(priority)[: width // 4]] = 1
    seen = np.fft.ifftshift(truth[:, None] * coils, axes=(-2, -1))
    clean = np.fft.fftshift(np.fft.fft2(seen, norm="ortho"), axes=(-2, -1))
    noise = random.standard_normal(clean.shape) + 1j * random.standard_normal(clean.shape)
    return Scan(mask, coils, truth, mask * (clean + NOISE * noise))
