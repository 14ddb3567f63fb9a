package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.linalg.Selection.Channel;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.linalg.transform.FourierFilter;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Approximates (FFᵀ + λI)⁻¹ for a convolution with spectrum K: pad with zeros, divide the spectrum
 * by |K|² + λ, and crop (R. Chan and K.-P. Ng, "Toeplitz preconditioners for Hermitian Toeplitz
 * systems", 1993). With periodic padding it is exact.
 */
final class FourierPreconditioner {
  /** Measured: where λ is a larger share of ‖F‖², plain iterations are too few to beat. */
  private static final double LARGEST_LAMBDA = 0.25;

  /** Below this share, u = (y − Fx) / λ is so large that Fᵀu would lose too many digits. */
  private static final double SMALLEST_LAMBDA = 1e-10;

  /**
   * Measured: a border of copied pixels leaves half of the iterations. That pays only if each takes
   * an FFT anyway, or a sum over at least this many entries.
   */
  private static final int FEWEST_ENTRIES_IF_COPIED = 40;

  /** Measured: at such a border, inverting less boldly saves a fifth of the iterations. */
  private static final double CAUTION_IF_COPIED = 5;

  private final int channels;
  private final int[] lengths;
  private final Selection crop;
  private final double squaredNormBound;
  private final boolean fitsTheBorder;
  private final double caution;
  private final Lazy<FourierFilter.Response> response;

  FourierPreconditioner(Convolution convolution) {
    double[] kernel = convolution.kernel().get(0);
    int[] kernelLengths = convolution.kernel().shape().dimensions();
    int[] observed = convolution.outputShape().spatialAxes();
    Padding padding = convolution.padding();
    channels = convolution.outputShape().channels();
    lengths = observed.clone();
    for (int axis = 0; padding != Padding.PERIODIC && axis < lengths.length; axis++) {
      lengths[axis] = Fourier.fastLength(observed[axis] + kernelLengths[axis] - 1);
    }
    crop = Selection.box(lengths, new int[lengths.length], observed);
    squaredNormBound = Math.pow(Arrays.stream(kernel).map(Math::abs).sum(), 2);
    boolean copied = padding == Padding.MIRROR || padding == Padding.EDGE;
    caution = copied ? CAUTION_IF_COPIED : 1;
    fitsTheBorder =
        !copied
            || Arrays.stream(kernel).filter(weight -> weight != 0).count()
                > FEWEST_ENTRIES_IF_COPIED;
    response = new Lazy<>(() -> new FourierFilter(lengths).responseOf(kernel, kernelLengths));
  }

  /** Whether it saves time for this λ. It ignores the weights, so the smallest of them counts. */
  boolean helps(double lambda, double @Nullable [] weights) {
    double least = weights == null ? 1 : Arrays.stream(weights).min().orElseThrow();
    return fitsTheBorder
        && lambda < LARGEST_LAMBDA * least * squaredNormBound
        && lambda > SMALLEST_LAMBDA * squaredNormBound;
  }

  /** The preconditioner for each λ, for one caller at a time. */
  DoubleFunction<LinearMap> newWorker() {
    FourierFilter.Response kernel = response.get();
    var filter = new FourierFilter(lengths);
    return lambda ->
        (inputs, outputs) -> {
          for (int index = 0; index < inputs.size() * channels; index++) {
            var channel = new Channel(index % channels, channels);
            crop.transpose(inputs.get(index / channels), channel, filter.grid(), Channel.ONLY);
            filter.solve(kernel, caution * lambda);
            crop.apply(filter.grid(), Channel.ONLY, outputs.get(index / channels), channel);
          }
        };
  }
}
