package io.github.bayesrisk.internal.covariance;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.AxisLines;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.linalg.transform.CosineTransform;
import io.github.bayesrisk.internal.support.Require;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.MatrixFeatures_DDRM;

/**
 * A matrix that is block-diagonal in the cosine basis, with a block across the channels at each
 * frequency. As a covariance, it is that of signals which look alike everywhere.
 */
public final class Spectrum implements Serializable {
  /** Computes one block from the blocks of two spectra at the same frequency. */
  public interface BlockFunction {
    /** Overwrites {@code result}. It may overwrite the arguments too. */
    void apply(DMatrixRMaj first, DMatrixRMaj second, DMatrixRMaj result);
  }

  private static final long serialVersionUID = 1;

  /** A channel that the others explain to within this share of its variance depends on them. */
  private static final double DEPENDENT = 1e-13;

  /** A variance of this share of the first channel's median costs a solve three of its digits. */
  private static final double CLEARLY_POSITIVE = 1e-6;

  private final FrequencyBins bins;
  private final int channels;
  private final double[] blocks;

  /** Keeps hold of the blocks: one after another, each row-major. */
  public Spectrum(FrequencyBins bins, double[] blocks) {
    this.bins = bins;
    channels = bins.shape().channels();
    this.blocks = Require.finite("the spectrum", blocks, bins.size() * channels * channels);
  }

  /** A multiple of the identity in each bin. */
  public static Spectrum ofScalars(FrequencyBins bins, IntToDoubleFunction scalar) {
    int channels = bins.shape().channels();
    double[] blocks = new double[bins.size() * channels * channels];
    for (int row = 0; row < blocks.length / channels; row++) {
      blocks[row * channels + row % channels] = scalar.applyAsDouble(row / channels);
    }
    return new Spectrum(bins, blocks);
  }

  /** A multiple of the identity. */
  public static Spectrum white(Shape shape, double variance) {
    int[] ones = Arrays.stream(shape.spatialAxes()).map(length -> 1).toArray();
    return ofScalars(new FrequencyBins(shape, ones), bin -> variance);
  }

  /** The transform into the basis of a shape's spectra. */
  public static CosineTransform basis(Shape shape) {
    return new CosineTransform(shape.spatialAxes(), shape.channels());
  }

  /** The shape of a sample. */
  public Shape shape() {
    return bins.shape();
  }

  /** Which frequencies share a block. */
  public FrequencyBins bins() {
    return bins;
  }

  /** The blocks, shared with this object. */
  public double[] blocks() {
    return blocks;
  }

  /** This times a number. */
  public Spectrum scaled(double factor) {
    return new Spectrum(bins, Vectors.of(blocks.length, i -> factor * blocks[i]));
  }

  /** The sum. */
  public Spectrum plus(Spectrum other) {
    return combine(other, (first, second, sum) -> CommonOps_DDRM.add(first, second, sum));
  }

  /** A function of both spectra, frequency by frequency. */
  public Spectrum combine(Spectrum other, BlockFunction function) {
    FrequencyBins finest = bins.finest(other.bins);
    int entries = channels * channels;
    double[] combined = Matrices.allocate(finest.size(), entries).data;
    var first = new DMatrixRMaj(channels, channels);
    var second = new DMatrixRMaj(channels, channels);
    var result = new DMatrixRMaj(channels, channels);
    for (int bin = 0; bin < combined.length / entries; bin++) {
      copyBlock(finest, bin, combined.length, first);
      other.copyBlock(finest, bin, combined.length, second);
      function.apply(first, second, result);
      System.arraycopy(result.data, 0, combined, bin * entries, entries);
    }
    return new Spectrum(finest, combined);
  }

  private void copyBlock(FrequencyBins finer, int bin, int finerEntries, DMatrixRMaj block) {
    int own = finerEntries == blocks.length ? bin : bins.binOf(finer, bin);
    System.arraycopy(blocks, own * block.data.length, block.data, 0, block.data.length);
  }

  /**
   * L with L·Lᵀ = this, from each block's Cholesky factor. A dependent channel has a column of 0.
   */
  public Spectrum root() {
    return combine(this, (block, unused, lower) -> factor(block, lower));
  }

  /** The inverse on the range. A channel of no variance gets zeros. */
  public Spectrum inverse() {
    return combine(this, (block, unused, inverse) -> invert(block, inverse));
  }

  /** (S⁻¹ + Q)⁻¹ for this S, which may be singular: the covariance that a precision Q leaves. */
  public Spectrum given(Spectrum precision) {
    if (channels == 1) {
      return combine(
          precision, (s, q, result) -> result.data[0] = s.data[0] / (1 + s.data[0] * q.data[0]));
    }
    return root()
        .combine(
            precision,
            (lower, q, result) -> {
              // L·(I + Lᵀ·Q·L)⁻¹·Lᵀ.
              CommonOps_DDRM.mult(q, lower, result);
              CommonOps_DDRM.setIdentity(q);
              CommonOps_DDRM.multAddTransA(lower, result, q);
              invert(q, result);
              CommonOps_DDRM.mult(lower, result, q);
              CommonOps_DDRM.multTransB(q, lower, result);
            });
  }

  /** The diagonal is raised by a rounding error, so that dependent channels have an inverse too. */
  private static void invert(DMatrixRMaj block, DMatrixRMaj inverse) {
    int n = block.numRows;
    if (n == 1) {
      inverse.data[0] = block.data[0] > 0 ? 1 / block.data[0] : 0;
      return;
    }
    double[] scale = Vectors.reciprocals(Vectors.of(n, c -> Math.sqrt(block.get(c, c))));
    Matrices.scaleColumns(Matrices.scaleRows(block, c -> scale[c]), scale);
    IntStream.range(0, n).forEach(c -> block.set(c, c, 1 + DEPENDENT));
    CommonOps_DDRM.invertSPD(block, inverse);
    Matrices.scaleColumns(Matrices.scaleRows(inverse, c -> scale[c]), scale);
  }

  private static void factor(DMatrixRMaj block, DMatrixRMaj lower) {
    int n = block.numRows;
    lower.zero();
    for (int j = 0; j < n; j++) {
      double pivot = block.get(j, j) - Vectors.dot(lower.data, j * n, lower.data, j * n, j);
      for (int i = j; i < n && pivot > DEPENDENT * block.get(j, j); i++) {
        double rest = block.get(i, j) - Vectors.dot(lower.data, i * n, lower.data, j * n, j);
        lower.set(i, j, rest / Math.sqrt(pivot));
      }
    }
  }

  /** Whether every block is symmetric and positive semidefinite, to rounding. */
  public boolean isSemidefinite() {
    Spectrum misfit =
        combine(
            root(),
            (block, lower, result) -> {
              CommonOps_DDRM.multTransB(lower, lower, result);
              double size = CommonOps_DDRM.elementMaxAbs(block);
              result.fill(
                  MatrixFeatures_DDRM.isIdentical(block, result, Math.sqrt(DEPENDENT) * size)
                      ? 0
                      : 1);
            });
    return Vectors.max(misfit.blocks) == 0;
  }

  /**
   * Whether no direction has far less variance than is typical, so that the inverse is accurate.
   */
  public boolean isClearlyDefinite() {
    double[] lower = root().blocks;
    double[] pivots =
        Vectors.of(
            lower.length / channels, row -> Math.pow(lower[row * channels + row % channels], 2));
    Arrays.sort(pivots);
    return pivots[0]
        > CLEARLY_POSITIVE * pivots[pivots.length - 1 - pivots.length / (2 * channels)];
  }

  /** The mean block, at every frequency. */
  public Spectrum averaged() {
    double[] shares = bins.populations();
    Vectors.scale(shares, 1 / Vectors.sum(shares));
    return new Spectrum(
        white(shape(), 0).bins,
        Vectors.multiplyTransposed(
            DMatrixRMaj.wrap(shares.length, channels * channels, blocks), shares));
  }

  /** The transpose. */
  public Spectrum transpose() {
    return channels == 1
        ? this
        : combine(this, (block, unused, result) -> CommonOps_DDRM.transpose(block, result));
  }

  /** Overwrites each row of values with this matrix times it, and returns the rows. */
  public DMatrixRMaj multiply(DMatrixRMaj rows, CosineTransform basis) {
    return basis.inverse(multiplyCoefficients(basis.forward(rows)));
  }

  /** As {@link #multiply}, for rows that are in the cosine basis already. */
  public DMatrixRMaj multiplyCoefficients(DMatrixRMaj rows) {
    return multiplyCoefficients(rows, rows, 0);
  }

  /** Writes the products, plus {@code kept} times what {@code result} held, and returns that. */
  public DMatrixRMaj multiplyCoefficients(DMatrixRMaj rows, DMatrixRMaj result, double kept) {
    if (blocks.length == rows.numCols && channels == 1) {
      for (int at = 0; at < rows.getNumElements(); at += blocks.length) {
        scale(rows.data, result.data, at, kept);
      }
      return result;
    }
    bins.forEachRun(
        (first, firstBin, run) -> {
          for (int at = first * channels; at < rows.getNumElements(); at += rows.numCols) {
            multiplyRun(rows.data, result.data, at, kept, firstBin, run);
          }
        });
    return result;
  }

  private void scale(double[] values, double[] result, int at, double kept) {
    double[] factors = blocks;
    // The JIT vectorises a loop only when all its arrays share one index.
    if (at == 0) {
      for (int k = 0; k < factors.length; k++) {
        result[k] = kept * result[k] + factors[k] * values[k];
      }
      return;
    }
    for (int k = 0; k < factors.length; k++) {
      result[at + k] = kept * result[at + k] + factors[k] * values[at + k];
    }
  }

  private void multiplyRun(
      double[] values, double[] result, int first, double kept, int firstBin, int[] run) {
    double[] table = blocks;
    if (channels == 1) {
      for (int k = 0; k < run.length; k++) {
        result[first + k] = kept * result[first + k] + table[firstBin + run[k]] * values[first + k];
      }
    } else if (channels == 3) {
      // Colour, which is most of the work that there is, with the loop across channels written out.
      for (int k = 0, at = first; k < run.length; k++, at += 3) {
        double red = values[at];
        double green = values[at + 1];
        double blue = values[at + 2];
        for (int i = 0, row = 9 * (firstBin + run[k]); i < 3; i++, row += 3) {
          result[at + i] =
              kept * result[at + i]
                  + table[row] * red
                  + table[row + 1] * green
                  + table[row + 2] * blue;
        }
      }
    } else {
      double[] pixel = new double[channels];
      for (int k = 0, at = first; k < run.length; k++, at += channels) {
        System.arraycopy(values, at, pixel, 0, channels);
        for (int i = 0, row = channels * channels * (firstBin + run[k]);
            i < channels;
            i++, row += channels) {
          result[at + i] = kept * result[at + i] + Vectors.dot(table, row, pixel, 0, channels);
        }
      }
    }
  }

  /** The trace. */
  public double trace() {
    double[] populations = bins.populations();
    return Vectors.sum(Vectors.of(populations.length, bin -> populations[bin] * trace(bin)));
  }

  /** The trace of one bin's block. */
  public double trace(int bin) {
    double sum = 0;
    for (int c = 0; c < channels; c++) {
      sum += blocks[(bin * channels + c) * channels + c];
    }
    return sum;
  }

  /** The diagonal in the samples' own coordinates. */
  public double[] variances() {
    DMatrixRMaj values = Matrices.allocate(1, shape().size());
    bins.forEachRun(
        (first, firstBin, run) -> {
          for (int i = 0; i < run.length * channels; i++) {
            int row = (firstBin + run[i / channels]) * channels + i % channels;
            values.data[first * channels + i] = blocks[row * channels + i % channels];
          }
        });
    for (AxisLines axis : AxisLines.of(shape().spatialAxes(), channels)) {
      axis.transform(values, Spectrum::ofSquaredCosines);
    }
    return basis(shape()).inverse(values).data;
  }

  /**
   * The coefficients of a weighted sum of squared basis vectors. As cos²θ = (1 + cos 2θ) / 2, each
   * is a constant plus twice its frequency, which is reflected if it passes the highest.
   */
  private static DMatrixRMaj ofSquaredCosines(DMatrixRMaj weights) {
    int n = weights.numCols;
    var coefficients = new DMatrixRMaj(weights.numRows, n);
    for (int i = 0; i < weights.numRows; i++) {
      for (int k = 0; k < n; k++) {
        double weight = weights.get(i, k) / Math.sqrt(n);
        coefficients.add(i, 0, weight);
        if (k > 0 && 2 * k != n) {
          coefficients.add(
              i, Math.min(2 * k, 2 * (n - k)), Math.signum(n - 2.0 * k) * weight / Math.sqrt(2));
        }
      }
    }
    return coefficients;
  }
}
