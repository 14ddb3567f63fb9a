"""Times each file format's reader beside its Python peer, on a small and a large file.

A peer only has to give an array of the stored type in any order. We also convert 16-bit numbers to
floats, put MATLAB's arrays in row-major order, and check that every value is finite.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import nibabel
import numpy as np
import pandas
import scipy.io
import tifffile
from numpy.typing import NDArray
from PIL import Image

type Array = NDArray[Any]

STACKS = {"small": (4, 64, 64), "large": (32, 512, 512)}
PHOTOGRAPHS = {"small": (128, 128, 3), "large": (1500, 2000, 3)}
TABLES = {"small": (100, 10), "large": (5, 200_000), "long": (100_000, 10)}


class Format(NamedTuple):
    suffix: str
    kind: str
    shapes: dict[str, Any]
    write: Callable[[Path, Array], object]
    peer: str
    read: Callable[[Path], Any]


def write_hdf5(path: Path, array: Array, compression: str | None = None) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=array, compression=compression)


def read_hdf5(path: Path) -> object:
    with h5py.File(path) as file:
        return file["x"][()]


def tiff(kind: str, compression: str | None = None) -> Format:
    options: dict[str, Any] = {"compression": compression, "predictor": compression is not None}
    write = partial(tifffile.imwrite, photometric="minisblack", **options)
    return Format("tif", kind, STACKS, write, "tifffile", tifffile.imread)


def nifti(suffix: str, kind: str) -> Format:
    return Format(
        suffix,
        kind,
        STACKS,
        lambda path, array: nibabel.save(nibabel.Nifti1Image(array.T, np.eye(4)), path),
        "nibabel",
        lambda path: np.asarray(nibabel.Nifti1Image.from_filename(path, mmap=False).dataobj),
    )


def mat(compress: bool) -> Format:
    return Format(
        "mat",
        "f8",
        STACKS,
        lambda path, array: scipy.io.savemat(path, {"x": array}, do_compression=compress),
        "SciPy",
        lambda path: scipy.io.loadmat(path)["x"],
    )


def photograph(suffix: str) -> Format:
    return Format(
        suffix,
        "u1",
        PHOTOGRAPHS,
        lambda path, array: Image.fromarray(array).save(path),
        "Pillow",
        lambda path: np.asarray(Image.open(path)),
    )


def table(peer: str, read: Callable[[Path], Any], sizes: list[str]) -> Format:
    write = partial(np.savetxt, fmt="%.4f", delimiter=",")
    return Format("csv", "f8", {size: TABLES[size] for size in sizes}, write, peer, read)


FORMATS = {
    "TIFF, 16 bits": tiff("u2"),
    "TIFF, floats": tiff("f4"),
    "TIFF, LZW": tiff("u2", "lzw"),
    "TIFF, Deflate": tiff("u2", "zlib"),
    "PNG": photograph("png"),
    "JPEG": photograph("jpg"),
    "NIfTI, floats": nifti("nii", "f4"),
    "NIfTI, gzip": nifti("nii.gz", "i2"),
    "MAT": mat(compress=False),
    "MAT, compressed": mat(compress=True),
    "HDF5": Format("h5", "f4", STACKS, write_hdf5, "h5py", read_hdf5),
    "HDF5, gzip": Format(
        "h5", "f4", STACKS, partial(write_hdf5, compression="gzip"), "h5py", read_hdf5
    ),
    "NPY, complex": Format("npy", "c8", STACKS, np.save, "NumPy", np.load),
    "CSV, wide": table("NumPy", partial(np.loadtxt, delimiter=","), ["small", "large"]),
    "CSV, long": table("pandas", partial(pandas.read_csv, header=None), ["small", "long"]),
}


def measured(kind: str, shape: tuple[int, ...]) -> Array:
    """Photon counts of a smooth pattern, which compress about as measurements do."""
    waves = sum(np.sin(axis / 20) for axis in np.indices(shape, sparse=True))
    counts: Array = np.random.default_rng(1).poisson(80 + 20 * waves)
    return counts.astype(kind)


def median_seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.4:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(class_path: str, wanted: list[str]) -> None:
    """Times the formats whose titles start with a wanted word, or all."""
    # A heap that has been touched, as in a program that has run for a while.
    heap = ["-Xms2g", "-XX:+AlwaysPreTouch"]
    command = ["java", *heap, "-cp", class_path, "io.github.bayesrisk.bench.Readers"]
    print("| format | array | bayesrisk | peer | its time | speed-up |\n" + "|---" * 6 + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as java,
    ):
        assert java.stdin and java.stdout
        for title, form in FORMATS.items():
            for shape in form.shapes.values() if title.startswith(tuple(wanted) or "") else []:
                path = Path(folder, f"a.{form.suffix}")
                form.write(path, measured(form.kind, shape))
                print(path, file=java.stdin, flush=True)
                ours, total = map(float, java.stdout.readline().split())
                if total != np.asarray(form.read(path)).real.sum(dtype=float):
                    sys.exit(f"{title}: our values differ from those of {form.peer}")
                theirs = median_seconds(partial(form.read, path))
                times = f"{1e3 * ours:.3g} ms | {form.peer} | {1e3 * theirs:.3g} ms"
                size = "×".join(map(str, shape))
                print(f"| {title} | {size} | {times} | {theirs / ours:.2g}× |", flush=True)
