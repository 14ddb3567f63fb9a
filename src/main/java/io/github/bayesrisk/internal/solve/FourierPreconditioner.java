package io.github.bayesrisk.internal.solve;

import io.github.bayesrisk.forward.Convolution;
import io.github.bayesrisk.forward.ForwardOperator;
import io.github.bayesrisk.forward.Padding;
import io.github.bayesrisk.internal.linalg.Selection;
import io.github.bayesrisk.internal.linalg.Selection.Channel;
import io.github.bayesrisk.internal.linalg.transform.Fourier;
import io.github.bayesrisk.internal.linalg.transform.FourierFilter;
import io.github.bayesrisk.internal.solve.ConjugateGradients.LinearMap;
import io.github.bayesrisk.internal.support.Lazy;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Approximates (FFᵀ + λI)⁻¹ for a convolution with spectrum K: pad with zeros, divide the spectrum
 * by |K|² + λ, and crop (R. Chan and K.-P. Ng, "Toeplitz preconditioners for Hermitian Toeplitz
 * systems", 1993). With periodic padding it is exact. It also serves a convolution that is followed
 * by a mask, whose hidden values the iteration leaves out.
 */
final class FourierPreconditioner {

  /** Measured: at such a border, inverting less boldly saves a fifth of the iterations. */
  private static final double CAUTION_IF_COPIED = 5;

  private final int channels;
  private final int[] lengths;
  private final Selection crop;
  private final Convolution convolution;
  private final int[] hidden;
  private final double caution;
  private final Lazy<FourierFilter.Response> response;

  /** Empty unless F is a convolution, with or without a mask after it. */
  static Optional<FourierPreconditioner> of(Measurement measurement) {
    List<ForwardOperator> parts = measurement.operator().parts();
    Optional<double[]> mask =
        parts
            .get(parts.size() - 1)
            .asDiagonal()
            .filter(gains -> Arrays.stream(gains).allMatch(gain -> gain == 0 || gain == 1));
    int[] hidden =
        mask.map(gains -> IntStream.range(0, gains.length).filter(i -> gains[i] == 0).toArray())
            .orElse(new int[0]);
    return parts.stream()
        .limit(parts.size() - (mask.isPresent() ? 1 : 0))
        .reduce(ForwardOperator::then)
        // A separable filter is applied so quickly that an FFT would cost more than it saves.
        .filter(filter -> filter.axes().isEmpty())
        .flatMap(ForwardOperator::asConvolution)
        .map(convolution -> new FourierPreconditioner(convolution, hidden));
  }

  private FourierPreconditioner(Convolution convolution, int[] hidden) {
    this.convolution = convolution;
    this.hidden = hidden;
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
    caution = copiesBorder() ? CAUTION_IF_COPIED : 1;
    response = new Lazy<>(() -> new FourierFilter(lengths).responseOf(kernel, kernelLengths));
  }

  /** The kernel's entries. */
  double[] kernel() {
    return convolution.kernel().get(0);
  }

  /** The values that the mask hides. */
  int[] hidden() {
    return hidden;
  }

  /** Whether the padding copies pixels, which no Fourier filter does. */
  boolean copiesBorder() {
    return convolution.padding() == Padding.MIRROR || convolution.padding() == Padding.EDGE;
  }

  /** The preconditioner for a λ, for one caller at a time. */
  LinearMap newWorker(double lambda) {
    FourierFilter.Response kernel = response.get();
    var filter = new FourierFilter(lengths);
    return (inputs, outputs) -> {
      for (int index = 0; index < inputs.size() * channels; index++) {
        var channel = new Channel(index % channels, channels);
        crop.transpose(inputs.get(index / channels), channel, filter.grid(), Channel.ONLY);
        filter.solve(kernel, caution * lambda);
        crop.apply(filter.grid(), Channel.ONLY, outputs.get(index / channels), channel);
      }
    };
  }
}
