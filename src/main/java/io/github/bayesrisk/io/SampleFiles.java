package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.AtomicFile;
import io.github.bayesrisk.internal.support.Require;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads and writes samples: NumPy's {@code .npy} and {@code .npz}, IDX, images, and tables.
 *
 * <p>The first axis of an array, each image and each row of a table is a sample. Unsigned 8-bit
 * arrays and 8- or 16-bit images are scaled to [0, 1], which {@link Samples#unscaled} undoes. An
 * array that would take more than a quarter of the heap is streamed from its file on every pass.
 *
 * <p>A file that is missing, damaged, ambiguous or too large throws {@link
 * java.io.UncheckedIOException}.
 */
public final class SampleFiles {
  private SampleFiles() {}

  /**
   * The samples of an array, an archive with one array, an image, a folder of images, or a table.
   */
  public static Samples read(Path path) {
    return Failures.reading(
        path,
        () ->
            switch (Kind.of(path)) {
              case FOLDER -> ImageFiles.read(ImageFiles.list(path));
              case IMAGE -> ImageFiles.read(List.of(path));
              case NIFTI -> NiftiFiles.read(path);
              case NPY -> readArray(path, NpyFormat::parse);
              case IDX -> readArray(path, IdxFormat::parse);
              case NPZ -> {
                var archive = new NpzArchive(path);
                yield archive.array(archive.onlyName()).read();
              }
              case TABLE -> TableReader.read(ByteSource.of(path), TableFormat.auto());
            });
  }

  /** The array of this name in an {@code .npz} archive, or the column of this name in a table. */
  public static Samples read(Path path, String name) {
    return Failures.reading(
        path,
        () ->
            switch (Kind.of(path)) {
              case NPZ -> new NpzArchive(path).array(name).read();
              case TABLE -> read(path, TableFormat.auto().withColumns(name));
              default ->
                  throw new IOException(
                      "it has no part named '"
                          + name
                          + "': only archives and tables have names, so read it without one");
            });
  }

  /** The samples of a table, with its columns chosen or its ambiguities settled. */
  public static Samples read(Path path, TableFormat format) {
    return Failures.reading(
        path,
        () -> {
          if (Kind.of(path) != Kind.TABLE) {
            throw new IOException("it is not a table, so read it without a TableFormat");
          }
          return TableReader.read(ByteSource.of(path), format);
        });
  }

  /** The names of the arrays in an {@code .npz} archive. */
  public static List<String> arrayNames(Path path) {
    return Failures.reading(path, () -> new NpzArchive(path).names());
  }

  /**
   * Writes samples in the format of the path's suffix: {@code .npy}, {@code .npz} (as the array
   * {@code samples}), {@code .csv}, {@code .tsv}, or {@code .png} for one image. A folder, or a
   * path with no suffix, gets one PNG for each sample. An existing file is replaced in one step.
   *
   * <p>Arrays and tables keep every value exactly. PNG rounds them as {@link Samples#toImage} does.
   */
  public static void write(Samples samples, Path path) {
    switch (FileNames.suffix(path)) {
      case "npy" -> AtomicFile.write(path, out -> NpyWriter.write(samples, false, out));
      case "npz" -> write(Map.of("samples", samples), path);
      case "csv" -> TableWriter.write(samples, ',', path);
      case "tsv" -> TableWriter.write(samples, '\t', path);
      case "png" -> PngWriter.writeOne(samples, path);
      default -> {
        if (!FileNames.suffix(path).isEmpty() && !Files.isDirectory(path)) {
          throw Require.invalid(
              "path is %s, but must end in .npy, .npz, .csv, .tsv or .png, or be a folder", path);
        }
        PngWriter.writeFolder(samples, path);
      }
    }
  }

  /** Writes several sets of samples to one {@code .npz} archive, each under its name. */
  public static void write(Map<String, Samples> arrays, Path path) {
    Require.atLeast("the number of arrays", arrays.size(), 1);
    Map<String, AtomicFile.Content> contents = new TreeMap<>();
    arrays.forEach(
        (name, samples) -> contents.put(name, out -> NpyWriter.write(samples, false, out)));
    NpzArchive.write(
        path,
        contents,
        arrays.values().stream().anyMatch(samples -> samples.encoding() == Encoding.PIXELS_8));
  }

  private static Samples readArray(Path path, ArrayHeader.Parser parser) throws IOException {
    ByteSource source = ByteSource.of(path);
    return new ArrayFile(path, source, ArrayFile.header(source, parser)).read();
  }

  private enum Kind {
    FOLDER,
    IMAGE,
    NPY,
    NPZ,
    IDX,
    NIFTI,
    TABLE;

    static Kind of(Path path) throws IOException {
      if (Files.isDirectory(path)) {
        return FOLDER;
      }
      byte[] start;
      try (InputStream in = ByteSource.of(path).open()) {
        start = in.readNBytes(8);
      }
      // The content decides. The suffix only makes sure that a damaged array is not read as a
      // table.
      if (NpyFormat.matches(start)) {
        return NPY;
      } else if (NpzArchive.matches(start)) {
        return NPZ;
      } else if (NiftiHeader.matches(start)) {
        return NIFTI;
      } else if (IdxFormat.matches(start)) {
        return IDX;
      } else if (ImageFiles.hasImageSuffix(path)) {
        return IMAGE;
      }
      return switch (FileNames.suffix(path)) {
        case "npy" -> NPY;
        case "npz" -> NPZ;
        case "xls", "mat", "h5", "hdf5", "nc", "parquet", "pkl", "pt" ->
            throw new IOException("its format is not supported; export it as .npy or CSV");
        default -> start.length > 1 && start[0] == 0 ? IDX : TABLE;
      };
    }
  }
}
