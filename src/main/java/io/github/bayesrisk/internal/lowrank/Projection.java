package io.github.bayesrisk.internal.lowrank;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Identity;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.moments.ExplicitMoments;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;

/** One side of a problem: what a linear map makes of the signal, before any noise. */
public final class Projection {
  private static final int PROBES = 8;
  private static final int VALUES_PER_SLICE = 1 << 22;

  private final ExplicitMoments signal;
  private final Shape shape;
  private final @Nullable UnaryOperator<DMatrixRMaj> map;
  private final Lazy<DMatrixRMaj> root;

  private Projection(
      ExplicitMoments signal, Shape shape, @Nullable UnaryOperator<DMatrixRMaj> map) {
    this.signal = signal;
    this.shape = shape;
    this.map = map;
    root = new Lazy<>(() -> apply(signal.root(false)));
  }

  /** The signal itself. */
  public static Projection whole(ExplicitMoments signal, Shape shape) {
    return new Projection(signal, shape, null);
  }

  /** The values of the signal from position {@code from} on. */
  public static Projection part(ExplicitMoments signal, int from, Shape shape) {
    return new Projection(signal, shape, rows -> Matrices.columns(rows, from, from + shape.size()));
  }

  /**
   * F·x. The operator is applied to rows, so its structure is used and its matrix is never formed.
   */
  public static Projection through(ExplicitMoments signal, ForwardOperator operator) {
    Shape shape = operator.outputShape();
    return operator instanceof Identity
        ? whole(signal, shape)
        : new Projection(
            signal,
            shape,
            rows -> {
              var result = new DMatrixRMaj(rows.numRows, shape.size());
              Samples all = Samples.wrap(rows, operator.inputShape());
              int step = Math.max(1, VALUES_PER_SLICE / Math.max(rows.numCols, shape.size()));
              for (int from = 0; from < rows.numRows; from += step) {
                Samples slice = all.slice(from, Math.min(rows.numRows, from + step));
                Samples image = operator.apply(slice);
                shape.requireFits("the operator's result", image.shape());
                image.copyTo(0, slice.count(), result.data, from * shape.size());
              }
              return result;
            });
  }

  public Shape shape() {
    return shape;
  }

  public int size() {
    return shape.size();
  }

  public boolean isWhole() {
    return map == null;
  }

  /** The map applied to each row; the result may be the argument. */
  public DMatrixRMaj apply(DMatrixRMaj rows) {
    return map == null ? rows : map.apply(rows);
  }

  public double[] mean() {
    return apply(Matrices.rowView(signal.mean())).data;
  }

  /**
   * Shared. Row k of every view of a signal goes with the same hidden variable of unit variance.
   */
  public DMatrixRMaj root(boolean centred) {
    return ExplicitMoments.view(root.get(), centred);
  }

  /**
   * The size that each value would have if nothing cancelled in the map. Its actual size will not
   * do: a value that the map cancels to rounding error would pass for a small but informative one.
   */
  public double[] scale(double[] signalScale) {
    if (map == null) {
      return signalScale;
    }
    double[] energies =
        Matrices.columnSquaredNorms(
            apply(
                Matrices.scaleColumns(
                    Seeds.PROBES.gaussian(PROBES, signalScale.length, 0), signalScale)));
    return Vectors.of(energies.length, j -> Math.sqrt(energies[j] / PROBES));
  }
}
