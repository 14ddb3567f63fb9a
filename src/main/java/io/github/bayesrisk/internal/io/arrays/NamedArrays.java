package io.github.bayesrisk.internal.io.arrays;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.internal.support.Names;
import java.io.IOException;
import java.util.List;
import org.ejml.data.DMatrixSparseCSC;

/** A file of arrays that have names: {@code .npz}, MAT or HDF5. */
public interface NamedArrays {
  List<String> names() throws IOException;

  Samples read(String name) throws IOException;

  /** The sparse matrix of this name. */
  DMatrixSparseCSC readSparse(String name) throws IOException;

  /** The only array. */
  default Samples readOnly() throws IOException {
    return read(onlyName());
  }

  /** The only array, which is a sparse matrix. */
  default DMatrixSparseCSC readOnlySparse() throws IOException {
    return readSparse(onlyName());
  }

  private String onlyName() throws IOException {
    List<String> names = names();
    if (names.size() != 1) {
      throw new IOException(
          names.isEmpty()
              ? "it holds no array of numbers"
              : "it holds several arrays, so name one of " + Names.list(names));
    }
    return names.get(0);
  }

  /** The refusal of a name that is not that of a sparse matrix. */
  default IOException notSparse(String name) throws IOException {
    return names().contains(name)
        ? new IOException("'" + name + "' is not a sparse matrix: use SampleFiles.read")
        : noArrayNamed(name);
  }

  /** The refusal of a name that is missing, or is that of text or some other thing. */
  default IOException noArrayNamed(String name) throws IOException {
    return new IOException(
        "it has no array of numbers named '" + name + "'; its arrays are " + Names.list(names()));
  }
}
