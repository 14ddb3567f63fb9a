package io.github.bayesrisk;

import io.github.bayesrisk.data.Encoding;
import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.linalg.Cholesky;
import io.github.bayesrisk.linalg.Householder;
import io.github.bayesrisk.linalg.Matrices;
import io.github.bayesrisk.linalg.Vectors;
import io.github.bayesrisk.support.Memory;
import io.github.bayesrisk.support.Require;
import java.util.Arrays;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The moments of an input and a target side by side, as a root with no more rows than the input has
 * dimensions. The part of each target that no linear map of the input explains is kept as omitted
 * variance, so a wide target needs no covariance of its own.
 */
final class PairedMoments {
  private static final int BLOCK_VALUES = 1 << 22;

  private final Samples joined;
  private final int inputs;
  private final int size;

  private PairedMoments(Samples joined, int inputs) {
    this.joined = joined;
    this.inputs = inputs;
    size = joined.shape().size();
  }

  static Moments of(Samples inputs, Samples targets) {
    if (inputs.count() != targets.count()) {
      throw Require.invalid(
          "there are %d inputs and %d targets, but they must pair up, one sample to a row",
          inputs.count(), targets.count());
    }
    int width = inputs.shape().size();
    var pairs = new PairedMoments(sideBySide(inputs, targets), width);
    if (inputs.count() <= width + 1) {
      return Moments.of(pairs.joined);
    }
    boolean covarianceIsCheap =
        inputs.count() > pairs.size && pairs.size <= Math.max(256, 4 * width);
    return (covarianceIsCheap ? pairs.byCovariance() : Optional.<Moments>empty())
        .orElseGet(pairs::byReflections);
  }

  /**
   * Empty if squaring would cost digits: the inputs are nearly dependent, or the fit nearly exact.
   */
  private Optional<Moments> byCovariance() {
    Moments moments = Moments.of(joined);
    Spread spread = moments.spread();
    DMatrixRMaj top = Matrices.topView(spread.matrix(true), inputs);
    Cholesky cholesky =
        Cholesky.of(
            Matrices.columns(top, 0, inputs), Arrays.copyOf(spread.matrixScale(true), inputs));
    if (!cholesky.isWellConditioned()) {
      return Optional.empty();
    }
    Spread explained =
        Spread.ofRoot(
            Matrices.stack(cholesky.factor().solve(top), Matrices.rowView(spread.mean())));
    double[] omitted =
        Vectors.of(
            size,
            j -> j < inputs ? 0 : Math.max(0, spread.variances()[j] - explained.variances()[j]));
    return Vectors.sum(omitted)
            < QuickSolution.RESOLUTION
                * Vectors.sum(Arrays.copyOfRange(spread.variances(), inputs, size))
        ? Optional.empty()
        : Optional.of(
            new Moments(
                joined.shape(),
                new Mean(spread.mean(), new double[size], joined.count()),
                explained,
                omitted));
  }

  /** A QR factorisation of the centred samples, updated block by block. */
  private Moments byReflections() {
    int blockRows =
        Math.min(joined.count(), Math.max(2 * inputs, Math.min(4096, BLOCK_VALUES / size)));
    Memory.requireMatrix((long) inputs + blockRows, size, 6, "use fewer inputs");
    Mean mean = Mean.empty(size);
    double[] omitted = new double[size];
    double[] row = new double[size];
    var root = new DMatrixRMaj(0, size);
    try (SampleReader reader = joined.reader()) {
      for (int left = joined.count(); left > 0; left -= blockRows) {
        DMatrixRMaj block = reader.next(Math.min(left, blockRows)).toMatrix();
        for (int at = 0; at < block.getNumElements(); at += size) {
          System.arraycopy(block.data, at, row, 0, size);
          mean.absorb(row);
          System.arraycopy(row, 0, block.data, at, size);
        }
        DMatrixRMaj variables = Matrices.transpose(Matrices.stack(root, block));
        Householder qr = Householder.of(Matrices.topView(variables, inputs));
        DMatrixRMaj rotated = qr.coordinates(Matrices.rows(variables, inputs, size));
        root =
            Matrices.transpose(
                Matrices.stack(qr.factor().toMatrix(), Matrices.columns(rotated, 0, inputs)));
        for (int j = inputs; j < size; j++) {
          int rest = (j - inputs) * rotated.numCols + inputs;
          omitted[j] +=
              Vectors.dot(rotated.data, rest, rotated.data, rest, rotated.numCols - inputs)
                  / joined.count();
        }
      }
    }
    CommonOps_DDRM.scale(1 / Math.sqrt(joined.count()), root);
    return new Moments(
        joined.shape(),
        mean,
        Spread.ofRoot(Matrices.stack(root, Matrices.rowView(mean.value()))),
        omitted);
  }

  private static Samples sideBySide(Samples left, Samples right) {
    int width = left.shape().size();
    Shape shape = Shape.of(width + right.shape().size());
    return Samples.streamed(
        left.count(),
        shape,
        Encoding.DOUBLES,
        first ->
            new SampleReader() {
              private final SampleReader lefts = left.slice(first, left.count()).reader();
              private final SampleReader rights = right.slice(first, right.count()).reader();

              @Override
              public Samples next(int count) {
                Samples targets = rights.next(count);
                return lefts
                    .next(count)
                    .map(
                        shape,
                        () ->
                            (index, input, output) -> {
                              System.arraycopy(input, 0, output, 0, width);
                              targets.copyTo(index, index + 1, output, width);
                            });
              }

              @Override
              public void close() {
                try (lefts) {
                  rights.close();
                }
              }
            });
  }
}
