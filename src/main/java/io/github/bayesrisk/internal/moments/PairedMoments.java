package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Partitions;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import io.github.bayesrisk.internal.samples.ConstantColumns;
import io.github.bayesrisk.internal.samples.Expect;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The moments of an input and a target side by side, as a root with no more rows than the input has
 * dimensions. The part of each target that no linear map of the input explains is kept as omitted
 * variance, so a wide target needs no covariance of its own.
 */
// The compiler takes any package named "internal" for the JDK's, and guards its lambdas.
@SuppressWarnings("serial")
public final class PairedMoments {

  /** A residual variance that is at least this share of the whole keeps about nine digits. */
  private static final double RESOLUTION = 1e-7;

  /** A covariance of a higher order would take over 500 MB, where the root needs far less. */
  private static final int LARGEST_COVARIANCE = 8192;

  private final Samples joined;
  private final int inputs;
  private final int size;

  private PairedMoments(Samples joined, int inputs) {
    this.joined = joined;
    this.inputs = inputs;
    size = joined.shape().size();
  }

  public static SignalMoments of(Samples inputs, Samples targets) {
    Expect.paired(inputs, "inputs", targets, "targets");
    // Inputs and targets may be on different scales, and their projections keep track of that.
    Samples joined =
        ConstantColumns.levelled(inputs)
            .withUnit(Scale.Unit.NUMBERS)
            .beside(ConstantColumns.levelled(targets).withUnit(Scale.Unit.NUMBERS));
    SignalMoments moments = of(joined, inputs.shape().size());
    // The root has lost how the targets' errors go together, so some pairs are kept to show that.
    return moments.sampling().examples() != null || targets.shape().size() == 1
        ? moments
        : moments.withSampling(new Sampling(1, joined.count(), Examples.some(joined)));
  }

  public static SignalMoments of(Partitions pairs, int width) {
    return pairs.reduce(
        batches -> {
          var blocks =
              new Rebatched(batches, size -> Math.max(4 * width, Memory.rowsPerBatch(size)));
          SignalMoments total = of(blocks.next(), width).withoutExamples();
          while (blocks.hasNext()) {
            total = merge(total, of(blocks.next(), width).withoutExamples(), width);
          }
          return total;
        },
        (first, second) -> merge(first, second, width));
  }

  /**
   * Roots are stacked and factored again, because adding covariances would cost half the digits.
   */
  private static SignalMoments merge(SignalMoments first, SignalMoments second, int width) {
    SignalMoments both = MixedMoments.mergeRoots(first, second);
    ExplicitMoments explicit = both.explicit();
    if (explicit.rankBound(true) <= width) {
      return both;
    }
    double[] omitted = Arrays.copyOf(both.omitted(), explicit.size());
    DMatrixRMaj root = compress(explicit.root(true), width, omitted, 1);
    return withRoot(both.mean(), root, omitted, both.sampling());
  }

  private static SignalMoments of(Samples joined, int width) {
    var pairs = new PairedMoments(joined, width);
    if (width < 1 || width >= pairs.size) {
      throw Require.invalid(
          "an input has %d values, but must have from 1 to %d, as a pair has %d",
          width, pairs.size - 1, pairs.size);
    }
    if (joined.count() <= width + 1) {
      return SampleMoments.of(joined, (done) -> {});
    }
    // A product runs several times as fast as a QR factorisation, so it can afford the targets'
    // square.
    boolean covarianceIsCheap =
        pairs.size <= Math.max(256, 12L * width) && pairs.size <= LARGEST_COVARIANCE;
    return (covarianceIsCheap ? pairs.byCovariance() : Optional.<SignalMoments>empty())
        .orElseGet(pairs::byReflections);
  }

  /**
   * Empty if squaring would cost digits: the inputs are nearly dependent, or the fit nearly exact.
   */
  private Optional<SignalMoments> byCovariance() {
    SignalMoments moments = SampleMoments.of(joined, (done) -> {});
    ExplicitMoments explicit = moments.explicit();
    DMatrixRMaj top = Matrices.topView(explicit.matrix(true), inputs);
    Cholesky cholesky =
        Cholesky.of(
            Matrices.columns(top, 0, inputs), Arrays.copyOf(explicit.matrixScale(true), inputs));
    if (!cholesky.isWellConditioned()) {
      return Optional.empty();
    }
    DMatrixRMaj root = cholesky.factor().solve(top);
    double[] explained = Matrices.columnSquaredNorms(root);
    double[] omitted =
        Vectors.of(size, j -> j < inputs ? 0 : Math.max(0, explicit.variances()[j] - explained[j]));
    return Vectors.sum(omitted)
            < RESOLUTION * Vectors.sum(Arrays.copyOfRange(explicit.variances(), inputs, size))
        ? Optional.empty()
        : Optional.of(
            withRoot(moments.mean(), root, omitted, moments.sampling().diluted(1, 1, true, null)));
  }

  /** A QR factorisation of the centred samples, updated block by block. */
  private SignalMoments byReflections() {
    int blockRows =
        Math.min(joined.count(), Math.max(2 * inputs, Math.min(4096, Memory.rowsPerBatch(size))));

    Mean mean = Mean.empty(size);
    double[] omitted = new double[size];
    double[] row = new double[size];
    var root = new DMatrixRMaj(0, size);
    joined.forEachBatch(
        blockRows,
        (first, batch) -> {
          DMatrixRMaj block = batch.toMatrix();
          for (int at = 0; at < block.getNumElements(); at += size) {
            System.arraycopy(block.data, at, row, 0, size);
            mean.absorb(row);
            System.arraycopy(row, 0, block.data, at, size);
          }
          root.setTo(compress(Matrices.stack(root, block), inputs, omitted, 1.0 / joined.count()));
        });
    CommonOps_DDRM.scale(1 / Math.sqrt(joined.count()), root);
    return withRoot(mean, root, omitted, Sampling.of(joined));
  }

  private static SignalMoments withRoot(
      Mean mean, DMatrixRMaj root, double[] omitted, Sampling sampling) {
    ExplicitMoments explicit =
        ExplicitMoments.ofRoot(Matrices.stack(root, Matrices.rowView(mean.value())));
    return SignalMoments.of(Shape.of(root.numCols), Scale.Unit.NUMBERS, mean, explicit, sampling)
        .withOmitted(omitted);
  }

  /**
   * Rotates the rows until only the first few hold the inputs. The rest, weighted, join {@code
   * omitted}.
   */
  private static DMatrixRMaj compress(
      DMatrixRMaj rows, int inputs, double[] omitted, double weight) {
    DMatrixRMaj variables = Matrices.transpose(rows);
    Householder qr = Householder.of(Matrices.topView(variables, inputs));
    DMatrixRMaj rotated = qr.coordinates(Matrices.rows(variables, inputs, rows.numCols));
    for (int j = inputs; j < rows.numCols; j++) {
      int rest = (j - inputs) * rotated.numCols + inputs;
      omitted[j] +=
          weight * Vectors.dot(rotated.data, rest, rotated.data, rest, rotated.numCols - inputs);
    }
    return Matrices.transpose(
        Matrices.stack(qr.factor().toMatrix(), Matrices.columns(rotated, 0, inputs)));
  }
}
