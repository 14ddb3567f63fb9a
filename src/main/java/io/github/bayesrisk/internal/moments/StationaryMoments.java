package io.github.bayesrisk.internal.moments;

import io.github.bayesrisk.data.Samples;
import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.AxisProducts;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.linalg.Vectors;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;

/**
 * SignalMoments with one mean for each channel, and a covariance that is block-diagonal in the
 * cosine basis.
 */
public final class StationaryMoments {
  private static final int BLOCK_VALUES = 1 << 17;

  private final int size;
  private final int channels;
  private final int frequencies;
  private final DMatrixRMaj down;
  private final DMatrixRMaj across;

  private StationaryMoments(Shape shape) {
    size = shape.size();
    channels = shape.channels();
    frequencies = size / channels;
    Memory.requireMatrix(size, size, 4, "use smaller images, or patches of them");
    down = cosines(shape.height());
    across = cosines(shape.width());
  }

  public static SignalMoments of(Samples samples) {
    var builder = new StationaryMoments(samples.shape());
    double[] mean = builder.channelMeans(samples);
    DMatrixRMaj covariance =
        builder.toPixels(Matrices.transpose(builder.toPixels(builder.blocks(samples, mean))));
    Matrices.mirrorLower(covariance);
    return new SignalMoments(
        samples.shape(),
        new Mean(mean, new double[mean.length], samples.count()),
        ExplicitMoments.ofCovariance(mean, covariance));
  }

  /** The orthonormal DCT-II. */
  private static DMatrixRMaj cosines(int length) {
    return DMatrixRMaj.wrap(
        length,
        length,
        Vectors.of(
            length * length,
            at -> {
              int frequency = at / length;
              return Math.sqrt((frequency == 0 ? 1.0 : 2.0) / length)
                  * Math.cos(Math.PI * frequency * (at % length + 0.5) / length);
            }));
  }

  private double[] channelMeans(Samples samples) {
    Mean mean = Mean.empty(size);
    samples.forEachBatch(
        (first, batch) ->
            IntStream.range(0, batch.count()).forEach(i -> mean.absorb(batch.get(i))));
    double[] pixels = mean.value();
    double[] sums = new double[channels];
    for (int j = 0; j < size; j++) {
      sums[j % channels] += pixels[j] - pixels[j % channels];
    }
    return Vectors.of(size, j -> pixels[j % channels] + sums[j % channels] / frequencies);
  }

  /** The covariance of the coefficients, with everything between different frequencies left out. */
  private DMatrixRMaj blocks(Samples samples, double[] mean) {

    int step = Math.max(1, BLOCK_VALUES / size);
    var covariance = new DMatrixRMaj(size, size);
    samples.forEachBatch(
        (first, batch) -> {
          double[][] sums = new double[Parallel.WORKERS][size * channels];
          Parallel.forEach(
              sums.length,
              lane -> {
                int end = Parallel.boundary(batch.count(), sums.length, lane + 1);
                for (int from = Parallel.boundary(batch.count(), sums.length, lane);
                    from < end;
                    from += step) {
                  addProducts(
                      AxisProducts.analyse(
                          Matrices.subtractFromRows(
                              batch.slice(from, Math.min(end, from + step)).toMatrix(), mean),
                          down,
                          across),
                      sums[lane]);
                }
              });
          for (double[] sum : sums) {
            for (int at = 0; at < sum.length; at++) {
              covariance.add(
                  at % size, at / size * frequencies + at % frequencies, sum[at] / samples.count());
            }
          }
        });
    return covariance;
  }

  private void addProducts(DMatrixRMaj coefficients, double[] sums) {
    double[] values = coefficients.data;
    for (int row = 0; row < coefficients.getNumElements(); row += size) {
      for (int pair = 0; pair < channels * channels; pair++) {
        int a = row + pair % channels * frequencies;
        int b = row + pair / channels * frequencies;
        for (int f = 0; f < frequencies; f++) {
          sums[pair * frequencies + f] += values[a + f] * values[b + f];
        }
      }
    }
  }

  private DMatrixRMaj toPixels(DMatrixRMaj rows) {
    Shape flat = Shape.of(size);
    return Samples.wrap(rows, flat)
        .mapBlocks(flat, block -> AxisProducts.synthesise(block, down, across))
        .toMatrix();
  }
}
