package io.github.bayesrisk.forward;

import io.github.bayesrisk.data.Shape;
import io.github.bayesrisk.internal.linalg.Matrices;
import io.github.bayesrisk.internal.support.Lazy;
import io.github.bayesrisk.internal.support.Memory;
import io.github.bayesrisk.internal.support.Parallel;
import io.github.bayesrisk.internal.support.Require;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;

/**
 * Convolution of each channel with any kernel, as in SciPy's {@code ndimage.convolve}: along an
 * axis, output i is the sum over k of kernel[k] · x[i − k + length / 2]. The kernel is not
 * normalised.
 *
 * <p>Time for each value is O(the kernel's entries that are not zero), or O(log size) by FFT beyond
 * 100 of them.
 */
public final class Convolution extends WorkerOperator {
  private static final int MAX_DIRECT = 100;

  private final DMatrixRMaj kernel;
  private final Padding padding;
  private final Lazy<PaddedGrid> grid;

  private Convolution(Shape shape, DMatrixRMaj kernel, Padding padding) {
    super(shape, shape);
    this.kernel = kernel;
    this.padding = padding;
    Memory.requireMatrix(
        (long) shape.height() + kernel.numRows,
        (long) shape.width() + kernel.numCols,
        4.0 * Parallel.WORKERS,
        "use a smaller kernel");
    grid =
        new Lazy<>(
            () ->
                new PaddedGrid(
                    shape,
                    kernel,
                    padding,
                    Arrays.stream(kernel.data).filter(weight -> weight != 0).count() > MAX_DIRECT));
  }

  /** With a copy of a height × width kernel, and {@linkplain Padding#MIRROR mirror} padding. */
  public static Convolution of(Shape shape, DMatrixRMaj kernel) {
    if (kernel.getNumElements() == 0 || (shape.isFlat() && kernel.numRows > 1)) {
      throw Require.invalid(
          "the kernel is %d×%d, but must not be empty, and for a signal must be one row",
          kernel.numRows, kernel.numCols);
    }
    return new Convolution(shape, Require.finite("the kernel", kernel.copy()), Padding.MIRROR);
  }

  /** With a kernel along a signal, or across an image. */
  public static Convolution of(Shape shape, double... kernel) {
    return of(shape, Matrices.rowView(kernel));
  }

  /** The same convolution with another padding. */
  public Convolution withPadding(Padding newPadding) {
    return new Convolution(inputShape(), kernel, Objects.requireNonNull(newPadding, "padding"));
  }

  @Override
  public Worker newWorker() {
    return grid.get().newWorker();
  }

  @Override
  public String toString() {
    return "convolution of "
        + inputShape()
        + " with a "
        + kernel.numRows
        + "×"
        + kernel.numCols
        + " kernel, "
        + padding.name().toLowerCase(Locale.ROOT)
        + " padding";
  }
}
