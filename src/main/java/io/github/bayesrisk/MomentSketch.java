package io.github.bayesrisk;

import io.github.bayesrisk.data.SampleReader;
import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.linalg.Cholesky;
import io.github.bayesrisk.linalg.Dense;
import io.github.bayesrisk.linalg.Householder;
import io.github.bayesrisk.linalg.Matrices;
import io.github.bayesrisk.linalg.Vectors;
import io.github.bayesrisk.support.Memory;
import io.github.bayesrisk.support.Parallel;
import io.github.bayesrisk.support.Seeds;
import java.util.function.Consumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * Σ ≈ (QΣ)ᵀ·(QΣQᵀ)†·(QΣ), for orthonormal rows Q that subspace iteration turns toward Σ's leading
 * ones.
 */
final class MomentSketch {
  private static final int BLOCK_VALUES = 1 << 24;
  private static final int MAX_BLOCK_ROWS = 2048;

  private final Samples samples;
  private final int size;
  private final int passes;
  private final Progress progress;
  private final Mean mean;
  private long done;

  MomentSketch(Samples samples, int passes, Progress progress) {
    this.samples = samples;
    this.passes = passes;
    this.progress = progress;
    size = samples.shape().size();
    mean = Mean.empty(size);
  }

  Moments compute(int rank, long seed) {
    Memory.requireMatrix(rank + blockRows() / 5L + 1, size, 6, "choose a lower rank");
    double[] variances = readMeanAndVariances();
    DMatrixRMaj basis = Seeds.gaussian(rank, size, seed);
    DMatrixRMaj image = basis;
    for (int pass = 0; pass < passes; pass++) {
      basis = Householder.of(image).basis();
      image = timesCovariance(basis);
    }
    DMatrixRMaj core = Dense.multiplyTransB(image, basis);
    double largest = Math.sqrt(Vectors.max(Matrices.diagonal(core)));
    DMatrixRMaj root = Cholesky.of(core, Vectors.of(rank, i -> largest)).factor().solve(image);
    Spread spread = Spread.ofRoot(Matrices.stack(root, Matrices.rowView(mean.value())));
    return new Moments(
        samples.shape(),
        mean,
        spread,
        Vectors.of(size, j -> Math.max(0, variances[j] - spread.variances()[j])));
  }

  private double[] readMeanAndVariances() {
    double[] scatter = new double[size];
    double[] row = new double[size];
    forEachBlock(
        block -> {
          for (int i = 0; i < block.count(); i++) {
            block.copyTo(i, i + 1, row, 0);
            mean.absorb(row);
            for (int j = 0; j < size; j++) {
              scatter[j] += row[j] * row[j];
            }
          }
        });
    return Vectors.of(size, j -> scatter[j] / samples.count());
  }

  private DMatrixRMaj timesCovariance(DMatrixRMaj basis) {
    var image = new DMatrixRMaj(basis.numRows, size);
    var buffer = new DMatrixRMaj(blockRows(), size);
    double[] centre = mean.value();
    forEachBlock(
        block -> {
          Parallel.forEach(
              block.count(),
              i -> {
                block.copyTo(i, i + 1, buffer.data, i * size);
                for (int j = 0; j < size; j++) {
                  buffer.data[i * size + j] -= centre[j];
                }
              });
          DMatrixRMaj centred = Matrices.topView(buffer, block.count());
          CommonOps_DDRM.addEquals(
              image,
              1.0 / samples.count(),
              Dense.multiplyTransA(Dense.multiplyTransB(centred, basis), centred));
        });
    return image;
  }

  private int blockRows() {
    return Math.min(samples.count(), Math.min(MAX_BLOCK_ROWS, Math.max(1, BLOCK_VALUES / size)));
  }

  private void forEachBlock(Consumer<Samples> action) {
    try (SampleReader reader = samples.reader()) {
      for (int left = samples.count(); left > 0; left -= blockRows()) {
        Parallel.stopIfInterrupted();
        Samples block = reader.next(Math.min(left, blockRows()));
        action.accept(block);
        done += block.count();
        progress.update("sketch", done, (passes + 1L) * samples.count());
      }
    }
  }
}
