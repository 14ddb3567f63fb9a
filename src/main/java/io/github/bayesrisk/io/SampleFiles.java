package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.Failures;
import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.io.Unmasked;
import io.github.bayesrisk.internal.io.arrays.ArrayFile;
import io.github.bayesrisk.internal.io.arrays.ArrayHeader;
import io.github.bayesrisk.internal.io.arrays.IdxFormat;
import io.github.bayesrisk.internal.io.arrays.MatWriter;
import io.github.bayesrisk.internal.io.arrays.MatrixMarket;
import io.github.bayesrisk.internal.io.arrays.NamedArrays;
import io.github.bayesrisk.internal.io.arrays.NiftiFiles;
import io.github.bayesrisk.internal.io.arrays.NiftiHeader.Geometry;
import io.github.bayesrisk.internal.io.arrays.NpyFormat;
import io.github.bayesrisk.internal.io.arrays.NpyWriter;
import io.github.bayesrisk.internal.io.arrays.NpzArchive;
import io.github.bayesrisk.internal.io.arrays.SparseEntries;
import io.github.bayesrisk.internal.io.images.ImageFiles;
import io.github.bayesrisk.internal.io.images.ImagesByName;
import io.github.bayesrisk.internal.io.images.PictureWriter;
import io.github.bayesrisk.internal.io.images.TiffWriter;
import io.github.bayesrisk.internal.io.tables.TableReader;
import io.github.bayesrisk.internal.io.tables.TableWriter;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Steps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.ejml.data.DMatrixSparseCSC;

/**
 * Reads and writes samples: NumPy's {@code .npy} and {@code .npz}, IDX, MAT, HDF5, NIfTI, images
 * and tables.
 *
 * <p>The first axis of an array, each image, each NIfTI volume and each row of a table is a sample.
 * A complex number is a last axis of two. Unsigned 8-bit arrays and 8- or 16-bit images are scaled
 * to [0, 1], which {@link Samples#unscaled} undoes.
 *
 * <p>Time is linear in the size of the file. Samples that would take more than a quarter of the
 * heap are streamed from their file on every pass; tables, MAT files and Fortran order must fit.
 * Each file is written beside its place and then moved there, so a crash leaves the old one whole.
 */
public final class SampleFiles {
  private static final String ONLY_NAME = "samples";

  private SampleFiles() {}

  /**
   * Reads a file, whose content decides how, or a folder of images of one size.
   *
   * @param path an array, an archive with one array, a volume, an image, a folder or a table
   * @return its samples; the pages of a TIFF stack are samples until {@link Samples#asVolume}
   * @throws UncheckedIOException if it is missing, damaged, ambiguous or too large
   */
  public static Samples read(Path path) {
    return Unmasked.require(readMasked(path), path);
  }

  /**
   * As {@link #read(Path)}, for arrays and images in which NaN marks a value that was not observed.
   * {@code Restoration} takes it as a mask, and {@link Samples#withNaNAs} fills it for other uses.
   *
   * @throws UncheckedIOException as {@link #read(Path)}. Infinity is still refused
   */
  public static Samples readMasked(Path path) {
    return Failures.reading(
        path,
        () -> {
          FileKind kind = FileKind.of(path);
          return switch (kind) {
            case FOLDER -> ImageFiles.read(ImageFiles.list(path));
            case IMAGE -> ImageFiles.read(List.of(path));
            case NPY -> readArray(path, NpyFormat::parse);
            case IDX -> readArray(path, IdxFormat::parse);
            case NIFTI -> NiftiFiles.read(path);
            case NPZ, HDF5, MAT, MAT_HDF5 -> arrays(kind, path).readOnly();
            case MATRIX_MARKET -> throw SparseEntries.notSamples("it");
            case TABLE -> TableReader.read(ByteSource.of(path), TableFormat.auto().settings);
          };
        });
  }

  /**
   * Reads one array of an {@code .npz}, MAT or HDF5 file, or one column of a table.
   *
   * @param name such as {@code train_images}, {@code scan/kspace} in an HDF5 group, or {@code
   *     scan.kspace} in a MATLAB structure
   * @return the samples along the first axis; {@link Samples#samplesLast} takes the last instead
   * @throws UncheckedIOException as {@link #read(Path)}, or with a list of the names if none
   *     matches
   */
  public static Samples read(Path path, String name) {
    return Unmasked.require(readMasked(path, name), path);
  }

  /** As {@link #readMasked(Path)}, for one array of an {@code .npz}, MAT or HDF5 file. */
  public static Samples readMasked(Path path, String name) {
    return Failures.reading(
        path,
        () -> {
          FileKind kind = FileKind.of(path);
          return kind == FileKind.TABLE
              ? read(path, TableFormat.auto().withColumns(name))
              : arrays(kind, path).read(name);
        });
  }

  /**
   * Reads a table, with its columns chosen or its ambiguities settled.
   *
   * @param path a text file of delimited cells
   * @param format {@link TableFormat#auto()}, with what it cannot guess
   * @return a sample for each row
   * @throws UncheckedIOException as {@link #read(Path)}, or if the file is no table
   */
  public static Samples read(Path path, TableFormat format) {
    return Failures.reading(
        path,
        () -> {
          if (FileKind.of(path) != FileKind.TABLE) {
            throw new IOException("it is not a table, so read it without a TableFormat");
          }
          return TableReader.read(ByteSource.of(path), format.settings);
        });
  }

  /**
   * Reads a sparse matrix, such as that of a {@code SparseOperator}, without making it dense. Time
   * and memory are linear in its entries and sides. Entries of one place are added up.
   *
   * @param path SciPy's {@code .npz}, Matrix Market's {@code .mtx}, or a MAT file with one array
   * @throws UncheckedIOException if it is missing or damaged, or its matrix is dense or complex
   */
  public static DMatrixSparseCSC readSparse(Path path) {
    return Failures.reading(
        path,
        () -> {
          FileKind kind = FileKind.of(path);
          if (kind == FileKind.MATRIX_MARKET) {
            return MatrixMarket.read(ByteSource.of(path));
          }
          NamedArrays arrays = kind.arrays(path);
          if (arrays == null) {
            throw new IOException(
                "it is not an .npz, MAT or Matrix Market file: use SampleFiles.read");
          }
          return arrays.readOnlySparse();
        });
  }

  /** As {@link #readSparse(Path)}, for one variable of a MAT file. */
  public static DMatrixSparseCSC readSparse(Path path, String name) {
    return Failures.reading(path, () -> arrays(FileKind.of(path), path).readSparse(name));
  }

  /**
   * The images of a folder, which may differ in size. Each is read when its value is asked for and
   * is not kept, so a loop over the map needs memory for one file only.
   *
   * @return an unmodifiable map from file names, such as {@code a.png}, in natural order
   * @throws UncheckedIOException if the folder has no images, or later if one cannot be read
   */
  public static Map<String, Samples> readEach(Path folder) {
    return Failures.reading(folder, () -> new ImagesByName(folder));
  }

  /**
   * The images of a folder as examples of one shape, though they differ in size or orientation.
   *
   * @param folder read as by {@link #read(Path)}
   * @return the middle of each image, at the least height and the least width among them
   * @throws UncheckedIOException as {@link #read(Path)}
   */
  public static Samples readCropped(Path folder) {
    return Unmasked.require(
        Failures.reading(folder, () -> ImageFiles.readCropped(ImageFiles.list(folder))), folder);
  }

  /**
   * The names that {@link #read(Path, String)} takes for an {@code .npz}, MAT or HDF5 file.
   *
   * @throws UncheckedIOException if the file is damaged or of another kind
   */
  public static List<String> arrayNames(Path path) {
    return Failures.reading(path, () -> List.copyOf(arrays(FileKind.of(path), path).names()));
  }

  /**
   * Writes samples in the format of the path's suffix.
   *
   * <ul>
   *   <li>{@code .npy}, {@code .npz}, {@code .mat}, {@code .nii}, {@code .nii.gz}, {@code .csv} and
   *       {@code .tsv} keep every value exactly. In an archive the array is named {@code samples}.
   *   <li>{@code .tif} is a stack for ImageJ, of 32-bit floats unless the samples are stored
   *       pixels.
   *   <li>{@code .png}, {@code .jpg} and {@code .bmp} hold one image, as {@link Samples#toImage}
   *       rounds it, so a result of 16-bit pixels needs PNG. A folder, or a path with no suffix,
   *       gets one PNG for each sample.
   * </ul>
   *
   * @param samples what to write
   * @param path an existing file is replaced in one step
   * @throws IllegalArgumentException if the format cannot hold the samples' shape or scale
   * @throws UncheckedIOException if writing fails, or the folder already holds images
   */
  public static void write(Samples samples, Path path) {
    writing(
        path,
        () -> {
          switch (FileNames.suffix(path)) {
            case "npy", "npz", "mat", "nii", "nii.gz" -> writeArray(samples, false, path);
            case "csv" -> TableWriter.write(samples, ',', path);
            case "tsv" -> TableWriter.write(samples, '\t', path);
            case "tif", "tiff", "btf" -> TiffWriter.write(samples, path);
            case "png" -> PictureWriter.writeOne(samples, "PNG", path);
            case "jpg", "jpeg", "jpe", "jfif" -> PictureWriter.writeOne(samples, "JPEG", path);
            case "bmp" -> PictureWriter.writeOne(samples, "BMP", path);
            default -> {
              if (!Files.isDirectory(path) && !FileNames.suffix(path).isEmpty()) {
                throw wrongSuffix(
                    path,
                    ".npy, .npz, .mat, .nii, .nii.gz, .csv, .tsv, .tif, .png, .jpg or .bmp, or be a"
                        + " folder");
              }
              PictureWriter.writeFolder(samples, path);
            }
          }
        });
  }

  /**
   * Writes several sets of samples to one file, each under its name.
   *
   * @param path ends in {@code .npz} or {@code .mat}
   * @throws UncheckedIOException if writing fails
   */
  public static void write(Map<String, Samples> arrays, Path path) {
    Require.atLeast("the number of arrays", arrays.size(), 1);
    writing(path, () -> writeArchive(arrays, false, path));
  }

  /**
   * Writes a last axis of two as complex numbers, exactly.
   *
   * @param path ends in {@code .npy}, {@code .npz}, {@code .mat}, {@code .nii} or {@code .nii.gz}
   * @throws IllegalArgumentException if the last axis has another length
   * @throws UncheckedIOException if writing fails
   */
  public static void writeComplex(Samples samples, Path path) {
    int[] axes = samples.shape().dimensions();
    if (axes[axes.length - 1] != 2) {
      throw Require.invalid(
          "shape is %s, but complex values need a last axis of two: real, imaginary",
          samples.shape());
    }
    writing(path, () -> writeArray(samples, true, path));
  }

  /**
   * Writes a 16-bit TIFF stack, on which 1 becomes 65,535. Samples that come from {@link
   * Samples#unscaled} pixels are counts already, and are only rounded. Overshoot is clipped.
   *
   * @param path ends in {@code .tif} or {@code .tiff}
   * @throws IllegalArgumentException if the samples are no images or volumes, or on another scale
   * @throws UncheckedIOException if writing fails
   */
  public static void write16Bit(Samples samples, Path path) {
    if (!Set.of("tif", "tiff").contains(FileNames.suffix(path))) {
      throw wrongSuffix(path, ".tif or .tiff");
    }
    writing(path, () -> TiffWriter.write16Bit(samples, path));
  }

  /**
   * Writes NIfTI or TIFF with the voxel size of another such file, so that viewers lay the two over
   * each other. NIfTI also gets its orientation and position, and two channels are written as
   * complex numbers. TIFF also gets its bits, and becomes floats only where they would clip the
   * samples.
   *
   * @param path ends in {@code .nii}, {@code .nii.gz}, {@code .tif} or {@code .tiff}
   * @param source a file of that format with the samples' height and width, and for NIfTI their
   *     depth
   * @throws IllegalArgumentException if the source has another size
   * @throws UncheckedIOException if the source cannot be read, or writing fails
   */
  public static void writeLike(Samples samples, Path path, Path source) {
    switch (FileNames.suffix(path)) {
      case "nii", "nii.gz" -> writing(path, () -> NiftiFiles.writeLike(samples, path, source));
      case "tif", "tiff" -> writing(path, () -> TiffWriter.writeLike(samples, path, source));
      default -> throw wrongSuffix(path, ".nii, .nii.gz, .tif or .tiff");
    }
  }

  private static Samples readArray(Path path, ArrayHeader.Parser parser) throws IOException {
    ByteSource source = ByteSource.of(path);
    return new ArrayFile(path, source, ArrayFile.header(source, parser)).read();
  }

  private static NamedArrays arrays(FileKind kind, Path path) throws IOException {
    NamedArrays arrays = kind.arrays(path);
    if (arrays == null) {
      throw new IOException(
          "it has no named arrays, as .npz, MAT and HDF5 files do: read it without a name");
    }
    return arrays;
  }

  private static void writeArray(Samples samples, boolean complex, Path path) {
    switch (FileNames.suffix(path)) {
      case "npy" -> AtomicFile.write(path, out -> NpyWriter.write(samples, complex, out));
      case "npz", "mat" -> writeArchive(Map.of(ONLY_NAME, samples), complex, path);
      case "nii", "nii.gz" -> NiftiFiles.write(samples, complex, Geometry.UNKNOWN, path);
      default -> throw wrongSuffix(path, ".npy, .npz, .mat, .nii or .nii.gz");
    }
  }

  private static void writeArchive(Map<String, Samples> arrays, boolean complex, Path path) {
    switch (FileNames.suffix(path)) {
      case "mat" -> MatWriter.write(arrays, complex, path);
      case "npz" -> {
        Map<String, AtomicFile.Content> contents = new TreeMap<>();
        arrays.forEach(
            (name, samples) -> contents.put(name, out -> NpyWriter.write(samples, complex, out)));
        NpzArchive.write(
            path,
            contents,
            arrays.values().stream().anyMatch(samples -> samples.encoding() == Encoding.PIXELS_8));
      }
      default -> throw wrongSuffix(path, ".npz or .mat");
    }
  }

  private static void writing(Path path, Runnable work) {
    Memory.guard(
        () -> "writing " + path,
        "write fewer or smaller samples at a time",
        () ->
            Steps.asOne(
                "writing " + path,
                () -> {
                  work.run();
                  return path;
                }));
  }

  private static IllegalArgumentException wrongSuffix(Path path, String expected) {
    return Require.invalid("path is %s, but must end in %s", path, expected);
  }
}
