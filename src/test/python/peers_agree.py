"""Reads what tifffile, Pillow, nibabel, SciPy and h5py write, and has them read what we write.

Arguments: a class path with the library and its tests, and then any NIfTI files to compare too.
"""

import itertools
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import h5py
import nibabel
import numpy as np
import scipy.io
import scipy.sparse
import tifffile
from numpy.typing import NDArray
from PIL import Image, ImageOps

type Array = NDArray[Any]

RANDOM = np.random.default_rng(1)
REALS = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
AFFINE = np.array([[0, -1.5, 0, 10], [0.5, 0, 0, -20], [0, 0, -3, 30], [0, 0, 0, 1]])


def values(kind: str, *shape: int) -> Array:
    """Random numbers over the type's whole range, with runs that a compressor can use."""
    dtype = np.dtype(kind)
    if dtype.kind == "c":
        return (values("f8", *shape) + 1j * values("f8", *shape)).astype(dtype)
    if dtype.kind == "b":
        return RANDOM.random(shape) < 0.5
    if dtype.kind == "f":
        array = (1000 * RANDOM.standard_normal(shape)).astype(dtype)
    else:
        array = np.frombuffer(RANDOM.bytes(dtype.itemsize * math.prod(shape)), dtype).reshape(shape)
    return np.where(RANDOM.random(shape) < 0.6, array.flat[0], array).astype(dtype)


class Library:
    """The Java side, with a folder for the files that are exchanged."""

    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        self.process, self.folder = process, folder
        self.checks = 0
        self.failures: list[str] = []

    def convert(self, way: str, source: Path, target: Path, detail: str | Path = "") -> str:
        """The message of a refusal. Anything that Java prints would be taken for one."""
        assert self.process.stdin and self.process.stdout
        print(way, source, target, detail, sep="\t", file=self.process.stdin, flush=True)
        answer: str = self.process.stdout.readline()
        assert answer, "Java has stopped"
        return answer.strip()

    def check(self, title: object, actual: Array, expected: Array, tolerance: float = 0) -> None:
        self.checks += 1
        if actual.shape != expected.shape:
            self.failures.append(f"{title}: shape {actual.shape}, not {expected.shape}")
        elif not np.allclose(actual, expected, rtol=0, atol=tolerance):
            self.failures.append(f"{title}: other values")

    def reads(self, title: object, path: Path, expected: Array, name: str = "") -> None:
        result = self.folder / "result.npy"
        if expected.dtype.kind == "c":
            expected = np.stack([expected.real, expected.imag], axis=-1)
        if refusal := self.convert("unscaled", path, result, name):
            self.failures.append(f"{title}: {refusal}")
        else:
            self.check(title, np.load(result), expected.astype(np.float64))

    def writes(self, way: str, samples: Array, name: str) -> Path:
        np.save(self.folder / "source.npy", samples)
        refusal = self.convert(way, self.folder / "source.npy", self.folder / name)
        assert not refusal, refusal
        return self.folder / name


def tiff_pages(ours: Library) -> None:
    path = ours.folder / "a.tif"
    codecs = [None, "lzw", "zlib", "zstd", "packbits"]
    for kind, codec, order in itertools.product([*REALS, "f2"], codecs, "<>"):
        for bands, planar, tiled in (1, False, False), (5, False, True), (3, True, False):
            stack = values(kind, 2, 37, 45, bands)
            options: dict[str, Any] = {
                "compression": codec,
                "predictor": codec in ("lzw", "zstd") and kind not in ("u8", "i8"),
                "byteorder": order,
                "bigtiff": tiled,
                "photometric": "minisblack",
                **({"tile": (16, 32)} if tiled else {"rowsperstrip": 10}),
                **({"planarconfig": "separate" if planar else "contig"} if bands > 1 else {}),
            }
            stack = stack[..., 0] if bands == 1 else stack
            tifffile.imwrite(path, np.moveaxis(stack, -1, 1) if planar else stack, **options)
            ours.reads((kind, options), path, stack)
    large = values("u1", 1, 600, 700)
    tifffile.imwrite(path, large, compression="lzw")
    ours.reads("LZW that fills its table", path, large)
    for bits in 1, 2, 4, 12:
        page = RANDOM.integers(0, 2**bits, (1, 9, 13)).astype("u1" if bits < 8 else "u2")
        tifffile.imwrite(path, page, bitspersample=bits)
        ours.reads(f"{bits} bits", path, page)
    indices, colours = values("u1", 1, 9, 13), RANDOM.integers(0, 256, (3, 256), dtype="u2")
    tifffile.imwrite(path, indices, colormap=257 * colours)
    ours.reads("palette", path, colours.T[indices])
    tifffile.imwrite(path, indices, colormap=257 * colours, imagej=True)
    ours.reads("ImageJ's look-up table", path, indices)
    for codec, photometric in itertools.product(["group3", "group4", "tiff_ccitt"], [0, 1]):
        bilevel = Image.fromarray(values("?", 20, 30))
        bilevel.save(path, compression=codec, tiffinfo={262: photometric})
        ours.reads((codec, photometric), path, tifffile.imread(path)[None].astype(int))
    for big, shape in itertools.product([False, True], [(2, 40, 48), (2, 40, 48, 3)]):
        kind = "rgb" if len(shape) == 4 else "miniswhite" if big else "minisblack"
        tifffile.imwrite(
            path, values("u1", *shape), compression="jpeg", bigtiff=big, photometric=kind
        )
        assert not ours.convert("unscaled", path, ours.folder / "jpeg.npy")
        # Decoders round the conversion from YCbCr differently.
        ours.check(("JPEG", shape), np.load(ours.folder / "jpeg.npy"), tifffile.imread(path), 1)


def tiff_stacks(ours: Library) -> None:
    path = ours.folder / "stack.tif"
    for frames, slices, channels in itertools.product([1, 2], [1, 5], [1, 6]):
        stack = values("u2", frames, slices, channels, 7, 9)
        expected = np.moveaxis(stack, 2, -1) if channels > 1 else stack[:, :, 0]
        if min(frames, slices) == 1:
            expected = expected.reshape(-1, *expected.shape[2:])
        for truncate in False, True:
            tifffile.imwrite(
                path, stack, imagej=True, truncate=truncate, metadata={"axes": "TZCYX"}
            )
            ours.reads(("ImageJ", stack.shape, truncate), path, expected)
        for order, ome in itertools.product(itertools.permutations(range(3)), [False, True]):
            axes = "".join("TZC"[axis] for axis in order) + "YX"
            tifffile.imwrite(path, stack.transpose(*order, 3, 4), ome=ome, metadata={"axes": axes})
            ours.reads((axes, stack.shape, ome), path, expected)
    with tifffile.TiffWriter(path, ome=True) as writer:
        series = values("u2", 2, 3, 2, 16, 16)
        for position in series:
            writer.write(position, metadata={"axes": "ZCYX"}, subifds=1)
            writer.write(position[..., ::2, ::2], subfiletype=1)
    ours.reads("OME series", path, np.moveaxis(series, 2, -1).reshape(6, 16, 16, 2))

    for kind, shape in itertools.product(["u1", "f4"], [(5, 7, 9), (5, 7, 9, 2), (5, 7, 9, 3)]):
        stack = values(kind, *shape)
        for way in "plain", "volume":
            with tifffile.TiffFile(ours.writes(way, stack, "ours.tif")) as file:
                assert file.is_imagej and file.series[0].dtype == kind
                written = file.asarray()
                written = np.moveaxis(written, 1, -1) if "C" in file.series[0].axes else written
                ours.check(("written", way, kind, shape), written, stack)
    stack = RANDOM.random((5, 7, 9))
    written = tifffile.imread(ours.writes("16-bit", stack, "ours.tif"))
    assert written.dtype == "u2"
    ours.check("written in 16 bits", written, np.rint(65535 * stack))


def photographs(ours: Library) -> None:
    path = ours.folder / "a.jpg"
    for orientation, shape in itertools.product(range(1, 9), [(24, 40), (24, 40, 3)]):
        exif = Image.Exif()
        exif[274] = orientation
        Image.fromarray(values("u1", *shape)).save(path, exif=exif, progressive=orientation > 4)
        upright = np.asarray(ImageOps.exif_transpose(Image.open(path)))
        ours.reads(("orientation", orientation, shape), path, upright[None])
    colour = Image.fromarray(values("u1", 9, 13, 3))
    for mode, suffix in itertools.product(["1", "L", "P", "RGB"], [".png", ".bmp"]):
        image = colour.convert(mode)
        image.save(path.with_suffix(suffix))
        expected = np.asarray(image.convert("L" if mode in "1L" else "RGB"))
        ours.reads((mode, suffix), path.with_suffix(suffix), expected[None])
        if suffix == ".png":
            image.save(
                path.with_suffix(suffix), transparency=int(mode == "1") or image.getpixel((0, 0))
            )
            expected = np.asarray(
                Image.open(path.with_suffix(suffix)).convert("LA" if mode in "1L" else "RGBA")
            )
            ours.reads((mode, "transparent"), path.with_suffix(suffix), expected[None])


def as_samples(volumes: Array) -> Array:
    return volumes.T if volumes.ndim == 4 else volumes.T[None]


def nifti(ours: Library, others: list[Path]) -> None:
    for kind, order, suffix, version in itertools.product(
        [*REALS, "c8", "c16"], "<>", [".nii", ".nii.gz"], [nibabel.Nifti1Image, nibabel.Nifti2Image]
    ):
        path, result = ours.folder / f"a{suffix}", ours.folder / f"ours{suffix}"
        volumes = values(kind, *((7, 6, 5) if order == "<" else (7, 6, 5, 3)))
        image = version(volumes, AFFINE, version.header_class(endianness=order), dtype=kind)
        image.set_qform(AFFINE, code=1)
        image.header.set_xyzt_units("micron", "sec")
        image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"a remark"))
        nibabel.save(image, path)
        ours.reads((kind, order, suffix, version), path, as_samples(volumes))
        assert not ours.convert("like", path, result, path)
        written = nibabel.Nifti1Image.from_filename(result)
        ours.check(("written", kind), np.asarray(written.dataobj), volumes)
        ours.check("sform", written.get_sform(), AFFINE)
        ours.check("qform", written.get_qform(), AFFINE, 1e-6)
        assert written.header.get_xyzt_units() == ("micron", "sec")
    scaled = ours.folder / "scaled.nii"
    nibabel.save(nibabel.Nifti1Image(values("f8", 7, 6, 5), AFFINE, dtype="u1"), scaled)
    for path in scaled, *others:
        ours.reads(path, path, as_samples(nibabel.Nifti1Image.from_filename(path).get_fdata()))


def save_as_matlab_does(path: Path, arrays: dict[str, Array]) -> None:
    """Version 7.3, which SciPy does not write: HDF5 behind a header, with the axes reversed."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            real = array.real.dtype.name
            stored = array.astype("u1") if real == "bool" else array
            if array.dtype.kind == "c":
                stored = array.view([("real", real), ("imag", real)])
            kind = {"float64": "double", "float32": "single", "bool": "logical"}.get(real, real)
            dataset = file.create_dataset(name, data=stored.T, compression="gzip")
            dataset.attrs["MATLAB_class"] = np.bytes_(kind)
    with path.open("r+b") as header:
        header.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def matlab(ours: Library) -> None:
    path = ours.folder / "a.mat"
    for kind, shape in itertools.product([*REALS, "c8", "c16", "?"], [(1, 9), (40, 3, 4, 5)]):
        array = values(kind, *shape)
        variables = {"note": "text", "x": array, "scan": {"inner": {"y": array}}}
        for version in "6", "7", "7.3":
            path.unlink(missing_ok=True)
            if version == "7.3":
                save_as_matlab_does(path, {"x": array, "scan/inner/y": array})
            else:
                scipy.io.savemat(path, variables, do_compression=version == "7")
            for name in "x", "scan.inner.y":
                ours.reads((version, kind, shape, name), path, array, name)
        written = ours.writes("complex" if kind[0] == "c" else "plain", array, "ours.mat")
        ours.check(("written", kind), scipy.io.loadmat(written)["samples"], array)
    dense = values("f8", 6, 5) * values("?", 6, 5)
    scipy.io.savemat(path, {"a": scipy.sparse.csc_array(dense)})
    ours.reads("sparse", path, dense)


def hdf5(ours: Library) -> None:
    path = ours.folder / "a.h5"
    layouts: list[dict[str, Any]] = [
        {},
        {"chunks": (2, 4, 3)},
        {"chunks": (9, 1, 7), "compression": "gzip", "shuffle": True, "fletcher32": True},
        {"chunks": (4, 5, 5), "shuffle": True, "fletcher32": True, "maxshape": (None, 5, 7)},
        {"chunks": (1, 5, 7), "compression": "lzf"},
    ]
    for kind, order, newest in itertools.product([*REALS, "f2", "c8", "c16", "?"], "<>", [0, 1]):
        array = values(kind, 9, 5, 7).astype(order + kind)
        versions = ("v110", "v114") if newest else None
        with h5py.File(path, "w", libver=versions, userblock_size=512 * newest) as file:
            for index, layout in enumerate(layouts):
                file.create_dataset(f"scan/{index}", data=array, **layout)
        for index, layout in enumerate(layouts):
            ours.reads((kind, order, newest, layout), path, array, f"scan/{index}")
    large = values("f4", 70, 200, 190)
    with h5py.File(path, "w") as file:
        file.create_dataset("large", data=large, chunks=(16, 64, 64), compression=1)
        part = file.create_dataset("part", (9, 5), "f4", chunks=(2, 2), fillvalue=7)
        part[3:5, 1] = 1
        expected = part[:]
        file["link"] = h5py.SoftLink("/part")
    ours.reads("several slabs", path, large, "large")
    ours.reads("a link to unwritten chunks", path, expected, "link")


def numpy_complex(ours: Library) -> None:
    path = ours.folder / "a.npy"
    for kind, order in itertools.product(["<c8", ">c16"], "CF"):
        array = np.array(values(kind, 40, 4, 5), order=order)
        np.save(path, array)
        ours.reads((kind, order), path, array)
        written = np.load(ours.writes("complex", array, "ours.npy"))
        assert written.dtype.itemsize == array.dtype.itemsize
        ours.check(("written", kind, order), written, array)


def main(class_path: str, *volumes: str) -> None:
    command = ["java", "-cp", class_path, "io.github.bayesrisk.io.Converter"]
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
        ) as java,
    ):
        ours = Library(java, Path(folder))
        for compare in tiff_pages, tiff_stacks, photographs, matlab, hdf5, numpy_complex:
            compare(ours)
        nifti(ours, [Path(volume) for volume in volumes])
    print(*ours.failures, f"{ours.checks} comparisons, {len(ours.failures)} failures", sep="\n")
    sys.exit(bool(ours.failures))


if __name__ == "__main__":
    main(*sys.argv[1:])
