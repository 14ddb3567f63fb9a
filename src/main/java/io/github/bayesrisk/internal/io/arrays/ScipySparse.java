package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.ejml.data.DMatrixSparseCSC;

/** The archive that {@code scipy.sparse.save_npz} writes. */
final class ScipySparse {
  private final NpzArchive archive;

  ScipySparse(NpzArchive archive) {
    this.archive = archive;
  }

  static boolean matches(List<String> names) {
    return names.containsAll(List.of("format", "shape", "data"));
  }

  DMatrixSparseCSC read() throws IOException {
    double[] shape = numbers("shape");
    if (shape.length != 2) {
      throw new IOException("its sparse array has " + shape.length + " axes, but a matrix has 2");
    }
    var entries = new SparseEntries(shape[0], shape[1]);
    String format = format();
    switch (format) {
      case "csr", "csc" ->
          entries.addCompressed(
              numbers("indptr"), numbers("indices"), numbers("data"), format.equals("csr"));
      case "coo" -> addListed(entries);
      case "dia" -> addDiagonals(entries, shape);
      default ->
          throw new IOException(
              "its sparse format, " + format + ", is not supported; save matrix.tocsr()");
    }
    return entries.toMatrix();
  }

  private void addListed(SparseEntries entries) throws IOException {
    double[] rows = numbers("row");
    double[] columns = numbers("col");
    double[] data = numbers("data");
    if (rows.length != data.length || columns.length != data.length) {
      throw new IOException("it is damaged: its rows, columns and values differ in number");
    }
    for (int i = 0; i < data.length; i++) {
      entries.add(rows[i], columns[i], data[i]);
    }
  }

  /** Each diagonal is stored by column, with places that lie outside the matrix. */
  private void addDiagonals(SparseEntries entries, double[] shape) throws IOException {
    double[] offsets = numbers("offsets");
    Samples diagonals = archive.read("data").unscaled();
    if (!diagonals.shape().isFlat()) {
      throw SparseEntries.complex();
    }
    for (int i = 0; i < offsets.length; i++) {
      double[] diagonal = diagonals.get(i);
      double end = Math.min(diagonal.length, Math.min(shape[1], shape[0] + offsets[i]));
      for (int column = (int) Math.max(0, offsets[i]); column < end; column++) {
        entries.add(column - offsets[i], column, diagonal[column]);
      }
    }
  }

  private double[] numbers(String name) throws IOException {
    return SparseEntries.numbers(archive.read(name));
  }

  /** Three letters, as bytes or in UTF-32. */
  private String format() throws IOException {
    try (var in = new DataInputStream(archive.source("format").open())) {
      NpyFormat.parse(in);
      return new String(in.readNBytes(3 * Integer.BYTES), StandardCharsets.US_ASCII)
          .replace("\0", "");
    }
  }
}
