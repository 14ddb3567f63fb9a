package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.NamedColumns;
import io.github.bayesrisk.internal.moments.SignalMoments;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.solve.OperatorRows;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/**
 * One side of a problem: what a linear map makes of the signal, before any noise. It is the signal
 * itself, a run of its values, or its image under an operator.
 *
 * @param names one for each value, or none
 * @param firstValue where the run starts, or −1 if this is no run
 * @param gains what standardises each value of a run, or none. The solvers see values times these,
 *     and the user sees them without
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Projection(
    Shape shape,
    Scale.Unit unit,
    List<String> names,
    @Nullable ForwardOperator operator,
    int firstValue,
    double[] gains) {
  /** Enough random signals to find a value's typical size to within a factor of two. */
  private static final int PROBES = 8;

  /** The signal itself, in this shape. */
  public static Projection whole(Shape shape, SignalMoments signal) {
    return new Projection(shape, signal.unit(), signal.names(), null, -1, new double[0]);
  }

  /** The values of the signal from position {@code from} on. */
  public static Projection part(int from, Shape shape, Scale.Unit unit, List<String> names) {
    return new Projection(shape, unit, names, null, from, new double[0]);
  }

  /** F·x. The operator is applied to rows, so its matrix is never formed. */
  public static Projection through(ForwardOperator operator, SignalMoments signal) {
    return operator.isIdentity()
        ? whole(operator.outputShape(), signal)
        : new Projection(
            operator.outputShape(), signal.unit(), List.of(), operator, -1, new double[0]);
  }

  /** A run with each value divided by its standard deviation or, if it is constant, by its size. */
  Projection standardised(SignalMoments signal) {
    double[] variances = signal.variances();
    double[] mean = signal.mean().value();
    double[] sizes =
        Vectors.of(
            size(),
            j ->
                variances[firstValue + j] > 0
                    ? Math.sqrt(variances[firstValue + j])
                    : Math.abs(mean[firstValue + j]));
    return new Projection(
        shape,
        unit,
        names,
        operator,
        firstValue,
        Vectors.of(size(), j -> sizes[j] > 0 ? 1 / sizes[j] : 1));
  }

  /** Takes rows from the user's units to the solvers', in place, and returns them. */
  public DMatrixRMaj standardise(DMatrixRMaj rows) {
    return gains.length == 0 ? rows : Matrices.scaleColumns(rows, gains);
  }

  /** Undoes {@link #standardise}. */
  public DMatrixRMaj restore(DMatrixRMaj rows) {
    return gains.length == 0 ? rows : Matrices.scaleColumns(rows, Vectors.reciprocals(gains));
  }

  /** The user's samples of this side, with their columns in its order. It refuses another shape. */
  public Samples align(String name, Samples samples) {
    Samples aligned = NamedColumns.align(samples, names);
    Expect.shape(shape, name, aligned);
    return aligned;
  }

  /** Gives results of this side their unit and their names. */
  public Samples label(Samples results) {
    return results.withUnit(unit).withColumnNames(names);
  }

  /** The number of values. */
  public int size() {
    return shape.size();
  }

  /** Whether this is a run of the signal's values. */
  public boolean isPart() {
    return firstValue >= 0;
  }

  /** Whether this is the signal itself. */
  public boolean isWhole() {
    return operator == null && !isPart();
  }

  /** The map applied to each row; the result may be the argument. */
  public DMatrixRMaj apply(DMatrixRMaj rows) {
    if (operator == null) {
      return isPart() ? standardise(Matrices.columns(rows, firstValue, firstValue + size())) : rows;
    }
    return OperatorRows.apply(operator, rows);
  }

  /** The transpose of {@link #apply}, for a projection that is no run. */
  public DMatrixRMaj adjoint(DMatrixRMaj rows) {
    return operator == null ? rows : OperatorRows.adjoint(operator, rows);
  }

  /**
   * The size that each value would have if nothing cancelled in the map. Its actual size will not
   * do: a value that the map cancels to rounding error would pass for a small but informative one.
   */
  double[] scale(double[] signalScale) {
    if (isWhole()) {
      return signalScale;
    }
    DMatrixRMaj probes = Seeds.PROBES.gaussian(PROBES, signalScale.length, 0);
    double[] squares =
        Matrices.columnSquaredNorms(apply(Matrices.scaleColumns(probes, signalScale)));
    return Vectors.of(squares.length, j -> Math.sqrt(squares[j] / PROBES));
  }
}
