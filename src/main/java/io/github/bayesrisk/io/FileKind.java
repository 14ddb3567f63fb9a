package io.github.bayesrisk.io;

import io.github.bayesrisk.internal.io.ByteSource;
import io.github.bayesrisk.internal.io.FileNames;
import io.github.bayesrisk.internal.io.ForeignFormats;
import io.github.bayesrisk.internal.io.arrays.Hdf5Archive;
import io.github.bayesrisk.internal.io.arrays.IdxFormat;
import io.github.bayesrisk.internal.io.arrays.MatArchive;
import io.github.bayesrisk.internal.io.arrays.MatrixMarket;
import io.github.bayesrisk.internal.io.arrays.NamedArrays;
import io.github.bayesrisk.internal.io.arrays.NiftiHeader;
import io.github.bayesrisk.internal.io.arrays.NpyFormat;
import io.github.bayesrisk.internal.io.arrays.NpzArchive;
import io.github.bayesrisk.internal.io.images.ImageFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a path holds. */
enum FileKind {
  FOLDER,
  IMAGE,
  NPY,
  NPZ,
  IDX,
  NIFTI,
  HDF5,
  MAT,
  MAT_HDF5,
  MATRIX_MARKET,
  TABLE;

  private static final String HDF5_SIGNATURE = "\u0089HDF\r\n\u001a\n";

  /** MATLAB's header: text, the version, and the byte order. */
  private static final Pattern MAT_HEADER =
      Pattern.compile("(?s).{124}(?:\\x00[\\x01\\x02]IM|[\\x01\\x02]\\x00MI)");

  /** The content decides. The suffix makes sure that a damaged array is not read as a table. */
  static FileKind of(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      return FOLDER;
    }
    String suffix = FileNames.suffix(path);
    byte[] start = ByteSource.of(path).start(ForeignFormats.START);
    String text = new String(start, StandardCharsets.ISO_8859_1);
    ForeignFormats.refuse(path, text);
    if (NpyFormat.matches(start)) {
      return NPY;
    } else if (NpzArchive.matches(start)) {
      return NPZ;
    } else if (NiftiHeader.matches(start)) {
      return NIFTI;
    } else if (IdxFormat.matches(start) && !suffix.equals("mat")) {
      return IDX;
    } else if (text.startsWith(HDF5_SIGNATURE)) {
      return HDF5;
    } else if (MAT_HEADER.matcher(text).lookingAt()) {
      return start[124] + start[125] == 1 ? MAT : MAT_HDF5;
    } else if (MatrixMarket.matches(text)) {
      return MATRIX_MARKET;
    } else if (ImageFiles.matches(start) || ImageFiles.hasImageSuffix(path)) {
      return IMAGE;
    }
    return switch (suffix) {
      case "npy" -> NPY;
      case "npz" -> NPZ;
      case "nii", "nii.gz" -> NIFTI;
      case "mtx" -> MATRIX_MARKET;
      case "h5", "hdf5", "nc", "nc4" -> HDF5;
      case "mat" ->
          throw new IOException("it is not a MAT file of version 5 or later; save it with -v7");
      case "xls" -> throw new IOException("its format is not supported; export it as CSV");
      default -> start.length > 1 && start[0] == 0 ? IDX : TABLE;
    };
  }

  /** The file's arrays, if they have names. */
  @Nullable NamedArrays arrays(Path path) throws IOException {
    return switch (this) {
      case NPZ -> new NpzArchive(path);
      case MAT -> new MatArchive(path);
      case HDF5, MAT_HDF5 -> new Hdf5Archive(path, this == MAT_HDF5);
      default -> null;
    };
  }
}
