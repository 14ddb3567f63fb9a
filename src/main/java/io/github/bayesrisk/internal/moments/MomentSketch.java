package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Partitions;
import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Scale;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.covariance.StructuredCovariance;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.dense.Cholesky;
import io.github.bayesrisk.internal.linalg.dense.Dense;
import io.github.bayesrisk.internal.linalg.dense.Householder;
import io.github.bayesrisk.internal.linalg.dense.SymmetricEigen;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import io.github.bayesrisk.internal.support.Seeds;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Σ ≈ (QΣ)ᵀ·(QΣQᵀ)†·(QΣ), for orthonormal rows Q that subspace iteration turns toward Σ's leading
 * ones.
 */
// The compiler takes any package named "internal" for the JDK's, and guards its lambdas.
@SuppressWarnings("serial")
public final class MomentSketch {
  /** Rows are taken in blocks of this many values, 134 MB, which bounds the memory. */
  private static final int BLOCK_VALUES = 1 << 24;

  private static final int MAX_BLOCK_ROWS = 2048;

  /** A sketch that omits less than this share of the variance has caught all of it. */
  private static final double ROUNDING = 1e-10;

  /**
   * Any other omits at least this share of each variance, so that without noise no value is taken
   * to follow exactly from the rest.
   */
  private static final double LEAST_OMITTED = 1e-8;

  /** Each round leaves about rank / size of what the one before it left. */
  private static final int DEFLATIONS = 6;

  /** What the first pass finds: the mean, and each value's sum of squares about it. */
  private static final class Marginals implements Serializable {
    private static final long serialVersionUID = 1;

    private final Shape shape;
    private final Scale.Unit unit;
    private final List<String> names;
    private final double[] scatter;
    private Mean mean;

    Marginals(Iterator<Samples> batches) {
      Samples first = batches.next();
      shape = first.shape();
      unit = first.unit();
      names = first.columnNames();
      scatter = new double[shape.size()];
      mean = Mean.empty(shape.size());
      absorb(first);
      batches.forEachRemaining(this::absorb);
    }

    private void absorb(Samples batch) {
      double[] row = new double[scatter.length];
      for (int i = 0; i < batch.count(); i++) {
        batch.copyTo(i, i + 1, row, 0);
        mean.absorb(row);
        for (int j = 0; j < row.length; j++) {
          scatter[j] += row[j] * row[j];
        }
      }
    }

    Marginals merge(Marginals other) {
      double[] gap = mean.gapTo(other.mean);
      double weight =
          (double) mean.count() * other.mean.count() / (mean.count() + other.mean.count());
      Arrays.setAll(scatter, j -> scatter[j] + other.scatter[j] + weight * gap[j] * gap[j]);
      mean = mean.merge(other.mean);
      return this;
    }
  }

  private MomentSketch() {}

  public static SignalMoments of(
      Samples samples, int rank, int passes, long seed, LongConsumer progress) {
    requireRoom(rank, samples.shape().size());
    var done = new AtomicLong();
    int rows = blockRows(samples.shape().size());
    Partitions whole =
        new Partitions() {
          @Override
          public <T extends Serializable> T reduce(Summary<T> summary, Merge<T> merge) {
            try (SampleReader reader = samples.reader()) {
              return summary.of(
                  IntStream.range(0, Parallel.parts(samples.count(), rows))
                      .mapToObj(
                          i -> {
                            Parallel.stopIfInterrupted();
                            Samples block = reader.next(Math.min(rows, samples.count() - i * rows));
                            progress.accept(done.addAndGet(block.count()));
                            return block;
                          })
                      .iterator());
            }
          }
        };
    return of(whole, rank, passes, seed);
  }

  public static SignalMoments of(Partitions samples, int rank, int passes, long seed) {
    Require.atLeast("passes", passes, 1);
    Marginals marginals = samples.reduce(Marginals::new, Marginals::merge);
    long count = marginals.mean.count();
    int size = marginals.shape.size();
    requireRoom(rank, size);
    double[] centre = marginals.mean.value();
    DMatrixRMaj basis = Seeds.SKETCH.gaussian(rank, size, seed);
    DMatrixRMaj image = basis;
    for (int pass = 0; pass < passes; pass++) {
      basis = Householder.of(image).basis();
      image = timesCovariance(samples, basis, centre, count);
    }
    DMatrixRMaj core = Dense.multiplyTransB(image, basis);
    double largest = Math.sqrt(Vectors.max(Matrices.diagonal(core)));
    DMatrixRMaj root = Cholesky.of(core, Vectors.of(rank, i -> largest)).factor().solve(image);
    double[] kept = Matrices.columnSquaredNorms(root);
    double[] omitted = Vectors.of(size, j -> marginals.scatter[j] / count - kept[j]);
    boolean exact = Vectors.sum(omitted) <= ROUNDING * Vectors.sum(kept);
    Arrays.setAll(omitted, j -> exact ? 0 : Math.max(omitted[j], LEAST_OMITTED * kept[j]));
    StructuredCovariance moved = StructuredCovariance.NONE;
    if (!exact && root.numRows > 0) {
      root = Dense.multiply(SymmetricEigen.ofRowGram(root).vectors(), root);
      moved = new StructuredCovariance(null, deflate(root, omitted));
    }
    return new SignalMoments(
            marginals.shape,
            marginals.unit,
            marginals.mean,
            ExplicitMoments.ofRoot(Matrices.stack(root, Matrices.rowView(centre))),
            moved,
            omitted,
            Sampling.ofCount(count))
        .withNames(marginals.names);
  }

  /**
   * A diagonal also adds variance along the directions that were kept, where none is missing. As in
   * factor analysis, this shortens each of those orthogonal rows by that much, and returns the
   * variance that each value loses by it, which must go on the diagonal too.
   */
  private static double[] deflate(DMatrixRMaj directions, double[] omitted) {
    DMatrixRMaj squares = directions.copy();
    CommonOps_DDRM.elementMult(squares, directions);
    double[] variances = Matrices.rowSquaredNorms(directions);
    double[] shares = new double[directions.numRows];
    double[] moved = new double[omitted.length];
    for (int round = 0; round < DEFLATIONS; round++) {
      Vectors.addScaled(moved, 1, omitted);
      double[] overlaps = Vectors.multiply(squares, moved);
      Arrays.setAll(
          shares,
          i -> variances[i] > 0 ? Math.min(1, overlaps[i] / variances[i] / variances[i]) : 0);
      moved = Vectors.multiplyTransposed(squares, shares);
    }
    Matrices.scaleRows(directions, i -> Math.sqrt(1 - shares[i]));
    return moved;
  }

  private static void requireRoom(int rank, int size) {
    if (rank < 1 || rank > size) {
      throw Require.invalid(
          "rank is %d, but must be from 1 to %d, the size of a sample", rank, size);
    }
    Matrices.requireRoom(rank, size);
  }

  private static DMatrixRMaj timesCovariance(
      Partitions samples, DMatrixRMaj basis, double[] centre, long count) {
    int size = centre.length;
    return samples.reduce(
        batches -> {
          var image = new DMatrixRMaj(basis.numRows, size);
          var centred = new DMatrixRMaj(0, size);
          new Rebatched(batches, MomentSketch::blockRows)
              .forEachRemaining(
                  block -> {
                    centred.reshape(block.count(), size);
                    Parallel.forEach(
                        block.count(),
                        i -> {
                          block.copyTo(i, i + 1, centred.data, i * size);
                          for (int j = 0; j < size; j++) {
                            centred.data[i * size + j] -= centre[j];
                          }
                        });
                    CommonOps_DDRM.addEquals(
                        image,
                        1.0 / count,
                        Dense.multiplyTransA(Dense.multiplyTransB(centred, basis), centred));
                  });
          return image;
        },
        (first, second) -> CommonOps_DDRM.add(first, second, first));
  }

  private static int blockRows(int size) {
    return Math.min(MAX_BLOCK_ROWS, Math.max(1, BLOCK_VALUES / size));
  }
}
