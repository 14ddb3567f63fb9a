package io.github.bayesrisk.internal.covariance;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Seeds;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;

/**
 * How an estimator's errors are correlated between neighbours and channels, once each is divided by
 * its error bar. It is stationary, so it carries to any size and holds nothing of any one sample.
 *
 * @param spectrum that of the divided errors, up to a factor
 */
public record ErrorTexture(Spectrum spectrum) {
  /** With this many draws, the error bar of a quantity is right to about 6%. */
  private static final int QUANTITY_DRAWS = 128;

  /** From rows of errors over their bars, which it overwrites. */
  public static ErrorTexture of(DMatrixRMaj divided, Shape shape) {
    return new ErrorTexture(
        new Periodogram(FrequencyBins.smooth(shape))
            .add(divided)
            .smoothed(shape, Periodogram.ROUGH));
  }

  /** What overwrites white rows of this shape with rows of variance 1 that have this texture. */
  public UnaryOperator<DMatrixRMaj> root(Shape shape) {
    Spectrum own =
        shape.equals(spectrum.shape()) ? spectrum : Periodogram.smoothed(spectrum, shape, 1);
    if (own.trace() == 0) {
      return UnaryOperator.identity();
    }
    Spectrum root = own.root();
    CosineTransform basis = Spectrum.basis(shape);
    double[] gains =
        Vectors.reciprocals(
            Arrays.stream(own.variances())
                .map(variance -> Math.sqrt(Math.max(0, variance)))
                .toArray());
    return rows -> Matrices.scaleColumns(root.multiply(rows, basis), gains);
  }

  /** One draw of the errors that have these bars, for the sample of this number. */
  public double[] draw(double[] bars, Shape shape, long seed, int index) {
    return Matrices.scaleColumns(
            root(shape).apply(new Draws(Seeds.POSTERIOR, seed, index, 1).white(bars.length)), bars)
        .data;
  }

  /** The error bars of linear quantities of one sample, from those of its values. */
  public double[] barsOf(UnaryOperator<Samples> quantities, double[] bars, Shape shape) {
    UnaryOperator<DMatrixRMaj> root = root(shape);
    int step = Memory.rowsPerBatch(bars.length);
    double[] sums = new double[0];
    for (int first = 0; first < QUANTITY_DRAWS; first += step) {
      DMatrixRMaj white =
          new Draws(Seeds.PROBES, 0, first, Math.min(step, QUANTITY_DRAWS - first))
              .white(bars.length);
      double[] squares =
          Matrices.columnSquaredNorms(
              quantities
                  .apply(Samples.wrap(Matrices.scaleColumns(root.apply(white), bars), shape))
                  .toMatrix());
      Vectors.addScaled(squares, 1, Arrays.copyOf(sums, squares.length));
      sums = squares;
    }
    return Arrays.stream(sums).map(sum -> Math.sqrt(sum / QUANTITY_DRAWS)).toArray();
  }
}
