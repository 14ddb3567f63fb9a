package io.github.bayesrisk.internal.linalg.transform;

import io.github.bayesrisk.internal.linalg.AxisLines;
import io.github.bayesrisk.internal.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The orthonormal DCT-II along every spatial axis of signals, images or volumes. It works in place,
 * on samples as rows, and coefficients lie as the values did: channels last.
 */
public final class CosineTransform {
  private final AxisLines[] axes;

  /** Working space that no call is using. Making it would take as long as a small transform. */
  private final Queue<Workspace> idle = new ConcurrentLinkedQueue<>();

  private record Workspace(int values, List<Axis> axes) {}

  /** For samples with these spatial axes and channels. */
  public CosineTransform(int[] lengths, int channels) {
    axes = AxisLines.of(lengths, channels);
  }

  /** The transform of one length as a matrix, with a frequency in each row. */
  public static DMatrixRMaj matrix(int length) {
    return new CosineTransform(new int[] {length}, 1).inverse(CommonOps_DDRM.identity(length));
  }

  /** Overwrites each row with its coefficients, and returns the rows. */
  public DMatrixRMaj forward(DMatrixRMaj rows) {
    return alongEachAxis(rows, Axis::forward);
  }

  /** Undoes {@link #forward}. */
  public DMatrixRMaj inverse(DMatrixRMaj rows) {
    return alongEachAxis(rows, Axis::inverse);
  }

  private DMatrixRMaj alongEachAxis(DMatrixRMaj rows, BiConsumer<Axis, double[]> transform) {
    int values = rows.getNumElements();
    Workspace space = idle.poll();
    if (space == null || space.values() != values) {
      space =
          new Workspace(
              values,
              Arrays.stream(axes)
                  .filter(lines -> values > 0 && lines.length() > 1)
                  .map(lines -> new Axis(values, lines.length(), lines.stride()))
                  .toList());
    }
    space.axes().forEach(axis -> transform.accept(axis, rows.data));
    idle.add(space);
    return rows;
  }

  /**
   * One real FFT of the even positions followed by the odd ones in reverse, and a turn of each
   * frequency (Makhoul, "A fast cosine transform in one and two dimensions", 1980).
   */
  private static final class Axis {
    private final int length;
    private final FourierBatches batches;
    private final double[] cosines;
    private final double[] sines;

    Axis(int values, int length, int stride) {
      this.length = length;
      batches = new FourierBatches(values / length, length, stride, true);
      cosines = Vectors.of(length / 2 + 1, k -> StrictMath.cos(Math.PI * k / (2.0 * length)));
      sines = Vectors.of(length / 2 + 1, k -> StrictMath.sin(Math.PI * k / (2.0 * length)));
    }

    void forward(double[] values) {
      batches.forEachBatch(
          (lines, batch) -> {
            batches.read(2 * batch, values, 0, inOrder(lines.real));
            batches.read(2 * batch + 1, values, 0, inOrder(lines.imaginary));
            lines.transformReal();
            turn(lines, Math.sqrt(2.0 / length));
            batches.write(2 * batch, lines.real, values, 0);
            batches.write(2 * batch + 1, lines.imaginary, values, 0);
          });
    }

    void inverse(double[] values) {
      batches.forEachBatch(
          (lines, batch) -> {
            batches.read(2 * batch, values, 0, lines.real);
            batches.read(2 * batch + 1, values, 0, lines.imaginary);
            turn(lines, Math.sqrt(0.5 / length));
            lines.inverseReal();
            batches.write(2 * batch, inOrder(lines.real), values, 0);
            batches.write(2 * batch + 1, inOrder(lines.imaginary), values, 0);
          });
    }

    /** The FFT's positions, in the order of the signal. */
    private double[][] inOrder(double[][] positions) {
      double[][] ordered = new double[length][];
      Arrays.setAll(ordered, j -> positions[j % 2 == 0 ? j / 2 : length - 1 - j / 2]);
      return ordered;
    }

    /** Between the half spectrum and the coefficients. But for its scale it is its own inverse. */
    private void turn(FourierLines lines, double scale) {
      for (double[][] positions : List.of(lines.real, lines.imaginary)) {
        for (int k = 0; 2 * k <= length; k++) {
          if (k == 0 || 2 * k == length) {
            Vectors.scale(positions[k], 1 / Math.sqrt(length));
          } else {
            reflect(positions[k], positions[length - k], scale * cosines[k], scale * sines[k]);
          }
        }
      }
    }

    private static void reflect(double[] a, double[] b, double cos, double sin) {
      for (int i = 0; i < a.length; i++) {
        double oldA = a[i];
        double oldB = b[i];
        a[i] = cos * oldA + sin * oldB;
        b[i] = sin * oldA - cos * oldB;
      }
    }
  }
}
