package io.github.bayesrisk.internal.io.models;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.SeparableOperator;
import io.github.bayesrisk.forward.SparseOperator;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.data.DMatrixSparseTriplet;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;
import org.ejml.ops.DConvertMatrixStruct;
import org.jspecify.annotations.Nullable;

/**
 * The F of a saved model. A built-in one is stored as its {@link OperatorRecipes recipe}, a
 * composition as its two parts, and any other by axes or as a matrix. One of the user's own that is
 * too large for that leaves only a fingerprint, by which it is recognised when the reader supplies
 * it.
 */
final class OperatorFormat {
  private static final String KEY = "operator";

  /** A matrix of this many entries adds 134 MB to the file. */
  private static final int MAX_ENTRIES = 1 << 24;

  /** With fewer entries than this, a list of them is under a third of the matrix. */
  private static final double SPARSE_SHARE = 0.1;

  /** Allows for another order of summation, as on another back end. */
  private static final double TOLERANCE = 1e-9;

  /** Primes, so that they share no factor with an image's sides. */
  private static final int FINGERPRINT_LENGTH = 4093;

  private static final int PROBE_PERIOD = 65_521;

  private OperatorFormat() {}

  static ModelArchive.Builder add(ModelArchive.Builder archive, ForwardOperator operator) {
    archive
        .shape("input_shape", operator.outputShape())
        .shape("output_shape", operator.inputShape())
        .text(KEY, operator.toString())
        .vector(KEY + "_fingerprint", fingerprint(operator, PROBE_PERIOD, FINGERPRINT_LENGTH).data);
    addPart(archive, KEY, operator);
    return archive;
  }

  private static void addPart(ModelArchive.Builder archive, String key, ForwardOperator operator) {
    List<ForwardOperator> parts = operator.parts();
    if (parts.size() > 1) {
      ForwardOperator first = parts.get(0);
      ForwardOperator rest = parts.stream().skip(1).reduce(ForwardOperator::then).orElseThrow();
      archive
          .shape(key + "_first_output", first.outputShape())
          .shape(key + "_second_input", rest.inputShape());
      addPart(archive, key + "_first", first);
      addPart(archive, key + "_second", rest);
    } else if (operator instanceof SparseOperator sparse) {
      addEntries(archive, key, sparse.toSparseMatrix());
    } else if (!OperatorRecipes.add(archive, key, operator)) {
      addMatrices(archive, key, operator);
    }
  }

  private static void addMatrices(
      ModelArchive.Builder archive, String key, ForwardOperator operator) {
    Optional<ForwardOperator.Axes> axes =
        operator.inputShape().isVolume() ? Optional.empty() : operator.axes();
    if (axes.isPresent()) {
      List<DMatrixRMaj> sides = axes.get().matrices();
      archive.matrix(key + "_down", sides.get(0)).matrix(key + "_across", sides.get(1));
    } else if (operator.isDense()) {
      archive.matrix(key + "_matrix", operator.toMatrix());
    } else if ((long) operator.inputShape().size() * operator.outputShape().size() <= MAX_ENTRIES) {
      DMatrixRMaj matrix = operator.toMatrix();
      long filled = Arrays.stream(matrix.data).filter(entry -> entry != 0).count();
      if (filled > SPARSE_SHARE * matrix.getNumElements()) {
        archive.matrix(key + "_matrix", matrix);
      } else {
        addEntries(archive, key, DConvertMatrixStruct.convert(matrix, (DMatrixSparseCSC) null, 0));
      }
    }
  }

  private static void addEntries(
      ModelArchive.Builder archive, String key, DMatrixSparseCSC matrix) {
    var entries = new DMatrixRMaj(matrix.nz_length, 3);
    for (int column = 0; column < matrix.numCols; column++) {
      for (int at = matrix.col_idx[column]; at < matrix.col_idx[column + 1]; at++) {
        entries.set(at, 0, matrix.nz_rows[at]);
        entries.set(at, 1, column);
        entries.set(at, 2, matrix.nz_values[at]);
      }
    }
    archive.matrix(key + "_entries", entries);
  }

  static ForwardOperator read(ModelArchive archive, @Nullable ForwardOperator given)
      throws IOException {
    // Version 1 took every third axis for channels.
    Shape signal = withBandsIfVersion1(archive, "output_shape");
    Shape observation = withBandsIfVersion1(archive, "input_shape");
    ForwardOperator operator = given != null ? given : part(archive, KEY, signal, observation);
    DMatrixRMaj expected = archive.matrix(KEY + "_fingerprint");
    // Its fingerprint was all of F times the probe.
    int period = archive.version() == 1 ? signal.size() : PROBE_PERIOD;
    int length = archive.version() == 1 ? observation.size() : FINGERPRINT_LENGTH;
    if (!Arrays.equals(operator.inputShape().dimensions(), signal.dimensions())
        || operator.outputShape().size() != observation.size()
        || !MatrixFeatures_DDRM.isIdentical(
            fingerprint(operator, period, length),
            expected,
            TOLERANCE * CommonOps_DDRM.elementMaxAbs(expected))) {
      throw new IOException(
          "its model was trained for "
              + archive.text(KEY)
              + ", which acts differently from this "
              + operator);
    }
    return operator;
  }

  private static Shape withBandsIfVersion1(ModelArchive archive, String name) throws IOException {
    Shape shape = archive.shape(name);
    return archive.version() == 1 && shape.dimensions().length == 3
        ? shape.withLayout(Shape.Layout.BANDS)
        : shape;
  }

  private static ForwardOperator part(
      ModelArchive archive, String key, Shape signal, Shape observation) throws IOException {
    if (archive.has(key + "_kind")) {
      return OperatorRecipes.read(archive, key, signal, observation);
    } else if (archive.has(key + "_first_output")) {
      return part(archive, key + "_first", signal, archive.shape(key + "_first_output"))
          .then(part(archive, key + "_second", archive.shape(key + "_second_input"), observation));
    } else if (archive.has(key + "_down")) {
      return SeparableOperator.of(
          signal, archive.matrix(key + "_down"), archive.matrix(key + "_across"));
    } else if (archive.has(key + "_matrix")) {
      return MatrixOperator.of(archive.matrix(key + "_matrix")).withShapes(signal, observation);
    } else if (!archive.has(key + "_entries")) {
      throw new IOException(
          "its model's operator was too large to store: use ModelFiles.read(path, operator) with"
              + " the "
              + archive.text(KEY));
    }
    DMatrixRMaj entries = archive.matrix(key + "_entries");
    var triplets = new DMatrixSparseTriplet(observation.size(), signal.size(), entries.numRows);
    for (int i = 0; i < entries.numRows; i++) {
      triplets.addItemCheck((int) entries.get(i, 0), (int) entries.get(i, 1), entries.get(i, 2));
    }
    return SparseOperator.of(DConvertMatrixStruct.convert(triplets, (DMatrixSparseCSC) null))
        .withShapes(signal, observation);
  }

  /**
   * F applied to sin(i² + 1), a signal with no pattern that is the same in every release. The
   * signal repeats with a period, and the result is added up around a length.
   */
  private static DMatrixRMaj fingerprint(ForwardOperator operator, int period, int length) {
    int size = operator.inputShape().size();
    double[] once = Vectors.of(Math.min(size, period), i -> StrictMath.sin((double) i * i + 1));
    double[] image = new double[operator.outputShape().size()];
    operator.newWorker().apply(Vectors.of(size, i -> once[i % period]), image);
    var sums = new DMatrixRMaj(1, Math.min(length, image.length));
    for (int i = 0; i < image.length; i++) {
      sums.data[i % length] += image[i];
    }
    return sums;
  }
}
