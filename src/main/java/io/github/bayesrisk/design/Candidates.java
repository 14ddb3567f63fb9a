package io.github.bayesrisk.design;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Noise;
import io.github.bayesrisk.forward.NoiseCovariance;
import io.github.bayesrisk.forward.SparseOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.solve.OperatorRows;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.data.DMatrixSparseTriplet;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.ops.DConvertMatrixStruct;

/** What can be measured: the outputs of an operator, their noise, and the groups they come in. */
final class Candidates {
  private final ForwardOperator operator;
  private final Noise noise;
  private final int[] labels;
  private final int[][] members;

  /** Takes a label for each output. They are in the order of the groups, and may skip numbers. */
  Candidates(ForwardOperator operator, Noise noise, int[] outputLabels) {
    this.operator = operator;
    this.noise = noise;
    labels = Arrays.stream(outputLabels).distinct().sorted().toArray();
    int[] groups =
        Arrays.stream(outputLabels).map(label -> Arrays.binarySearch(labels, label)).toArray();
    int[] sizes = new int[labels.length];
    Arrays.stream(groups).forEach(group -> sizes[group]++);
    members = Arrays.stream(sizes).mapToObj(int[]::new).toArray(int[][]::new);
    for (int j = groups.length - 1; j >= 0; j--) {
      members[groups[j]][--sizes[groups[j]]] = j;
    }
  }

  ForwardOperator operator() {
    return operator;
  }

  Noise noise() {
    return noise;
  }

  int count() {
    return labels.length;
  }

  int label(int group) {
    return labels[group];
  }

  int groupOf(int label) {
    int group = Arrays.binarySearch(labels, label);
    if (group < 0) {
      throw Require.invalid(
          "there is no candidate %d among the %d from %d to %d",
          label, count(), labels[0], labels[count() - 1]);
    }
    return group;
  }

  int[] members(int group) {
    return members[group];
  }

  int largestGroup() {
    return Arrays.stream(members).mapToInt(each -> each.length).max().orElseThrow();
  }

  int[] outputsOf(int[] groups) {
    return Arrays.stream(groups).flatMap(group -> Arrays.stream(members[group])).toArray();
  }

  /** Measures only these outputs, in this order. */
  ForwardOperator operatorFor(int[] outputs) {
    var pick =
        new DMatrixSparseTriplet(outputs.length, operator.outputShape().size(), outputs.length);
    for (int i = 0; i < outputs.length; i++) {
      pick.addItem(i, outputs[i], 1);
    }
    return operator.then(
        SparseOperator.of(DConvertMatrixStruct.convert(pick, (DMatrixSparseCSC) null))
            .withShapes(operator.outputShape(), Shape.of(outputs.length)));
  }

  /** The noise on these outputs. Takes the mean signal, on which photon noise depends. */
  Noise noiseFor(int[] outputs, Supplier<double[]> mean) {
    if (noise.isWhite() || (noise.followsSignal() && operator.outputShape().channels() == 1)) {
      return noise;
    }
    Noise fixed =
        noise.followsSignal()
            ? noise.atMean(OperatorRows.apply(operator, Matrices.rowView(mean.get())).data)
            : noise;
    NoiseCovariance covariance = fixed.covarianceOn(operator.outputShape());
    if (covariance.isDiagonal()) {
      double[] variances = covariance.variances();
      return Noise.perCoordinate(Vectors.of(outputs.length, i -> Math.sqrt(variances[outputs[i]])));
    }
    return Noise.correlated(among(outputs, covariance::multiply));
  }

  /** The rows and columns at these outputs, of the symmetric matrix that multiplies rows so. */
  DMatrixRMaj among(int[] outputs, UnaryOperator<DMatrixRMaj> matrix) {
    DMatrixRMaj result = Matrices.allocate(outputs.length, outputs.length);
    forEachBatch(
        outputs,
        (units, first) ->
            CommonOps_DDRM.insert(at(matrix.apply(units), outputs), result, first, 0));
    Matrices.mirrorLower(result);
    return result;
  }

  /** Hands over the unit vectors of these outputs as rows, with the position of the first. */
  void forEachBatch(int[] outputs, ObjIntConsumer<DMatrixRMaj> action) {
    int size = operator.outputShape().size();
    int batch = Memory.rowsPerBatch(Math.max(size, operator.inputShape().size()));
    for (int first = 0; first < outputs.length; first += batch) {
      Parallel.stopIfInterrupted();
      DMatrixRMaj units = Matrices.allocate(Math.min(batch, outputs.length - first), size);
      for (int i = 0; i < units.numRows; i++) {
        units.set(i, outputs[first + i], 1);
      }
      action.accept(units, first);
    }
  }

  /** These columns of a matrix. */
  static DMatrixRMaj at(DMatrixRMaj rows, int[] outputs) {
    return CommonOps_DDRM.extract(
        rows, Vectors.naturalOrder(rows.numRows), rows.numRows, outputs, outputs.length, null);
  }
}
