package io.github.bayesrisk.io;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.MatrixOperator;
import io.github.bayesrisk.forward.SeparableOperator;
import io.github.bayesrisk.forward.SparseOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.data.DMatrixSparseTriplet;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;
import org.ejml.ops.DConvertMatrixStruct;
import org.jspecify.annotations.Nullable;

/**
 * The F of a saved network: by axes if it is separable, or else as a matrix. One that is too large
 * for either leaves only a fingerprint, by which it is recognised when the reader supplies it.
 */
final class OperatorFormat {
  private static final int MAX_ENTRIES = 1 << 24;
  private static final double SPARSE_SHARE = 0.1;
  private static final double TOLERANCE = 1e-9;

  private OperatorFormat() {}

  static ModelArchive.Builder add(ModelArchive.Builder archive, ForwardOperator operator) {
    archive
        .shape("input_shape", operator.outputShape())
        .shape("output_shape", operator.inputShape())
        .text("operator", operator.toString())
        .vector("operator_fingerprint", fingerprint(operator).data);
    Optional<ForwardOperator.Axes> axes = operator.axes();
    if (axes.isPresent()) {
      return archive
          .matrix("operator_down", axes.get().down())
          .matrix("operator_across", axes.get().across());
    } else if (!(operator instanceof MatrixOperator)
        && (long) operator.inputShape().size() * operator.outputShape().size() > MAX_ENTRIES) {
      return archive;
    }
    DMatrixRMaj matrix = operator.toMatrix();
    int[] filled =
        IntStream.range(0, matrix.getNumElements()).filter(at -> matrix.data[at] != 0).toArray();
    if (filled.length > SPARSE_SHARE * matrix.getNumElements()) {
      return archive.matrix("operator_matrix", matrix);
    }
    double[] entries =
        Arrays.stream(filled)
            .boxed()
            .flatMapToDouble(
                at ->
                    DoubleStream.of(
                        Math.floorDiv(at, matrix.numCols), at % matrix.numCols, matrix.data[at]))
            .toArray();
    return archive.matrix("operator_entries", DMatrixRMaj.wrap(filled.length, 3, entries));
  }

  static ForwardOperator read(ModelArchive archive, @Nullable ForwardOperator given)
      throws IOException {
    Shape signal = archive.shape("output_shape");
    Shape observation = archive.shape("input_shape");
    ForwardOperator operator = given != null ? given : stored(archive, signal, observation);
    DMatrixRMaj expected = archive.matrix("operator_fingerprint");
    if (!operator.inputShape().equals(signal)
        || !MatrixFeatures_DDRM.isIdentical(
            fingerprint(operator), expected, TOLERANCE * CommonOps_DDRM.elementMaxAbs(expected))) {
      throw new IOException(
          "its network was trained for "
              + archive.text("operator")
              + ", which acts differently from this "
              + operator);
    }
    return operator;
  }

  private static ForwardOperator stored(ModelArchive archive, Shape signal, Shape observation)
      throws IOException {
    if (archive.has("operator_down")) {
      return SeparableOperator.of(
          signal, archive.matrix("operator_down"), archive.matrix("operator_across"));
    } else if (archive.has("operator_matrix")) {
      return MatrixOperator.of(archive.matrix("operator_matrix")).withShapes(signal, observation);
    } else if (!archive.has("operator_entries")) {
      throw new IOException(
          "its network's operator was too large to store: use ModelFiles.read(path, operator) with"
              + " the "
              + archive.text("operator"));
    }
    DMatrixRMaj entries = archive.matrix("operator_entries");
    var triplets = new DMatrixSparseTriplet(observation.size(), signal.size(), entries.numRows);
    for (int i = 0; i < entries.numRows; i++) {
      triplets.addItemCheck((int) entries.get(i, 0), (int) entries.get(i, 1), entries.get(i, 2));
    }
    return SparseOperator.of(DConvertMatrixStruct.convert(triplets, (DMatrixSparseCSC) null))
        .withShapes(signal, observation);
  }

  /** F applied to sin(i² + 1), a signal with no pattern that is the same in every release. */
  private static DMatrixRMaj fingerprint(ForwardOperator operator) {
    Shape shape = operator.inputShape();
    double[] probe = Vectors.of(shape.size(), i -> StrictMath.sin((double) i * i + 1));
    return operator.apply(Samples.wrap(Matrices.rowView(probe), shape)).toMatrix();
  }
}
